// A viewer's patches and commands, from when they are made until the server's state reflects them.
import type { Command } from "../generated/protocol";
import { composePatches, type JsonObject } from "../model/json";

export interface Change {
  /** Names what the change alters. A change that is still waiting absorbs a next one with the same key. */
  key: string;
  body: { type: "patch"; patch: JsonObject } | { type: "command"; command: Command };
  /** Restarts and seeks take the server a while, and each cancels the last, so one waits to see the last's picture. */
  slow?: boolean;
}
type Sent = Change & { seq: number; sentAt: number };

const isPointer = ({ body }: Change) => body.type === "command" && body.command.type === "pointer";

const maxInFlight = 6;
/** The longest that a slow change waits for the picture of the change before it. */
export const maxWaitMs = 500;

export class Outbox {
  private waiting: Change[];
  private sent: Sent[] = [];
  private seq = 0;
  /** The highest seq that the server is known to have dealt with. Frames tell of it sooner than states do. */
  private reached = 0;
  private shown = 0;
  /** The seq of the last change that was not the pointer's, whose moves never end and are worth no waiting for. */
  private awaited = 0;
  private lastSentAt = 0;

  constructor(waiting: Change[] = []) {
    this.waiting = [...waiting];
  }

  /** What the server's last state lacks, oldest first. */
  get unconfirmed(): Change[] {
    return [...this.sent, ...this.waiting];
  }

  add(change: Change): void {
    const last = this.waiting.at(-1);
    if (last?.key !== change.key) {
      this.waiting.push(change);
      return;
    }
    const { body } = change;
    const patch = body.type === "patch" && last.body.type === "patch" && composePatches(last.body.patch, body.patch);
    this.waiting.splice(-1, 1, patch ? { ...change, body: { type: "patch", patch } } : change);
  }

  /** The changes that may go now, numbered. */
  take(now: number): Sent[] {
    const ready: Sent[] = [];
    for (let next = this.waiting[0]; next; next = this.waiting[0]) {
      if (this.seq - this.reached >= maxInFlight) break;
      if (next.slow && this.shown < this.awaited && now - this.lastSentAt < maxWaitMs) break;
      this.waiting.shift();
      ready.push({ ...next, seq: ++this.seq, sentAt: now });
      if (!isPointer(next)) [this.awaited, this.lastSentAt] = [this.seq, now];
    }
    this.sent.push(...ready.filter((change) => !isPointer(change))); // No state confirms a pointer's move.
    return ready;
  }

  get isWaiting(): boolean {
    return this.waiting.length > 0;
  }

  /** Takes note of a frame's `applied`, and says whether that frame shows every change made so far. */
  show(applied: number): boolean {
    this.reach(applied);
    this.shown = Math.max(this.shown, applied);
    return this.waiting.every(isPointer) && this.shown >= this.awaited;
  }

  private reach(applied: number): void {
    this.reached = Math.max(this.reached, applied);
  }

  confirm(applied: number): void {
    this.reach(applied);
    this.sent = this.sent.filter(({ seq }) => seq > applied);
  }

  refuse(seq: number): Change | undefined {
    const change = this.sent.find((sent) => sent.seq === seq);
    this.show(seq); // No frame will name a refused change.
    this.sent = this.sent.filter((sent) => sent !== change);
    return change;
  }

  /** Prepares for a new connection. Patches are safe to repeat; a command that may have arrived, such as a step, is not. */
  restart(): void {
    this.waiting.unshift(...this.sent.filter(({ body }) => body.type === "patch"));
    this.sent = [];
    this.seq = this.reached = this.shown = this.awaited = 0;
  }
}
