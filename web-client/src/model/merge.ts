// Merges an edit that was made offline with what others did meanwhile. A merge patch replaces a list whole, so sent as
// it is, an edit of one emitter would take back another tab's edit of the next.
import { applyPatch, diff, equal, isObject, type Json, type JsonObject } from "./json";
import { listMoves } from "./moves";

type Value = Json | undefined;

/** Whether a list has kept all its items in their places, though they may be edited and others may follow. */
function keepsPlaces(before: Json[], after: Json[]): boolean {
  return after.length >= before.length && !listMoves(before, after).some(({ path }) => path.length === 0);
}

/** Whether `whole` is `part`, perhaps with the defaults that the server fills in. */
function completes(whole: Json, part: Json): boolean {
  return equal(whole, isObject(whole) && isObject(part) ? applyPatch(whole, part) : part);
}

/**
 * Gives the patch that does to `scene` what `patch` did to an older one, which `inverse` would bring back. Where both
 * changed the same value, the patch wins and `conflicts` is true.
 */
export function rebase(scene: JsonObject, patch: JsonObject, inverse: JsonObject) {
  let conflicts = false;
  const merge = (base: Value, mine: Value, theirs: Value): Value => {
    if (equal(mine, base) || equal(mine, theirs)) return theirs;
    if (equal(theirs, base)) return mine;
    if (isObject(base) && isObject(mine) && isObject(theirs)) {
      const keys = Object.keys({ ...theirs, ...mine });
      return Object.fromEntries(keys.map((key) => [key, merge(base[key], mine[key], theirs[key])]));
    }
    const areLists = Array.isArray(base) && Array.isArray(mine) && Array.isArray(theirs);
    if (areLists && keepsPlaces(base, mine) && keepsPlaces(base, theirs)) {
      const [myNew, theirNew] = [mine.slice(base.length), theirs.slice(base.length)];
      // An item of mine may have arrived just before the connection was lost.
      return [
        ...base.map((item, i) => merge(item, mine[i], theirs[i]) as Json),
        ...myNew.map((own) => theirNew.find((item) => completes(item, own)) ?? own),
        ...theirNew.filter((item) => !myNew.some((own) => completes(item, own))),
      ];
    }
    conflicts = true;
    return mine;
  };
  const merged = merge(applyPatch(scene, inverse), applyPatch(scene, patch), scene) as JsonObject;
  return { patch: diff(scene, merged), inverse: diff(merged, scene), conflicts };
}
