// Names gestures, such as a drag or a run of key presses. The server undoes all the changes of one gesture together.
import { tabId } from "../net/outbox";

/** Edits of one key that follow within this time, and with no new press of a pointer, are one gesture. */
const gestureMs = 1000;

let last = { key: "", at: 0 };
let count = 0;
let isPointerDown = false;

for (const type of ["pointerdown", "pointerup", "pointercancel"])
  addEventListener(
    type,
    () => {
      isPointerDown = type === "pointerdown";
      if (isPointerDown) endGesture();
    },
    true,
  );

export function endGesture(): void {
  last.key = "";
}

/** The name of the gesture that an edit of this key belongs to. */
export function gestureFor(key: string): string {
  const at = performance.now();
  if (key !== last.key || (!isPointerDown && at - last.at > gestureMs)) count++;
  last = { key, at };
  return `${tabId} ${count}`;
}
