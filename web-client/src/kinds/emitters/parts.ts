// The emitters and forces of a scene, as the editor sees them.
import { freePoint } from "../../editors/point";
import type { Json, JsonObject } from "../../model/json";
import type { Point } from "../../model/view";
import type { LiveSession } from "../../state/live-session";

export type List = "emitters" | "forces";

/** The keys of an emitter or a force. One that has just been added lacks its defaults, until the server fills them in. */
export interface Part {
  type?: string;
  position?: Point;
  vector?: Point;
  shape?: string;
  length?: number;
  angle?: number;
  radius?: number;
  direction?: number;
  follow_pointer?: boolean;
}

export const partsOf = (session: LiveSession, list: List) => (session.holds.inForce([list]) ?? []) as Json as Part[];

export const isPlaced = ({ type }: Part) => type === undefined || ["attract", "repel", "vortex"].includes(type);
export const isUniform = ({ type }: Part) => type === "gravity" || type === "wind";

/** Whether a rocket, whose mass is 1, would come to an apex. */
export function pullsDown(forces: Part[]): boolean {
  return forces.filter(isUniform).reduce((sum, { vector }) => sum + (vector?.[1] ?? 0), 0) < 0;
}

/** A place in view that no emitter, force or launch has. */
export function freePosition(session: LiveSession): Point {
  const launches = (session.get(["fireworks", "launches"]) ?? []) as Json as Part[];
  const parts = [...partsOf(session, "emitters"), ...partsOf(session, "forces"), ...launches].filter(isPlaced);
  return freePoint(
    session,
    parts.map(({ position = [0, 0] }) => position),
  ) as Point;
}

export function newForce(type: string, position: Point): JsonObject {
  if (isPlaced({ type })) return { type, position };
  return isUniform({ type }) ? { type, vector: type === "wind" ? [2, 0] : [0, -9.81] } : { type };
}
