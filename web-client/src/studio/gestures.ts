// What presses, moves and wheels on the picture mean: the camera's, a kind's own, and the pointer in the world.
//
//   usePictureTool({ cursor: "crosshair", tap: (place) => session.command({ type: "launch", screen: place }) });
//
// A drag that no tool takes pans in 2D and orbits in 3D. Whatever the tool, so does the right button; the middle button
// or Shift pans; and two fingers pan and zoom.
import { signal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { clamp } from "../model/numbers";
import { mix, type Point } from "../model/view";
import type { LiveSession } from "../state/live-session";
import { placeIn } from "../ui/drag";

/** Places are 0 to 1 from the picture's top left. A drag may go beyond that. */
export interface PictureTool {
  cursor?: string;
  /** Handles a press that ended where it began. */
  tap?(place: Point): void;
  /** Takes the drag that begins here. If it returns nothing, the drag moves the camera. */
  press?(place: Point, event: PointerEvent): Drag | undefined;
  /** Where in the world the pointer is, in place of the camera's answer. Undefined is outside the world. */
  pointerAt?(place: Point): number[] | undefined;
}

export interface Drag {
  move?(place: Point): void;
  /** A drag is not `completed` if the browser or a second finger took over. */
  end?(completed: boolean): void;
}

let tools: { current: PictureTool | undefined }[] = [];
/** The tool of the component that mounted last wins. */
const activeTool = () => tools.findLast(({ current }) => current)?.current;
export const toolCursor = signal<string | undefined>(undefined);

/** Gives a component the picture's taps and drags, while it is mounted and `tool` is defined. */
export function usePictureTool(tool: PictureTool | undefined): void {
  const slot = useRef(tool);
  slot.current = tool;
  useLayoutEffect(() => {
    tools = [...tools, slot];
    toolCursor.value = activeTool()?.cursor;
    return () => {
      tools = tools.filter((other) => other !== slot);
      toolCursor.value = activeTool()?.cursor;
    };
  }, [tool === undefined, tool?.cursor]);
}

interface Finger {
  place: Point;
  start: MouseEvent;
  hasMoved: boolean;
  drag?: Drag;
}

/** The handlers for the picture's element. `takesPointer` says whether the scene's kind has a use for the pointer. */
export function pictureGestures(session: LiveSession, takesPointer: boolean) {
  const { camera } = session;
  const fingers = new Map<number, Finger>();
  const placeOf = (event: MouseEvent) => placeIn(event.currentTarget as Element, event);
  const isOnHandle = ({ target }: MouseEvent) => (target as Element).closest(".overlay") !== null;
  const isPlain = ({ button, shiftKey }: MouseEvent) => button === 0 && !shiftKey;

  const point = (event: PointerEvent) => {
    if (!takesPointer) return;
    const [finger, ...others] = fingers.values();
    const movesCamera = others.length > 0 || (finger?.hasMoved && !finger.drag);
    // A mouse that merely lies on the picture would spoil the replay of a performance.
    const isOut = movesCamera || (!finger && (event.pointerType === "touch" || session.isReplaying));
    const pointerAt = activeTool()?.pointerAt ?? ((place) => camera.pointAt(place));
    session.point(isOut ? undefined : pointerAt(placeOf(event)), finger !== undefined && isPlain(finger.start));
  };

  const follow = (finger: Finger, to: Point, area: Element) => {
    const [from, other] = [finger.place, [...fingers.values()].find((one) => one !== finger)?.place];
    finger.place = to;
    if (other) {
      const gap = ([u, v]: Point) =>
        Math.max(1, Math.hypot((u - other[0]) * area.clientWidth, (v - other[1]) * area.clientHeight));
      camera.move(mix(from, other, 0.5), mix(to, other, 0.5), gap(to) / gap(from));
    } else if (finger.drag) {
      finger.drag.move?.(to);
    } else if (camera.space.value && camera.canOrbit && finger.start.button !== 1 && !finger.start.shiftKey) {
      camera.orbit((from[0] - to[0]) * camera.space.value.aspect * 200, (to[1] - from[1]) * 200);
    } else {
      camera.move(from, to);
    }
  };

  const release = (event: PointerEvent) => {
    const [finger, completed] = [fingers.get(event.pointerId), event.type === "pointerup"];
    if (!finger) return;
    fingers.delete(event.pointerId);
    finger.drag?.end?.(completed);
    if (completed && !finger.hasMoved && isPlain(finger.start))
      activeTool()?.tap?.([clamp(finger.place[0], 0, 1), clamp(finger.place[1], 0, 1)]);
    point(event);
  };

  return {
    onPointerDown(event: PointerEvent) {
      if (event.button > 2 || isOnHandle(event)) return;
      (event.currentTarget as Element).setPointerCapture(event.pointerId);
      for (const other of fingers.values()) {
        other.drag?.end?.(false);
        Object.assign(other, { drag: undefined, hasMoved: true });
      }
      const [place, isAlone] = [placeOf(event), fingers.size === 0];
      const drag = isAlone && isPlain(event) ? activeTool()?.press?.(place, event) : undefined;
      fingers.set(event.pointerId, { place, start: event, hasMoved: !isAlone, drag });
      point(event);
    },
    onPointerMove(event: PointerEvent) {
      const finger = fingers.get(event.pointerId);
      if (finger) {
        const slack = event.pointerType === "touch" ? 8 : 3;
        finger.hasMoved ||=
          Math.hypot(event.clientX - finger.start.clientX, event.clientY - finger.start.clientY) > slack;
        if (finger.hasMoved) follow(finger, placeOf(event), event.currentTarget as Element);
      }
      point(event);
    },
    onPointerUp: release,
    onPointerCancel: release,
    onPointerLeave: () => session.point(undefined, false),
    onContextMenu: (event: MouseEvent) => camera.canMove.value && event.preventDefault(),
    onDblClick: (event: MouseEvent) => !isOnHandle(event) && !activeTool()?.tap && camera.fit(),
    onWheel(event: WheelEvent) {
      event.preventDefault();
      // A touchpad's pinch comes as a wheel with Ctrl, in much smaller steps. Some mice count lines, not pixels.
      const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey && Math.abs(event.deltaY) < 50 ? 5 : 1);
      // In 3D the target stays, since orbits go around it.
      const place: Point = camera.canOrbit ? [0.5, 0.5] : placeOf(event);
      camera.move(place, place, Math.exp(-pixels / 600));
    },
  };
}
