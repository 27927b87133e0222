// The totals of a run over its last stretch, as the columns of plots.
import type { Totals } from "../net/types";

const historySeconds = 15;

/** Appends a sample. Samples at its time or later are dropped, because a seek has undone them. */
export function withTotals(history: Totals[], next: Totals): Totals[] {
  return [...history.filter(({ time }) => time < next.time && time >= next.time - historySeconds), next];
}

export function columns(history: Totals[], read: ((totals: Totals) => number)[]): [number[], ...number[][]] {
  return [history.map(({ time }) => time), ...read.map((one) => history.map(one))];
}

/** The middle speed of each bin, and its count. */
export function speedColumns(speeds: Totals["speeds"] | undefined): [number[], number[]] {
  return speeds ? [speeds.counts.map((_, i) => (i + 0.5) * speeds.bin_width), speeds.counts] : [[], []];
}
