// The samples of a run from its start, as frames and the server's replay give them, and the columns that plots take.
import type { Watched } from "../net/types";

export interface Sample extends Watched {
  /** Whether part of the run is missing before it. No line is drawn across such a gap. */
  afterGap?: boolean;
}

/** The columns of a plot: x, and then each line's y. Null leaves a gap. */
export type Columns = [number[], ...(number | null)[][]];

/** Frames that are further apart than this, in playback seconds, have a gap between them. */
const longestStep = 0.35;
const mostSamples = 6000;

const playbackTime = (sample: Watched | undefined) => sample?.totals.time ?? 0;

/** Adds a frame's sample, in place of any from its time on. A long run keeps its whole length, more thinly. */
export function withSample(samples: Sample[], sample: Watched): Sample[] {
  const earlier = samples.slice(0, samples.findLastIndex(({ t }) => t < sample.t) + 1);
  const afterGap = playbackTime(sample) - playbackTime(earlier.at(-1)) > longestStep;
  return [...(earlier.length < mostSamples ? earlier : thinned(earlier)), { ...sample, afterGap }];
}

/** Keeps the first sample in each slot of time. Slots are a power of two long, so those of later passes hold whole ones. */
function thinned(samples: Sample[]): Sample[] {
  const length = 2 ** Math.ceil(Math.log2(playbackTime(samples.at(-1)) / (0.75 * mostSamples)));
  const slot = (sample: Sample | undefined) => sample && Math.floor(playbackTime(sample) / length);
  return samples.filter((sample, i) => sample.afterGap || slot(sample) !== slot(samples[i - 1]));
}

/** Puts a replay of the run in place of the samples that it covers. */
export function withReplay(samples: Sample[], replay: Watched[]): Sample[] {
  const end = replay.at(-1)?.t ?? Number.NEGATIVE_INFINITY;
  const [next, ...later] = samples.filter(({ t }) => t > end);
  return next ? [...withSample(replay, next), ...later] : replay;
}

export const hasGap = (samples: Sample[]) => samples.some(({ afterGap }) => afterGap);

/** A gap becomes a row of nulls. So does a sample with no x, at the x before it. */
export function columnsOf<T extends { afterGap?: boolean }>(samples: T[], x: Reader<T>, ys: Reader<T>[]): Columns {
  const columns: Columns = [[], ...ys.map(() => [])];
  const add = (across: number, read: (y: Reader<T>) => number | null) => {
    columns[0].push(across);
    for (const [i, y] of ys.entries()) (columns[i + 1] as (number | null)[]).push(read(y));
  };
  for (const sample of samples) {
    const across = x(sample);
    const last = columns[0].at(-1);
    if (typeof last === "number" && (sample.afterGap || across === null)) add(last, () => null);
    if (across !== null) add(across, (y) => y(sample));
  }
  return columns;
}

type Reader<T> = (sample: T) => number | null;
