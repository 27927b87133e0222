// The samples and events of the whole run. Frames add to them, and the server replays what this page has not seen.
import { computed, effect, signal, untracked } from "@preact/signals";
import { hasGap, type Sample, withReplay, withSample } from "../../model/samples";
import { call, hasStatus, route } from "../../net/api";
import type { FrameHeader, SceneEvent, Watched } from "../../net/types";
import type { LiveSession } from "../../state/live-session";

interface Series {
  run: number;
  samples: Watched[];
  events: SceneEvent[];
}

const plottedSamples = 2000;
const mostEvents = 200;

/** Lets a scrub, or a burst of edits, get ahead before the next replay. */
const pause = () => new Promise((resume) => setTimeout(resume, 200));

export function fetchSeries(session: LiveSession, ids: number[], samples: number): Promise<Series> {
  const url = new URL(route`sessions/${session.id}/series`);
  url.searchParams.set("ids", String(ids));
  url.searchParams.set("samples", String(samples));
  return call("GET", url.href);
}

export class RunRecord {
  readonly samples = signal<Sample[]>([]);
  /** Why the server cannot fill the gaps, if it has refused for good. */
  readonly refusal = signal<string | undefined>(undefined);
  private readonly replay = signal<Series | undefined>(undefined);
  /** The latest events, oldest first. The stream does not tell of those on the way to a seek's target. */
  readonly events = computed(() => {
    const { events = [], samples = [] } = this.replay.value ?? {};
    const end = samples.at(-1)?.t ?? -1;
    return [...events, ...this.session.events.value.filter(({ t }) => t > end)].slice(-mostEvents);
  });

  /** The session's `run` and the watched ids, which the samples belong to. */
  private source = "";
  private ids: number[] = [];
  private run?: number;
  private isFilling = false;
  private isStopped = false;

  constructor(private readonly session: LiveSession) {}

  /** Follows the session's frames, until the function that it returns is called. */
  start(): () => void {
    const dispose = effect(() => {
      const frame = this.session.frame.value;
      untracked(() => frame && this.add(frame));
    });
    return () => {
      this.isStopped = true;
      dispose();
    };
  }

  private add({ run, watched }: FrameHeader): void {
    this.ids = watched?.particles.map(({ id }) => id) ?? [];
    const source = `${run} ${[...this.ids].sort()}`;
    if (source !== this.source) {
      this.samples.value = [];
      this.refusal.value = undefined;
    }
    if (run !== this.run) this.replay.value = undefined;
    [this.source, this.run] = [source, run];
    if (!watched) return;
    this.samples.value = withSample(this.samples.value, watched);
    void this.fillGaps();
  }

  /** A replay costs the server as much as a seek, so this waits several times as long as the last one took. */
  private async fillGaps(): Promise<void> {
    if (this.isFilling) return;
    this.isFilling = true;
    while (!this.isStopped && !this.refusal.value && hasGap(this.samples.value)) {
      await pause();
      const [source, began] = [this.source, performance.now()];
      let hasFailed = false;
      try {
        const replay = await fetchSeries(this.session, this.ids, plottedSamples);
        if (source !== this.source || replay.run !== this.run) continue;
        this.samples.value = withReplay(this.samples.value, replay.samples);
        this.replay.value = replay;
      } catch (error) {
        hasFailed = true;
        if (hasStatus(error, 409, 422) && source === this.source) this.refusal.value = (error as Error).message;
      }
      const until = performance.now() + 3 * (performance.now() - began) + (hasFailed ? 1000 : 0);
      while (performance.now() < until && source === this.source) await pause();
    }
    this.isFilling = false;
  }
}
