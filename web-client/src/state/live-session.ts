// One viewer's side of a session. Edits show in the controls at once and travel as patches; the server's state then
// confirms them, or its error takes them back and stands beside the field.
//
//   const session = new LiveSession(id);
//   session.set(["look", "exposure"], 2);
//   session.command({ type: "pause" });
import { batch, computed, effect, type ReadonlySignal, signal } from "@preact/signals";
import type { Command } from "../generated/protocol";
import { diff, equal, getAt, isEmpty, type Json, type JsonObject, type Path, toPointer } from "../model/json";
import { type Parameter, parameterAt } from "../model/schema";
import { type Entry, isPerformedAt } from "../model/timeline";
import type { Size } from "../model/view";
import { type ApiError, request, route } from "../net/api";
import { type Change, maxWaitMs, Outbox, withChanges } from "../net/outbox";
import { Stream } from "../net/stream";
import type { FrameHeader, Problem, SceneEvent, ServerMessage, Session, Stats, Step } from "../net/types";
import { startWaiting } from "../net/waiting";
import { Camera } from "./camera";
import { titleOf, type Workspace } from "./drafts";
import { beginEditing, editedScene, showRefusal } from "./edits";
import { Holds } from "./holds";
import { dismiss, type Notice, notify } from "./notices";
import { endSession } from "./opening";
import { redirect } from "./router";
import { caller, permissions, server } from "./server";
import { SessionDraft } from "./session-draft";
import { SessionSettings } from "./session-settings";
import { endGesture, gestureFor } from "./undo-steps";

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
  readonly settings: SessionSettings = new SessionSettings(this);
  readonly holds: Holds = new Holds(this);
  readonly camera: Camera = new Camera(this);
  readonly stream: Stream;

  private readonly confirmed = computed(() => this.draft.contents.value.scene);
  private readonly unconfirmed = signal<Change[]>([]);
  readonly scene = computed(() => withChanges(this.confirmed.value, this.unconfirmed.value));
  readonly kind = computed(() => String(this.confirmed.value.kind));
  readonly schema = computed<Parameter>(() => server.value?.schema.$defs[this.kind.value] ?? {});
  readonly title = computed(() =>
    titleOf({ scene: this.scene.value, workspace: this.workspace.value }, this.state.value?.name),
  );
  readonly aspect = computed(() => this.frame.value && this.frame.value.width / this.frame.value.height);
  readonly duration = computed(() => this.state.value?.duration ?? 10);
  readonly isRecording = computed(() => this.state.value?.recording ?? false);
  /** Whether the run on screen differs from a run of the scene as it stands. */
  readonly hasHistory = computed(() => {
    const { edits = 0, commands = 0, pointer = 0 } = this.state.value?.history ?? {};
    return edits + commands + pointer > 0;
  });
  /** Whether the run has work that the scene lacks: something added, removed or launched by hand, or a take. */
  readonly hasHandwork = computed(() => this.draft.contents.value.hasHandwork ?? false);
  readonly isUnsaved = computed(
    () => this.hasHandwork.value || !equal(this.scene.value, this.workspace.value.baseline),
  );
  /** What Undo would take back, if anything. */
  readonly undoStep = computed(() =>
    this.unconfirmed.value.some(({ body }) => body.type === "patch") ? "edit" : this.state.value?.history.undo,
  );
  readonly paused = computed(() => {
    const last = this.unconfirmed.value
      .flatMap(({ body }) => (body.type === "command" ? [body.command] : []))
      .findLast(({ type }) => type === "play" || type === "pause" || type === "step");
    return last ? last.type !== "play" : (this.state.value?.paused ?? false);
  });
  /** Where a seek is heading, until a frame shows it. */
  private readonly seekTarget = signal<number | undefined>(undefined);
  readonly time = computed(() => this.seekTarget.value ?? this.frame.value?.time ?? this.state.value?.time ?? 0);

  private readonly draft: SessionDraft;
  private readonly outbox: Outbox;
  /** Changes wait for a new connection's first state, which says what the server has of them. */
  private isInStep = false;
  private timing: { seq: number; sentAt: number }[] = [];
  private watched: number[] = [];
  private pointerKey = noPointer;
  private undoOffer?: Notice & { step: Step };
  private flushTimer?: number;
  private readonly lifetime = new AbortController();

  constructor(id: string) {
    beginEditing();
    this.draft = new SessionDraft(id, () => this.outbox.work);
    this.outbox = new Outbox(this.draft.takeChanges(true));
    this.stream = new Stream({
      resolveSession: () => this.resolveSession(),
      opened: () => this.opened(),
      message: (message) => this.receive(message),
      drawn: (header) => this.drawn(header),
    });
    this.noteChanges();

    const options = { signal: this.lifetime.signal };
    const whileOpen = (task: Parameters<typeof effect>[0]) => options.signal.addEventListener("abort", effect(task));
    const oldestUnconfirmed = computed(() => this.unconfirmed.value[0]);
    whileOpen(() => (oldestUnconfirmed.value ? startWaiting() : undefined));
    // The server keeps a session with unsaved work, and so its history and its Undo, however long the user is away.
    whileOpen(() => {
      const [keep, { state }] = [this.isUnsaved.value, this.stream.connection.value];
      const isOursToSay = permissions.peek().save && (keep || this.workspace.peek().owned);
      if (state === "open" && isOursToSay && !isEmpty(this.confirmed.peek())) void this.settings.change({ keep });
    });
    addEventListener("pagehide", () => this.closeDraft(), options);
    // A page that comes back from the browser's cache has left its changes to other tabs.
    addEventListener("pageshow", ({ persisted }) => persisted && location.reload(), options);
  }

  get id(): string {
    return this.draft.ids[0];
  }

  get workspace(): ReadonlySignal<Workspace> {
    return this.draft.workspace;
  }

  /** Whether the timeline is playing a recorded performance just now. */
  get isReplaying(): boolean {
    return !this.isRecording.value && isPerformedAt(this.timeline, this.time.value);
  }

  get timeline(): Entry[] {
    return (this.get(["timeline"]) ?? []) as Entry[];
  }

  answersTo(id: string): boolean {
    return this.draft.ids.includes(id);
  }

  get(path: Path): Json | undefined {
    return getAt(this.scene.value, path);
  }

  /** Undefined removes the key, which then takes its default. A refusal stands at `field`. */
  set(path: Path, value: Json | undefined, field: Path = path): void {
    const [key, before] = [toPointer(field), this.scene.value];
    const after = editedScene(this, path, value, field);
    const patch = diff(before, after);
    if (isEmpty(patch)) return;
    const slow = parameterAt(this.schema.value, path)?.["x-applies"] === "restart";
    this.submit({ key, slow, inverse: diff(after, before), body: { type: "patch", patch, gesture: gestureFor(key) } });
  }

  /** Takes back the last thing that anyone did to the session, or does it again. */
  undoOrRedo(type: "undo" | "redo"): void {
    endGesture();
    this.submit({ key: `${type} ${performance.now()}`, body: { type } });
  }

  /** Tells of a step, with a button to undo it that goes as soon as another step is the last. */
  offerUndo(step: Step, text: string): void {
    this.withdrawUndoOffer();
    this.undoOffer = { step, text, action: { label: "Undo", run: () => this.undoOrRedo("undo") } };
    notify(this.undoOffer);
  }

  /** Waits until the server has taken or refused every change so far, so that a request over HTTP comes after them. */
  settled(): Promise<void> {
    let stopWatching = () => {};
    return new Promise<void>((resolve, reject) => {
      stopWatching = effect(() => {
        if (this.unconfirmed.value.length === 0) resolve();
        else if (this.stream.connection.value.state === "lost") reject(new Error("The server cannot be reached."));
      });
    }).finally(() => stopWatching());
  }

  /** Waits for a state that shows what was just done over HTTP. The answer to an empty patch is one. */
  catchUp(): Promise<void> {
    this.submit({ key: "catch up", body: { type: "patch", patch: {} } });
    return this.settled();
  }

  command(command: Command): void {
    const { type } = command;
    if (type === "seek" || type === "reset") this.seekTarget.value = type === "seek" ? command.time : 0;
    endGesture();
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
    this.draft.workspace.value = { ...this.workspace.value, ...change };
    this.draft.writeSoon();
  }

  /** Sizes the session's frames for this window, unless others are watching and it is theirs. */
  fit(size: Size): void {
    this.stream.limitSize(size);
    const isOurs = this.workspace.peek().owned || (this.state.peek()?.viewers ?? 2) <= 1;
    if (permissions.peek().steer && isOurs) void this.settings.change(size);
  }

  /** Leaves. A session that was only this user's, and has nothing unsaved, is ended to free its memory. */
  close(): void {
    this.closeDraft();
    this.lifetime.abort();
    clearTimeout(this.flushTimer);
    this.withdrawUndoOffer();
    this.stream.close();
    const { owned, shared } = this.workspace.value;
    const isAlone = owned && !shared && (this.state.value?.viewers ?? 0) <= 1;
    if (isAlone && permissions.peek().save && !this.isUnsaved.value) void endSession(this.id);
  }

  private withdrawUndoOffer(): void {
    if (this.undoOffer) dismiss(this.undoOffer);
  }

  private submit(change: Change): void {
    if (!/^(play|pause|step|seek)/.test(change.key)) this.withdrawUndoOffer();
    this.outbox.add(change);
    this.flush();
    this.noteChanges();
  }

  private noteChanges(): void {
    this.unconfirmed.value = this.outbox.unconfirmed;
    this.stream.hasChanges = this.unconfirmed.value.length > 0;
    this.draft.writeSoon();
  }

  private flush(): void {
    if (!this.isInStep || this.stream.connection.peek().state !== "open") return;
    for (const { body, seq, sentAt } of this.outbox.take(performance.now())) {
      if (body.type === "patch" && JSON.stringify(body).length > maxMessageLength) void this.upload(seq, body);
      else this.stream.send({ ...body, seq });
      this.timing.push({ seq, sentAt });
    }
    clearTimeout(this.flushTimer);
    if (this.outbox.isWaiting) this.flushTimer = setTimeout(() => this.flush(), maxWaitMs / 5);
  }

  /** Sends a patch over HTTP. An empty one then takes its number on the stream, so that a state confirms it. */
  private async upload(seq: number, { patch, gesture = "" }: { patch: JsonObject; gesture?: string }): Promise<void> {
    const connection = this.stream.connection.peek();
    const failure = await request("PATCH", route`sessions/${this.id}/scene?gesture=${gesture}`, patch).then(
      () => undefined,
      (error: ApiError) => error,
    );
    if (connection !== this.stream.connection.peek()) return;
    if (failure?.status === 0) return this.stream.reconnectLater(failure.message);
    if (failure) this.receive({ type: "error", seq, problem: failure.problem as Problem });
    this.stream.send({ type: "patch", seq, patch: {} });
  }

  /** The time comes from the screen, since a seek's picture can arrive before the state that confirms it. */
  private closeDraft(): void {
    const { contents } = this.draft;
    if (contents.value.pausedAt !== undefined) contents.value = { ...contents.value, pausedAt: this.time.value };
    this.draft.close(this.frame.value && this.stream.canvas);
  }

  private async resolveSession(): Promise<string | undefined> {
    this.ended.value = !(await this.draft.resolve());
    if (this.ended.value || this.lifetime.signal.aborted) return undefined;
    redirect("session", this.id);
    return this.id;
  }

  private opened(): void {
    this.isInStep = false;
    this.holds.reported.value = [];
    this.timing = [{ seq: 0, sentAt: performance.now() }]; // Until there is a change to time, the first frame stands in.
    if (this.watched.length > 0) this.watch(this.watched);
  }

  private receive(message: ServerMessage): void {
    if (message.type === "stats") this.stats.value = message;
    if (message.type === "history" && this.state.value)
      this.applyState({ ...this.state.value, history: message.history }, 0);
    if (message.type === "held") this.holds.reported.value = message.held;
    if (message.type === "event") this.logEvent(message);
    if (message.type !== "state" && message.type !== "error") return;
    batch(() => {
      if (message.type === "state") this.applyState(message.session, message.applied);
      else this.applyError(message.seq, message.problem);
      this.flush();
      this.noteChanges();
    });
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
    const { scene, history, paused, time, recording } = session;
    const before = this.state.value?.history ?? history;
    if (isEmpty(this.confirmed.value)) {
      const isOwn = permissions.peek().save && session.owner === caller.peek()?.owner;
      this.updateWorkspace({ baseline: scene, title: isOwn ? undefined : `Session of ${session.owner}` });
    }
    if (this.isInStep) this.outbox.confirm(applied);
    else this.resume(scene, history.commands - before.commands);
    if (history.undo !== this.undoOffer?.step && this.outbox.unconfirmed.length === 0) this.withdrawUndoOffer();
    const isCleared = before.commands > 0 && history.commands === 0 && !history.redo && permissions.peek().steer;
    if (isCleared && (history.undo === "seek" || history.undo === "reset" || history.undo === "edit"))
      this.offerUndo(history.undo, "The run has started afresh, without what was done by hand.");
    this.state.value = session;
    this.draft.contents.value = {
      scene,
      pausedAt: paused ? time : undefined,
      hasHandwork: recording || history.commands > 0,
    };
    this.stream.isPlaying = !paused;
  }

  private resume(scene: JsonObject, arrivedCommands: number): void {
    this.isInStep = true;
    for (const change of this.draft.takeChanges()) this.outbox.add(change);
    if (this.outbox.restart(scene, arrivedCommands))
      this.offerUndo("edit", "What you changed while offline has replaced a change that was made elsewhere.");
    if (this.outbox.unconfirmed.length === 0) this.seekTarget.value = undefined;
  }

  private applyError(seq: number | null, problem: Problem): void {
    const key = seq === null ? undefined : this.outbox.refuse(seq)?.key;
    this.timing = this.timing.filter((sent) => sent.seq !== seq);
    this.camera.settle();
    if (key === "seek") this.seekTarget.value = undefined;
    // A held key asks for more steps than there are.
    if (problem.status === 409 && /^(undo|redo) /.test(key ?? "")) return;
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
}
