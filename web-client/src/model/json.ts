// Immutable edits of JSON documents, and the merge patches (RFC 7396) that carry them.

export type Json = null | boolean | number | string | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json | undefined;
}
export type Path = readonly (string | number)[];

export function isObject(value: Json | undefined): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function isEmpty(object: JsonObject): boolean {
  return Object.keys(object).length === 0;
}

export function equal(a: Json | undefined, b: Json | undefined): boolean {
  if (a === b) return true;
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((item, i) => equal(item, b[i]));
  return isObject(a) && isObject(b) && Object.keys({ ...a, ...b }).every((key) => equal(a[key], b[key]));
}

export function toPointer(path: Path): string {
  return path.map((key) => `/${String(key).replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");
}

export function fromPointer(pointer: string): string[] {
  return pointer
    .split("/")
    .slice(1)
    .map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
}

/** Whether `path` is `prefix`, or lies inside it. An index may be a number in one and text in the other. */
export function startsWith(path: Path, prefix: Path): boolean {
  return prefix.length <= path.length && prefix.every((key, i) => String(key) === String(path[i]));
}

export function getAt(root: Json | undefined, path: Path): Json | undefined {
  let node = root;
  for (const key of path) node = Array.isArray(node) ? node[Number(key)] : isObject(node) ? node[key] : undefined;
  return node;
}

/** A copy with `value` at `path`. An undefined value removes the key, or the list's item. */
export function setAt(root: JsonObject, path: Path, value: Json | undefined): JsonObject {
  const put = (node: Json | undefined, [key, ...rest]: Path): Json | undefined => {
    if (key === undefined) return value;
    const child = put(getAt(node, [key]), rest);
    if (Array.isArray(node)) return splice(node, Number(key), 1, ...(child === undefined ? [] : [child]));
    const copy = { ...(isObject(node) ? node : {}), [key]: child };
    if (child === undefined) delete copy[key];
    return copy;
  };
  return put(root, path) as JsonObject;
}

export function splice<T>(list: readonly T[], start: number, count: number, ...items: T[]): T[] {
  return [...list.slice(0, start), ...items, ...list.slice(start + count)];
}

export function applyPatch(target: JsonObject, patch: JsonObject): JsonObject {
  const result = { ...target };
  for (const [key, change] of Object.entries(patch)) {
    const old = result[key];
    if (change === null) delete result[key];
    else result[key] = isObject(change) ? applyPatch(isObject(old) ? old : {}, change) : change;
  }
  return result;
}

/** The smallest patch that turns `from` into `to`. */
export function diff(from: JsonObject, to: JsonObject): JsonObject {
  const patch: JsonObject = {};
  for (const key of Object.keys({ ...from, ...to })) {
    const [before, after] = [from[key], to[key]];
    if (!equal(before, after)) patch[key] = isObject(before) && isObject(after) ? diff(before, after) : (after ?? null);
  }
  return patch;
}

/** One patch that does `first` and then `second`. Unlike applyPatch, it keeps the nulls. */
export function composePatches(first: JsonObject, second: JsonObject): JsonObject {
  const result = { ...first };
  for (const [key, change] of Object.entries(second)) {
    const old = result[key];
    result[key] = isObject(old) && isObject(change) ? composePatches(old, change) : change;
  }
  return result;
}
