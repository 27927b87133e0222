import type { Point } from "../model/view";

/** Where a pointer is within an element, 0 to 1 from its top left. */
export function placeIn(element: Element, { clientX, clientY }: MouseEvent): Point {
  const box = element.getBoundingClientRect();
  return [(clientX - box.left) / box.width, (clientY - box.top) / box.height];
}

/**
 * Follows a pointer from its press to its release, with places relative to `area`. A press that barely moves is a
 * click, and moves nothing. Escape ends the drag as not completed. It listens on the window, because the pressed
 * element may be replaced on the way.
 */
export function drag(
  press: PointerEvent,
  area: Element,
  move: (place: Point) => void,
  end?: (completed: boolean) => void,
): void {
  if (press.button !== 0) return;
  press.stopPropagation();
  const listening = new AbortController();
  const options = { signal: listening.signal };
  const listen = (type: "pointermove" | "pointerup" | "pointercancel", handle: (event: PointerEvent) => void) =>
    addEventListener(type, (event) => event.pointerId === press.pointerId && handle(event), options);
  let hasMoved = false;
  listen("pointermove", (event) => {
    hasMoved ||= Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) > 2;
    if (hasMoved) move(placeIn(area, event));
  });
  const finish = (completed: boolean) => {
    listening.abort();
    end?.(completed);
  };
  listen("pointerup", () => finish(true));
  listen("pointercancel", () => finish(false));
  addEventListener("keydown", ({ key }) => key === "Escape" && finish(false), options);
  // The browser would select the text that the pointer crosses, and take the next drag over to move that text.
  for (const type of ["selectstart", "dragstart"]) addEventListener(type, (event) => event.preventDefault(), options);
}

const arrows: Record<string, Point> = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

/** The keyboard's way to drag: an arrow's direction, y up, ten times as long with Shift. It consumes the key. */
export function arrowStep(event: KeyboardEvent): Point | undefined {
  const arrow = arrows[event.key];
  if (!arrow || event.altKey || event.metaKey) return undefined;
  event.preventDefault();
  return event.shiftKey ? [arrow[0] * 10, arrow[1] * 10] : arrow;
}

export const isDeleteKey = ({ key }: KeyboardEvent) => key === "Delete" || key === "Backspace";

export const percent = (share: number) => `${share * 100}%`;
