// One viewer's side of a session. Edits show in the controls at once and travel as patches; the server's state then
// confirms them, or its error takes them back and stands beside the field.
//
//   const session = new LiveSession(id);
//   session.set(["look", "exposure"], 2);
//   session.command({ type: "pause" });
import { batch, computed, effect, signal } from "@preact/signals";
import type { Command } from "../generated/protocol";
import { emptyHistory, type History, record, travel } from "../model/history";
import { applyPatch, diff, getAt, isEmpty, type Json, type JsonObject, type Path, toPointer } from "../model/json";
import { type Parameter, parameterAt } from "../model/schema";
import { type Entry, isPerformedAt } from "../model/timeline";
import type { Size } from "../model/view";
import { call, hasStatus, request, route } from "../net/api";
import { type Change, maxWaitMs, Outbox } from "../net/outbox";
import { Stream } from "../net/stream";
import type { FrameHeader, Problem, SceneEvent, ServerMessage, Session, Stats } from "../net/types";
import { startWaiting } from "../net/waiting";
import { Camera } from "./camera";
import { DraftWriter } from "./draft-writer";
import { type Draft, findDraft, titleOf, type Workspace } from "./drafts";
import { beginEditing, editedScene, showRefusal } from "./edits";
import { Holds } from "./holds";
import { notify, report } from "./notices";
import { createSession, endSession } from "./opening";
import { redirect } from "./router";
import { caller, permissions, server } from "./server";

/** Edits of one key that follow within this time, and with no new press of a pointer, are one step of history. */
const gestureMs = 1000;
/** Patches of more characters than this, such as a timeline with a long performance, go by HTTP. */
const maxMessageLength = 300_000;
const maxEvents = 200;
const noPointer = "no pointer";

export class LiveSession {
  /** The session as the server last described it. */
  readonly state = signal<Session | undefined>(undefined);
  /** The frame on the canvas. */
  readonly frame = signal<FrameHeader | undefined>(undefined);
  readonly stats = signal<Stats | undefined>(undefined);
  /** The latest events that have fired, oldest first. */
  readonly events = signal<SceneEvent[]>([]);
  /** Milliseconds from the last change to the picture that showed it. */
  readonly delay = signal<number | undefined>(undefined);
  /** True if the session is no more and this browser has nothing to make it again from. */
  readonly ended = signal(false);
  readonly history = signal(emptyHistory);
  readonly workspace = signal<Workspace>({});
  readonly holds: Holds = new Holds(this);
  readonly camera: Camera = new Camera(this);
  readonly stream: Stream;

  private readonly confirmed = signal<JsonObject>({});
  private readonly unconfirmed = signal<Change[]>([]);
  readonly scene = computed(() =>
    this.unconfirmed.value.reduce(
      (scene, { body }) => (body.type === "patch" ? applyPatch(scene, body.patch) : scene),
      this.confirmed.value,
    ),
  );
  readonly kind = computed(() => String(this.confirmed.value.kind));
  readonly schema = computed<Parameter>(() => server.value?.schema.$defs[this.kind.value] ?? {});
  readonly title = computed(() => titleOf({ scene: this.scene.value, workspace: this.workspace.value }));
  readonly aspect = computed(() => this.frame.value && this.frame.value.width / this.frame.value.height);
  readonly duration = computed(() => this.state.value?.duration ?? 10);
  readonly isRecording = computed(() => this.state.value?.recording ?? false);
  readonly paused = computed(() => {
    const last = this.unconfirmed.value
      .flatMap(({ body }) => (body.type === "command" ? [body.command] : []))
      .findLast(({ type }) => type === "play" || type === "pause" || type === "step");
    return last ? last.type !== "play" : (this.state.value?.paused ?? false);
  });
  /** Where a seek is heading, until a frame shows it. */
  private readonly seekTarget = signal<number | undefined>(undefined);
  readonly time = computed(() => this.seekTarget.value ?? this.frame.value?.time ?? this.state.value?.time ?? 0);

  private ids: Draft["ids"];
  private readonly outbox: Outbox;
  private timing: { seq: number; sentAt: number }[] = [];
  private gesture = { key: "", at: 0 };
  private isPointerDown = false;
  private watched: number[] = [];
  private pointerKey = noPointer;
  private wantedSize?: Size;
  private isResizing = false;
  private pausedAt?: number;
  private flushTimer?: number;
  private readonly draftWriter: DraftWriter;
  private readonly lifetime = new AbortController();

  constructor(id: string) {
    beginEditing();
    const draft = permissions.peek().steer ? findDraft(id) : undefined;
    this.ids = draft?.ids ?? [id];
    this.outbox = new Outbox(draft?.unconfirmed);
    this.unconfirmed.value = this.outbox.unconfirmed;
    this.confirmed.value = draft?.scene ?? {};
    this.history.value = draft?.history ?? emptyHistory;
    this.workspace.value = draft?.workspace ?? {};
    this.pausedAt = draft?.pausedAt;
    this.draftWriter = new DraftWriter(() => this.draft(), draft?.thumbnail);
    this.stream = new Stream({
      resolveSession: () => this.resolveSession(),
      opened: () => this.opened(),
      message: (message) => this.receive(message),
      drawn: (header) => this.drawn(header),
    });

    const oldestUnconfirmed = computed(() => this.unconfirmed.value[0]);
    this.lifetime.signal.onabort = effect(() => (oldestUnconfirmed.value ? startWaiting() : undefined));
    const options = { signal: this.lifetime.signal, capture: true };
    addEventListener("pagehide", () => this.draftWriter.write(this.frame.value && this.stream.canvas), options);
    addEventListener("pointerdown", () => this.setPointerDown(true), options);
    for (const type of ["pointerup", "pointercancel"])
      addEventListener(type, () => this.setPointerDown(false), options);
  }

  get id(): string {
    return this.ids[0];
  }

  /** Whether the timeline is playing a recorded performance just now. */
  get isReplaying(): boolean {
    return !this.isRecording.value && isPerformedAt(this.timeline, this.time.value);
  }

  get timeline(): Entry[] {
    return (this.get(["timeline"]) ?? []) as Entry[];
  }

  answersTo(id: string): boolean {
    return this.ids.includes(id);
  }

  get(path: Path): Json | undefined {
    return getAt(this.scene.value, path);
  }

  /** Undefined removes the key, which then takes its default. A refusal stands at `field`. */
  set(path: Path, value: Json | undefined, field: Path = path): void {
    const key = toPointer(field);
    const [before, now] = [this.scene.value, performance.now()];
    const after = editedScene(this, path, value, field);
    const patch = diff(before, after);
    if (isEmpty(patch)) return;
    const continues = key === this.gesture.key && (this.isPointerDown || now - this.gesture.at < gestureMs);
    this.gesture = { key, at: now };
    this.history.value = record(this.history.value, before, after, continues);
    const slow = parameterAt(this.schema.value, path)?.["x-applies"] === "restart";
    this.submit({ key, slow, body: { type: "patch", patch } });
  }

  travel(direction: keyof History): void {
    const { scene, history } = travel(this.history.value, direction, this.scene.value);
    const patch = diff(this.scene.value, scene);
    this.history.value = history;
    this.gesture.key = "";
    if (!isEmpty(patch)) this.submit({ key: "history", body: { type: "patch", patch } });
  }

  command(command: Command): void {
    const { type } = command;
    if (type === "seek" || type === "reset") this.seekTarget.value = type === "seek" ? command.time : 0;
    // Every press of Step counts, whereas only the last place of a scrub does.
    const key = type === "seek" ? type : `${type} ${performance.now()}`;
    this.submit({ key, slow: type === "seek", body: { type: "command", command } });
  }

  /** Tells the world where the pointer is, or that it has left. A world that stands still need not follow it about. */
  point(position: number[] | undefined, down: boolean): void {
    const key = position ? `pointer ${down}` : noPointer;
    if (key === this.pointerKey && (!position || this.paused.value)) return;
    this.pointerKey = key;
    const command = { type: "pointer", position, down: down && position !== undefined } as Command;
    this.outbox.add({ key, body: { type: "command", command } });
    this.flush();
  }

  /** Asks for these particles' numbers with each frame. */
  watch(ids: number[]): void {
    this.watched = ids;
    if (this.stream.connection.peek().state === "open") this.stream.send({ type: "watch", ids });
  }

  updateWorkspace(change: Workspace): void {
    this.workspace.value = { ...this.workspace.value, ...change };
    this.draftWriter.writeSoon();
  }

  /** Sizes the session's frames for this window, unless others are watching and it is theirs. */
  fit(size: Size): void {
    this.wantedSize = size;
    this.stream.limitSize(size);
    if (permissions.peek().steer) void this.resize();
  }

  /** Leaves. A session that was only this user's is ended, to free its memory; its draft can bring it back. */
  close(): void {
    this.draftWriter.write(this.frame.value && this.stream.canvas);
    this.lifetime.abort();
    clearTimeout(this.flushTimer);
    this.stream.close();
    const { owned, shared } = this.workspace.value;

    if (owned && !shared && (this.state.value?.viewers ?? 0) <= 1) endSession(this.id);
  }

  private setPointerDown(isPointerDown: boolean): void {
    this.isPointerDown = isPointerDown;
    if (isPointerDown) this.gesture.key = "";
  }

  private submit(change: Change): void {
    this.outbox.add(change);
    this.flush();
    this.unconfirmed.value = this.outbox.unconfirmed;
    this.draftWriter.writeSoon();
  }

  private flush(): void {
    if (this.stream.connection.peek().state !== "open") return;
    for (const { body, seq, sentAt } of this.outbox.take(performance.now())) {
      if (body.type === "patch" && JSON.stringify(body).length > maxMessageLength) void this.upload(seq, body.patch);
      else this.stream.send({ ...body, seq });
      this.timing.push({ seq, sentAt });
    }
    clearTimeout(this.flushTimer);
    if (this.outbox.isWaiting) this.flushTimer = setTimeout(() => this.flush(), maxWaitMs / 5);
  }

  /** Sends a patch over HTTP. An empty one then takes its number on the stream, so that a state confirms it. */
  private async upload(seq: number, patch: JsonObject): Promise<void> {
    await call("PATCH", route`sessions/${this.id}/scene`, patch).catch(report);
    if (this.stream.connection.peek().state === "open") this.stream.send({ type: "patch", seq, patch: {} });
  }

  private async resolveSession(): Promise<string | undefined> {
    try {
      await request("GET", route`sessions/${this.id}`);
    } catch (error) {
      if (!hasStatus(error, 404)) throw error;
      if (isEmpty(this.confirmed.value) || !permissions.peek().start) {
        this.ended.value = true;
        return undefined;
      }
      await this.recreate();
    }
    if (!this.lifetime.signal.aborted) redirect("session", this.id);
    return this.id;
  }

  /** Makes a new session from what this browser knows of the old one. */
  private async recreate(): Promise<void> {
    const { pausedAt } = this;
    const create = (scene: JsonObject) => createSession(scene, pausedAt !== undefined);
    // A server with less memory may refuse the old scene, yet take it with the edits made since.
    const { id } = await create(this.confirmed.value).catch((error) => {
      if (hasStatus(error, 0) || this.unconfirmed.value.length === 0) throw error;
      return create(this.scene.value);
    });
    if (this.state.value) notify({ text: "The session had ended, so your scene was opened in a new one." });
    this.ids = [id, ...this.ids];
    this.updateWorkspace({ owned: true, shared: false });
    this.draftWriter.write();
    if (pausedAt) this.command({ type: "seek", time: pausedAt });
  }

  private opened(): void {
    this.holds.reported.value = [];
    this.outbox.restart();
    this.unconfirmed.value = this.outbox.unconfirmed;
    this.timing = [{ seq: 0, sentAt: performance.now() }]; // Until there is a change to time, the first frame stands in.
    if (this.watched.length > 0) this.watch(this.watched);
    this.flush();
  }

  private receive(message: ServerMessage): void {
    if (message.type === "stats") this.stats.value = message;
    if (message.type === "held") this.holds.reported.value = message.held;
    if (message.type === "event") this.logEvent(message);
    if (message.type !== "state" && message.type !== "error") return;
    batch(() => {
      if (message.type === "state") this.applyState(message.session, message.applied);
      else this.applyError(message.seq, message.problem);
      this.flush();
      this.unconfirmed.value = this.outbox.unconfirmed;
    });
    this.draftWriter.writeSoon();
  }

  /** A replay fires the same events again, so each is listed once. */
  private logEvent(event: SceneEvent): void {
    const others = this.events.value.filter(
      (old) => old.t !== event.t || old.id !== event.id || old.event !== event.event,
    );
    this.events.value = [...others.slice(1 - maxEvents), event];
    if (event.fault) notify({ text: event.fault, isError: true });
  }

  private applyState(session: Session, applied: number): void {
    if (isEmpty(this.confirmed.value)) {
      const isOwn = permissions.peek().save && session.owner === caller.peek()?.owner;
      this.updateWorkspace({ baseline: session.scene, title: isOwn ? undefined : `Session of ${session.owner}` });
    }
    this.outbox.confirm(applied);
    this.state.value = session;
    this.confirmed.value = session.scene;
    this.pausedAt = session.paused ? session.time : undefined;
    this.stream.expectsTraffic = !session.paused;
  }

  private applyError(seq: number | null, problem: Problem): void {
    const key = seq === null ? undefined : this.outbox.refuse(seq)?.key;
    this.timing = this.timing.filter((sent) => sent.seq !== seq);
    this.camera.settle();
    if (key === "seek") this.seekTarget.value = undefined;
    // A later edit of the same field has its own answer to come.
    if (!this.outbox.unconfirmed.some((change) => change.key === key)) showRefusal(this, key, problem);
  }

  private drawn(header: FrameHeader): void {
    const shown = this.timing.findLast(({ seq }) => seq <= header.applied);
    if (shown) this.delay.value = performance.now() - shown.sentAt;
    this.timing = this.timing.filter(({ seq }) => seq > header.applied);
    const isCurrent = this.outbox.show(header.applied);
    this.flush();
    batch(() => {
      this.camera.follow(header, isCurrent);
      if (header.time < (this.frame.value?.time ?? 0))
        this.events.value = this.events.value.filter(({ t }) => t <= (header.watched?.t ?? 0));
      this.frame.value = header;
      if (isCurrent) this.seekTarget.value = undefined;
    });
  }

  /** One request at a time, so that a burst of resizes cannot arrive out of order. */
  private async resize(): Promise<void> {
    const [size, state] = [this.wantedSize, this.state.peek()];
    if (this.isResizing || !size || !state || (state.viewers > 1 && !this.workspace.peek().owned)) return;
    this.isResizing = true;
    await call("PATCH", route`sessions/${this.id}`, size).catch((error) => hasStatus(error, 422, 429) && report(error));
    this.isResizing = false;
    if (size !== this.wantedSize) await this.resize();
  }

  private draft(): Omit<Draft, "updatedAt"> | undefined {
    if (isEmpty(this.confirmed.value) || !permissions.peek().steer) return undefined;
    return {
      ids: this.ids,
      scene: this.confirmed.value,
      workspace: this.workspace.value,
      pausedAt: this.pausedAt,
      unconfirmed: this.outbox.unconfirmed.filter(({ body }) => body.type === "patch"),
      history: this.history.value,
    };
  }
}
