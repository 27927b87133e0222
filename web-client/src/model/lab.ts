// The mechanics lab's numbers: what can be plotted, their CSV, which particle a click means, and where a new one goes.
import type { Probe, Watched } from "../net/types";
import { depthAxis, heightOf, offset, project, type SpaceView, type Vector } from "./space";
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
  total_work: shared("Work done", "J", ({ totals }) => totals.work),
  energy_less_work: shared(
    "Total energy less work",
    "J",
    ({ totals }) => totals.kinetic + totals.potential - totals.work,
  ),
};

/** The lines of the energy plot. The last one is level whenever the run is exact. */
export const energies = [
  { key: "total_kinetic", label: "Kinetic", color: "#f4b860" },
  { key: "total_potential", label: "Potential", color: "#6fb7ff" },
  { key: "total_work", label: "Work", color: "#ff8f87" },
  { key: "energy_less_work", label: "K + U − W", color: "#e7e9ed" },
];

export function readFrom(sample: Watched, quantity: Quantity, id: number | undefined): number | null {
  const particle = sample.particles.find((one) => one.id === id);
  return particle || quantity.isShared ? quantity.read(sample, particle as Probe) : null;
}

/** A spreadsheet would run text that starts like a formula, unless an apostrophe leads it. */
function textField(text: string): string {
  const field = text.replace(/^[=+\-@\t\r]/, "'$&");
  return /[",\r\n]/.test(field) ? `"${field.replaceAll('"', '""')}"` : field;
}

export function samplesCsv(samples: Watched[], nameOf: (id: number) => string): string {
  const [, ...columns] = Object.entries(quantities);
  const rows = samples.flatMap((sample) =>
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

/** A power of ten times 1, 2 or 5 that is about a sixth of the picture's height. */
export function stepOf(view: SpaceView): number {
  const wanted = heightOf(view) / 6;
  const decade = 10 ** Math.floor(Math.log10(wanted));
  return decade * ([5, 2].find((factor) => factor * decade <= wanted) ?? 1);
}

/** Rounds the parts that have moved to the decimal place of `step`. The others keep all their digits. */
export function roundedToStep(to: Vector, from: Vector, step: number): Vector {
  const unit = 10 ** Math.floor(Math.log10(step));
  const rounded = (part: number) => Number((Math.round(part / unit) * unit).toPrecision(12)) + 0;
  return to.map((part, i) => (Math.abs(part - (from[i] ?? 0)) < unit / 2 ? from[i] : rounded(part))) as Vector;
}

/**
 * A round place for a new particle, beside the last one. `least` is the gap that keeps their balls well apart. A camera
 * that `isSet` will not move to take it in, so the place is then near its target.
 */
export function newPosition(view: SpaceView, isSet: boolean, last: Vector | undefined, least: number): Vector {
  const step = isSet ? stepOf(view) : Math.max(stepOf(view), least);
  const depth = view.flat ? depthAxis(view) : 1;
  const beside = last && roundedToStep(offset(last, depth === 0 ? [0, 1, 0] : [1, 0, 0], step), last, step / 10);
  if (!isSet) return beside ?? [0, 0, depth === 2 ? 0 : 2 * step];
  const isInView = beside && project(view, beside)?.place.every((share) => share > 0.1 && share < 0.9);
  return isInView
    ? beside
    : roundedToStep(offset(view.target, depth === 2 ? [0, 1, 0] : [0, 0, 1], step), [0, 0, 0], step);
}
