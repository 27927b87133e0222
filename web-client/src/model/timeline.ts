import type { TimelineEntry } from "../generated/protocol";
import { isEmpty, type Json, type JsonObject, splice } from "./json";
import { type ListMove, movedPath } from "./moves";

/** An entry whose defaults the server may not have filled in yet. */
export type Entry = Pick<TimelineEntry, "type" | "duration" | "at" | "label" | "path"> & {
  enabled?: boolean;
  to?: Json;
  keys?: [number, Json][];
  steps?: Step[];
};
type Step = [tick: number, action: { set?: JsonObject }];

/** A key whose value comes from the timeline just now, with the index of the entry that set it last. */
export interface Held {
  path: string;
  value: Json;
  entry: number;
}

export interface Span {
  start: number;
  duration: number;
}

export function durationOf({ duration, keys, steps }: Entry): number {
  return duration ?? keys?.at(-1)?.[0] ?? (steps?.at(-1)?.[0] ?? 0) / 60;
}

/** When each entry runs. They follow one another, except that one with `at`, or a disabled one, holds nothing up. */
export function schedule(entries: Entry[]): Span[] {
  let cursor = 0;
  return entries.map((entry) => {
    const { at, enabled = true } = entry;
    const span = { start: at ?? cursor, duration: durationOf(entry) };
    if (enabled && at === undefined) cursor += span.duration;
    return span;
  });
}

/** Starts one entry at `at`. Pinning takes it out of the sequence, so those that followed it are pinned where they are. */
export function pinned(entries: Entry[], index: number, at: number): Entry[] {
  const edited = splice(entries, index, 1, { ...(entries[index] as Entry), at });
  const [before, after] = [schedule(entries), schedule(edited)];
  return edited.map((entry, i) =>
    i === index || before[i]?.start === after[i]?.start ? entry : { ...entry, at: before[i]?.start },
  );
}

function enabledSpans(entries: Entry[]): (Entry & Span & { index: number })[] {
  return schedule(entries)
    .map((span, index) => ({ ...(entries[index] as Entry), ...span, index }))
    .filter(({ enabled }) => enabled !== false);
}

export function isPerformedAt(entries: Entry[], time: number): boolean {
  return enabledSpans(entries).some(
    ({ type, start, duration }) => type === "performance" && time >= start && time < start + duration,
  );
}

/** When each dotted path is first animated or set, and by which entry. It is the timeline's from then on. */
export function takeovers(entries: Entry[]): Map<string, { time: number; entry: number }> {
  const first = new Map<string, { time: number; entry: number }>();
  for (const { path, steps = [], start, duration, index } of enabledSpans(entries)) {
    const note = (key: string, time: number) => {
      if (time < (first.get(key)?.time ?? Number.POSITIVE_INFINITY)) first.set(key, { time, entry: index });
    };
    if (path) note(path, start);
    for (const [tick, { set = {} }] of steps)
      if (tick / 60 <= duration) for (const key of Object.keys(set)) note(key, start + tick / 60);
  }
  return first;
}

/** The entries with their paths following those moves. What animated or edited a removed item goes with it. */
export function renumbered(entries: Entry[], moves: ListMove[]): Entry[] {
  const [spans, firstSet] = [schedule(entries), takeovers(entries)];
  // Once a performance has set a whole list, later steps count the items of that list, and not the scene's.
  const isInSceneAt = (time: number) => (move: ListMove) =>
    move.path.every((_, i) => time < (firstSet.get(move.path.slice(0, i + 1).join("."))?.time ?? time + 1));
  const follow = (path: string, some = moves) => movedPath(some, path.split("."))?.join(".");

  return entries.flatMap((entry, i): Entry[] => {
    const { start = 0, duration } = spans[i] ?? {};
    if (entry.path) {
      const path = follow(entry.path);
      if (path) return [{ ...entry, path }];
      const delaysOthers = entry.enabled !== false && entry.at === undefined && i < entries.length - 1;
      return delaysOthers ? [{ type: "wait", duration }] : [];
    }
    const steps = entry.steps?.flatMap((step): Step[] => {
      const [tick, action] = step;
      if (!action.set) return [step];
      const set: JsonObject = {};
      for (const [old, value] of Object.entries(action.set)) {
        const path = follow(old, moves.filter(isInSceneAt(start + tick / 60)));
        if (path) set[path] = value;
      }
      return isEmpty(set) ? [] : [[tick, { ...action, set }]];
    });
    return [steps ? { ...entry, steps } : entry];
  });
}

/** The entries with `change` applied to each value that a performance gives to that dotted path. */
export function withRecorded(entries: Entry[], path: string, change: (value: Json) => Json): Entry[] {
  return entries.map((entry) => {
    const steps = entry.steps?.map(([tick, action]): Step => {
      const value = action.set?.[path];
      return [tick, value === undefined ? action : { ...action, set: { ...action.set, [path]: change(value) } }];
    });
    return steps ? { ...entry, steps } : entry;
  });
}

/** The seconds that the scrubber covers: the video's length, doubled whenever a live run outgrows it. */
export function scrubberSpan(duration: number, time: number): number {
  const base = duration > 0 ? duration : 10;
  return base * 2 ** Math.max(0, Math.ceil(Math.log2(time / base)));
}

/** Round times to label along a ruler of `span` seconds: at most `most` of them. */
export function rulerMarks(span: number, most: number): number[] {
  const decade = 10 ** Math.floor(Math.log10(span / most));
  const step = decade * ([1, 2, 5].find((factor) => span / (decade * factor) <= most) ?? 10);
  return Array.from({ length: Math.ceil(span / step - 1e-9) }, (_, i) => Number((i * step).toPrecision(6)));
}
