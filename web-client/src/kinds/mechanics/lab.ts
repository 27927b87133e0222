// What the lab's editors share: its particles, and which of them is picked.
import { signal } from "@preact/signals";
import type { JsonObject } from "../../model/json";
import type { LiveSession } from "../../state/live-session";

/** A particle that was just added lacks its id and its defaults until the server answers. */
export interface Particle extends JsonObject {
  id?: number;
  name?: string;
  color?: string;
  mode?: string;
}

/** The index of the picked particle, or -1. */
export const picked = signal(0);

export const particlesOf = (session: LiveSession) => (session.get(["particles"]) ?? []) as Particle[];

/** The renderer gives these colours to particles that have none. */
const palette = "ffb340 3fc5ff ff5d8f 6ee7a0 b79cff ffe45e ff7a4d 4de3d6 f08cff a8d84f".split(" ");

export const colorOf = ({ color, id = 0 }: Particle) => color ?? `#${palette[id % palette.length]}`;
export const nameOf = ({ name, id }: Particle) => name || (id === undefined ? "New" : `P${id}`);

export function nameOfId(session: LiveSession, id: number): string {
  return nameOf(particlesOf(session).find((one) => one.id === id) ?? { id });
}
