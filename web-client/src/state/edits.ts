// What goes with an edit of the scene: the check that it can take effect, and the renumbering of what names a moved item.
import type { ReadonlySignal } from "@preact/signals";
import { fromPointer, getAt, type Json, type JsonObject, type Path, setAt, toPointer } from "../model/json";
import { describeFault, describePath } from "../model/labels";
import { type ListMove, listMoves, movedPath, repeatEdit } from "../model/moves";
import { type Parameter, parameterAt } from "../model/schema";
import { type Entry, renumbered, withRecorded } from "../model/timeline";
import { describeProblem } from "../net/api";
import type { Problem } from "../net/types";
import type { Holds } from "./holds";
import { notify } from "./notices";
import { noteEdit, refusals, refuse } from "./refusals";
import { moveSelection, selection } from "./selection";

interface Edited {
  scene: ReadonlySignal<JsonObject>;
  schema: ReadonlySignal<Parameter>;
  isRecording: ReadonlySignal<boolean>;
  holds: Holds;
}

/** Forgets the selection and the refusals of the last scene. */
export function beginEditing(): void {
  selection.value = {};
  refusals.value = [];
}

/** The scene with `value` at `path`. It is the scene as it was if the edit is refused, and then `field` shows why. */
export function editedScene(session: Edited, path: Path, value: Json | undefined, field: Path): JsonObject {
  const [before, table] = [session.scene.value, session.schema.value];
  noteEdit(toPointer(field));
  // Another viewer may have removed the item while its text was being typed.
  if (path.slice(0, -1).some((key, i) => typeof key === "number" && !getAt(before, path.slice(0, i + 1))))
    return before;
  const holder = session.holds.holderOf(field) ?? session.holds.holderOf(path);
  if (holder !== undefined) {
    const advice = `Go back to the start to change it, or turn off entry ${holder + 1} in the Timeline tab.`;
    refuse(
      toPointer(field),
      { detail: `The timeline holds this here. ${advice}` },
      `The timeline holds ${describePath(table, before, field)} here. ${advice}`,
    );
    return before;
  }

  const after = setAt(before, path, value);
  const moves = listMoves(before, after);
  let timeline = (after.timeline ?? []) as Entry[];
  if (moves.length > 0) timeline = follow(moves, timeline);
  // A performance that added or removed an item sets the whole list, which would undo this edit when it gets there.
  for (const key of session.isRecording.value ? [] : session.holds.takeovers.value.keys()) {
    const [old, edited] = [before, after].map((scene) => getAt(scene, key.split(".")));
    if (
      old !== edited &&
      Array.isArray(old) &&
      Array.isArray(edited) &&
      parameterAt(table, key.split("."))?.items?.properties
    )
      timeline = withRecorded(timeline, key, (copy) => repeatEdit(old, edited, copy as Json[]));
  }
  return timeline === after.timeline ? after : { ...after, timeline: timeline as Json };
}

/** Makes the selection and the refusals follow the items that moved, and returns entries that follow them too. */
function follow(moves: ListMove[], entries: Entry[]): Entry[] {
  moveSelection(moves);
  refusals.value = refusals.value.flatMap((refusal) => {
    if (!refusal.field.startsWith("/")) return [refusal];
    const moved = movedPath(moves, fromPointer(refusal.field));
    return moved ? [{ ...refusal, field: toPointer(moved) }] : [];
  });
  const timeline = renumbered(entries, moves);
  const animations = (list: Entry[]) => list.filter(({ type }) => type === "animate").length;
  if (animations(timeline) < animations(entries))
    notify({ text: "What you removed was animated. Its animation is gone too." });
  return timeline;
}

/** Shows why the server refused a change. `key` is the pointer of the edited field, if it was an edit. */
export function showRefusal(session: Edited, key: string | undefined, problem: Problem): void {
  const { errors = [] } = problem;
  const describe = (field?: Path) =>
    errors.map((fault) => describeFault(session.schema.value, session.scene.value, fault, field)).join("\n") ||
    describeProblem(problem);
  if (key?.startsWith("/")) {
    const column = errors.find(({ pointer }) => pointer === key)?.column;
    refuse(key, { detail: describe(fromPointer(key)), column }, describe());
  } else {
    // The keys of a command, such as `screen`, are nowhere on screen.
    const details = errors.map((fault) => ({
      ...fault,
      pointer: fault.pointer.replace(/^\/(screen|body|id|position)\b.*/, ""),
    }));
    notify({ text: describeProblem({ ...problem, errors: details }), isError: true });
  }
}
