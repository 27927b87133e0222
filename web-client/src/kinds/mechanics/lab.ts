// What the lab's editors share: its particles, and which of them is selected.
import type { JsonObject } from "../../model/json";
import type { Vector } from "../../model/space";
import type { LiveSession } from "../../state/live-session";
import { selectedIn } from "../../state/selection";

/** A particle that was just added lacks its id and its defaults until the server answers. */
export interface Particle extends JsonObject {
  id?: number;
  name?: string;
  color?: string;
  mode?: string;
  fixed?: boolean;
  position?: Vector;
  velocity?: Vector;
}

export interface Interaction extends JsonObject {
  type: string;
  between?: number[];
  among?: number[];
  length?: number;
}

export const particlesOf = (session: LiveSession) => (session.holds.editable(["particles"]) ?? []) as Particle[];
export const interactionsOf = (session: LiveSession) => (session.get(["interactions"]) ?? []) as Interaction[];

/** The index of the selected particle, or -1. Until one is chosen, it is the first that can move. */
export function selectedIndex(session: LiveSession): number {
  const particles = particlesOf(session);
  return Math.min(selectedIn(["particles"]) ?? particles.findIndex(({ fixed }) => !fixed), particles.length - 1);
}

/** The renderer gives these colours to particles that have none. */
const palette = "ffb340 3fc5ff ff5d8f 6ee7a0 b79cff ffe45e ff7a4d 4de3d6 f08cff a8d84f".split(" ");

export const colorOf = ({ color, id = 0 }: Particle) => color ?? `#${palette[id % palette.length]}`;
export const nameOf = ({ name, id }: Particle) => name || (id === undefined ? "New" : `P${id}`);

export const particleWithId = (session: LiveSession, id: number | undefined): Particle =>
  particlesOf(session).find((one) => one.id === id) ?? { id };
export const nameOfId = (session: LiveSession, id: number) => nameOf(particleWithId(session, id));
