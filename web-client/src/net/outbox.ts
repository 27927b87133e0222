// A viewer's patches and commands, from when they are made until the server's state reflects them.
import { applyPatch, composePatches, equal, type JsonObject } from "../model/json";
import { rebase } from "../model/merge";
import type { ChangeMessage } from "./types";

/** Tells this tab's changes from those of others. */
export const tabId = Math.random().toString(36).slice(2);

export interface Change {
  /** Names what the change alters. A change that is still waiting absorbs a next one with the same key. */
  key: string;
  body: ChangeMessage;
  /** The patch that takes this one back. It shows what the edit was made over, if others have edited since. */
  inverse?: JsonObject;
  /** Restarts and seeks take the server a while, and each cancels the last, so one waits to see the last's picture. */
  slow?: boolean;
}
type Sent = Change & { seq: number; sentAt: number };

const isPointer = ({ body }: Change) => body.type === "command" && body.command.type === "pointer";
const isPatch = ({ body }: Change) => body.type === "patch";
const isHandwork = ({ body }: Change) => body.type === "command" && /^(add|remove|launch)$/.test(body.command.type);

export function withChanges(scene: JsonObject, changes: Change[]): JsonObject {
  return changes.reduce((result, { body }) => (body.type === "patch" ? applyPatch(result, body.patch) : result), scene);
}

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
    return [...this.sent, ...this.waiting.filter((change) => !isPointer(change))];
  }

  /** The unconfirmed changes that are work, and that another tab could send without doing anything twice. */
  get work(): Change[] {
    return [...this.sent.filter(isPatch), ...this.waiting.filter((change) => isPatch(change) || isHandwork(change))];
  }

  add(change: Change): void {
    const last = this.waiting.at(-1);
    if (last?.key !== change.key) {
      this.waiting.push(change);
    } else if (change.body.type === "patch" && last.body.type === "patch") {
      const body = { ...change.body, patch: composePatches(last.body.patch, change.body.patch) };
      this.waiting.splice(-1, 1, {
        ...change,
        body,
        inverse: composePatches(change.inverse ?? {}, last.inverse ?? {}),
      });
    } else {
      this.waiting.splice(-1, 1, change);
    }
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

  /**
   * Prepares for a new connection, on which the server has `scene` and has gained `arrived` commands on the world.
   * What was sent in vain goes again, but never a step or an undo, which may have arrived too. Says whether an edit
   * replaces one that was made elsewhere. All the edits are then one step, so that one Undo brings the other back.
   */
  restart(scene: JsonObject, arrived: number): boolean {
    const lost = arrived < 0 ? [] : this.sent.filter(isHandwork).slice(arrived);
    const changes = [...this.sent.filter((change) => isPatch(change) || lost.includes(change)), ...this.waiting];
    const hasArrived = (change: Change) => equal(withChanges(scene, [change]), scene);
    let [merged, conflicts] = [scene, false];
    const rebased = changes.map((change, i): Change => {
      if (change.body.type !== "patch") return change;
      const { patch, inverse, ...outcome } = rebase(merged, change.body.patch, change.inverse ?? {});
      merged = applyPatch(merged, patch);
      // A value that a later edit of this viewer's has set is no conflict.
      conflicts ||=
        outcome.conflicts && !changes.slice(i).some((later) => later.key === change.key && hasArrived(later));
      return { ...change, inverse, body: { ...change.body, patch } };
    });
    const gesture = `${tabId} at ${performance.now()}`;
    for (const { body } of rebased) if (conflicts && body.type === "patch") body.gesture = gesture;
    [this.waiting, this.sent] = [rebased, []];
    this.seq = this.reached = this.shown = this.awaited = 0;
    return conflicts;
  }
}
