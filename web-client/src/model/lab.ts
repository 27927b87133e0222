// The mechanics lab's numbers: what can be plotted, their history, their CSV, and which particle a click means.
import type { Probe, Watched } from "../net/types";
import { project, type SpaceView, type Vector } from "./space";
import type { Point } from "./view";

export interface Quantity {
  title: string;
  unit: string;
  /** A shared quantity belongs to the whole scene, and is read without a particle. */
  isShared?: boolean;
  read(sample: Watched, particle: Probe): number;
}

function parts(symbol: string, unit: string, key: "position" | "velocity" | "acceleration", size: string) {
  const all: Record<string, Quantity> = {};
  for (const [i, axis] of [..."xyz"].entries())
    all[symbol + axis] = { title: symbol + axis, unit, read: (_, particle) => particle[key][i] ?? 0 };
  all[symbol || "r"] = { title: size, unit, read: (_, particle) => Math.hypot(...particle[key]) };
  return all;
}

const shared = (title: string, unit: string, read: (sample: Watched) => number) => ({
  title,
  unit,
  read,
  isShared: true,
});

/** Each key is also the name of a column in the CSV. */
export const quantities: Record<string, Quantity> = {
  t: shared("Time", "s", ({ t }) => t),
  ...parts("", "m", "position", "Distance from origin"),
  ...parts("v", "m/s", "velocity", "Speed"),
  ...parts("a", "m/s²", "acceleration", "Acceleration"),
  force: { title: "Resultant force", unit: "N", read: (_, one) => one.mass * Math.hypot(...one.acceleration) },
  kinetic: { title: "Kinetic energy", unit: "J", read: (_, one) => (one.mass * Math.hypot(...one.velocity) ** 2) / 2 },
  total_kinetic: shared("Total kinetic energy", "J", ({ totals }) => totals.kinetic),
  total_potential: shared("Total potential energy", "J", ({ totals }) => totals.potential),
  total_energy: shared("Total energy", "J", ({ totals }) => totals.kinetic + totals.potential),
  total_momentum: shared("Total momentum", "kg·m/s", ({ totals }) => Math.hypot(...totals.momentum)),
};

const mostSamples = 7200;

/** A sample replaces those from its own time on, which a seek has undone. */
export function withSample(history: Watched[], sample: Watched): Watched[] {
  const kept = history.findLastIndex(({ t }) => t < sample.t) + 1;
  return [...history.slice(Math.max(0, kept + 1 - mostSamples), kept), sample];
}

export function readFrom(sample: Watched, quantity: Quantity, id: number | undefined): number | null {
  const particle = sample.particles.find((one) => one.id === id);
  return particle || quantity.isShared ? quantity.read(sample, particle as Probe) : null;
}

/** A spreadsheet would run text that starts like a formula, unless an apostrophe leads it. */
function textField(text: string): string {
  const field = text.replace(/^[=+\-@\t\r]/, "'$&");
  return /[",\r\n]/.test(field) ? `"${field.replaceAll('"', '""')}"` : field;
}

export function historyCsv(history: Watched[], nameOf: (id: number) => string): string {
  const [, ...columns] = Object.entries(quantities);
  const rows = history.flatMap((sample) =>
    sample.particles.map((one) => [
      sample.t,
      one.id,
      textField(nameOf(one.id)),
      ...columns.map(([, { read }]) => read(sample, one)),
    ]),
  );
  return [["t", "id", "name", ...columns.map(([key]) => key)], ...rows].map((row) => `${row}\n`).join("");
}

/** The id of the particle that a place on the picture is on or near, among the rows of a session's state.csv. */
export function particleAt(stateCsv: string, view: SpaceView, [u, v]: Point): number | undefined {
  let best = { id: undefined as number | undefined, gap: 0.04 }; // The gap from a sphere's edge, in picture heights.
  for (const row of stateCsv.trim().split("\n").slice(1)) {
    const cells = row.split(",").map(Number);
    const seen = project(view, cells.slice(2, 5) as Vector);
    if (!seen) continue;
    const gap = Math.hypot((seen.place[0] - u) * view.aspect, seen.place[1] - v) - (cells[8] ?? 0) * seen.scale;
    if (gap < best.gap) best = { id: cells[1], gap };
  }
  return best.id;
}
