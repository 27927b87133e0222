// Where the items of a scene's lists went in an edit, so that whatever names an item by its index can follow it.
import { getAt, isObject, type Json, type Path, startsWith } from "./json";

export interface ListMove {
  /** The list's path before the edit. */
  path: Path;
  /** Each old item's new index, or undefined if it was removed. */
  indices: (number | undefined)[];
}

/** Items that are unchanged are found wherever they are. Those that remain are taken to be edited, and pair up in order. */
function matchItems(before: Json[], after: Json[]): (number | undefined)[] {
  const indices: (number | undefined)[] = before.map(() => undefined);
  const unmatched = new Set(after.keys());
  const keys: ((item: Json | undefined) => unknown)[] = [(item) => item, (item) => JSON.stringify(item), () => 0];
  for (const keyOf of keys) {
    const candidates = new Map<unknown, number[]>();
    for (const index of [...unmatched].reverse()) {
      const key = keyOf(after[index]);
      if (!candidates.get(key)?.push(index)) candidates.set(key, [index]);
    }
    for (const [old, item] of before.entries()) {
      indices[old] ??= candidates.get(keyOf(item))?.pop();
      unmatched.delete(indices[old] ?? -1);
    }
  }
  return indices;
}

/** The lists in which some item has another index after an edit, or is gone. */
export function listMoves(before: Json | undefined, after: Json | undefined, path: Path = []): ListMove[] {
  if (before === after) return [];
  if (isObject(before))
    return Object.keys(before).flatMap((key) => listMoves(before[key], getAt(after, [key]), [...path, key]));
  // The numbers of a vector keep their places.
  if (!Array.isArray(before) || typeof before[0] !== "object") return [];
  const indices = matchItems(before, Array.isArray(after) ? after : []);
  const inner = indices.flatMap((index, old) =>
    index === undefined ? [] : listMoves(before[old], getAt(after, [index]), [...path, old]),
  );
  return indices.every((index, old) => index === old) ? inner : [{ path, indices }, ...inner];
}

/**
 * Repeats an edit of a list in `copy`, another version of that list. An item that differs there, but for its id, is
 * left as it is.
 */
export function repeatEdit(before: Json[], after: Json[], copy: Json[]): Json[] {
  const indices = matchItems(before, after);
  const withId = (item: Json | undefined, id?: Json) => (isObject(item) ? { ...item, id } : item) as Json;
  const oldIndices = new Map(before.map((item, index) => [JSON.stringify(withId(item)), index]));
  const edited = copy.flatMap((item) => {
    const old = oldIndices.get(JSON.stringify(withId(item)));
    if (old === undefined) return [item];
    const index = indices[old];
    return index === undefined ? [] : [withId(after[index], getAt(item, ["id"]))];
  });
  const kept = new Set(indices);
  return [...edited, ...after.filter((_, index) => !kept.has(index))];
}

/** The path after those moves, or undefined if it lay in an item that was removed. */
export function movedPath(moves: ListMove[], path: Path): Path | undefined {
  const moved = [...path];
  for (const { path: list, indices } of moves) {
    const old = Number(path[list.length]);
    if (!startsWith(path, list) || !(old in indices)) continue;
    const index = indices[old];
    if (index === undefined) return undefined;
    moved[list.length] = index;
  }
  return moved;
}
