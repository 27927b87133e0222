// The totals of a run over its last stretch, as the columns of plots.
import type { Totals } from "../net/types";
import { type Columns, columnsOf } from "./samples";

const historySeconds = 15;
const longestStep = 1.5;

/** Appends a sample. Samples at its time or later are dropped, because a seek has undone them. */
export function withTotals(history: Totals[], next: Totals): Totals[] {
  return [...history.filter(({ time }) => time < next.time && time >= next.time - historySeconds), next];
}

/** No line crosses the seconds that a seek has skipped. */
export function columns(history: Totals[], read: ((totals: Totals) => number)[]): Columns {
  const samples = history.map((totals, i) => ({
    ...totals,
    afterGap: totals.time - (history[i - 1]?.time ?? 0) > longestStep,
  }));
  return columnsOf(samples, ({ time }) => time, read);
}

/** The middle speed of each bin, and its count. */
export function speedColumns(speeds: Totals["speeds"] | undefined): [number[], number[]] {
  return speeds ? [speeds.counts.map((_, i) => (i + 0.5) * speeds.bin_width), speeds.counts] : [[], []];
}
