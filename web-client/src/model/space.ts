// Between the picture, 0 to 1 from its top left, and a 3D world, with z up. It mirrors the renderer's SpaceCamera.
import type { Point } from "./view";

export type Vector = [number, number, number];

/** A frame's camera, with angles in degrees, and that frame's width over its height. */
export type SpaceView = {
  target: Vector;
  distance: number;
  yaw: number;
  pitch: number;
  fov: number;
  aspect: number;
  /** A flat view looks along an axis, without perspective. */
  flat?: boolean;
};

/** A ray's direction gains a depth of 1 for each unit along it, so `along(ray, d)` lies at depth d. */
export interface Ray {
  origin: Vector;
  direction: Vector;
}

export const degree = Math.PI / 180;

const dot = (a: Vector, b: Vector) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** a + b × share */
export function offset(a: Vector, b: Vector, share = 1): Vector {
  return [a[0] + b[0] * share, a[1] + b[1] * share, a[2] + b[2] * share];
}

export const along = ({ origin, direction }: Ray, depth: number) => offset(origin, direction, depth);

/** The camera's axes and position. `span` is the frame's height at a depth of 1. */
function axes({ target, distance, yaw, pitch, fov }: SpaceView) {
  const [cy, sy] = [Math.cos(yaw * degree), Math.sin(yaw * degree)];
  const [cp, sp] = [Math.cos(pitch * degree), Math.sin(pitch * degree)];
  const right: Vector = [-sy, cy, 0];
  const down: Vector = [cy * sp, sy * sp, -cp];
  const ahead: Vector = [-cy * cp, -sy * cp, -sp];
  return { right, down, ahead, eye: offset(target, ahead, -distance), span: 2 * Math.tan((fov * degree) / 2) };
}

/** Where a point shows, and the share of the picture's height that a unit takes there. A point behind the eye has none. */
export function project(view: SpaceView, point: Vector): { place: Point; depth: number; scale: number } | undefined {
  const { right, down, ahead, eye, span } = axes(view);
  const seen = offset(point, eye, -1);
  const depth = dot(seen, ahead);
  if (!view.flat && depth <= view.distance / 100) return undefined;
  const scale = 1 / ((view.flat ? view.distance : depth) * span);
  return { place: [0.5 + (dot(seen, right) * scale) / view.aspect, 0.5 + dot(seen, down) * scale], depth, scale };
}

export function rayThrough(view: SpaceView, [u, v]: Point): Ray {
  const { right, down, ahead, eye, span } = axes(view);
  const aside = offset(offset([0, 0, 0], right, (u - 0.5) * span * view.aspect), down, (v - 0.5) * span);
  return view.flat
    ? { origin: offset(eye, aside, view.distance), direction: ahead }
    : { origin: eye, direction: offset(ahead, aside) };
}

/** The coordinate that lies most nearly along the line of sight: 0 for x, 1 for y and 2 for z. */
export function depthAxis(view: SpaceView): number {
  const parts = axes(view).ahead.map(Math.abs);
  return parts.indexOf(Math.max(...parts));
}

/** The frame's height at the target, in the world's units. */
export const heightOf = (view: SpaceView) => view.distance * axes(view).span;

/** The point under a place, as far ahead as the target unless a depth is given. */
export function pointUnder(view: SpaceView, place: Point, depth = view.distance): Vector {
  return along(rayThrough(view, place), depth);
}

/** The depths at which a ray enters and leaves a box, if it meets it. */
export function crossBox({ origin, direction }: Ray, low: Vector, high: Vector): [number, number] | undefined {
  let [enter, leave] = [0, Number.POSITIVE_INFINITY];
  for (const axis of [0, 1, 2] as const) {
    const depths = [low[axis], high[axis]].map((wall) => (wall - origin[axis]) / (direction[axis] || 1e-300));
    enter = Math.max(enter, Math.min(...depths));
    leave = Math.min(leave, Math.max(...depths));
  }
  return enter <= leave ? [enter, leave] : undefined;
}

/** The target at which, from that distance, what was at `from` in the target's plane is at `to`. */
export function targetAfterMove(view: SpaceView, from: Point, to: Point, distance: number): Vector {
  return offset(view.target, offset(pointUnder(view, from), pointUnder({ ...view, distance }, to), -1));
}
