// Key paths and the server's faults, in the words on screen: gradient.stops.2.color is "Gradient › Stop 3 › Colour".
import { fromPointer, getAt, type Json, type Path, startsWith } from "./json";
import { humanize, type Parameter, parameterAt } from "./schema";

export interface Fault {
  pointer: string;
  detail: string;
  /** The place of the fault in a formula, counted from 1. */
  column?: number;
}

/** The labels that lead to a key. Items count from 1, or go by their names. Keys that `table` lacks become plain words. */
function labelsOf(table: Parameter, scene: Json | undefined, path: Path): string[] {
  const labels: string[] = [];
  for (const [depth, key] of path.entries()) {
    const [parent, own] = [depth, depth + 1].map((length) => parameterAt(table, path.slice(0, length)));
    const index = /^\d+$/.test(String(key)) ? Number(key) : undefined;
    if (index === undefined) {
      // The keys of a map, and misspelt keys, are the user's own words.
      const isUsers = parent?.properties ? !own : Boolean(parent?.additionalProperties);
      labels.push(isUsers ? String(key) : own?.title || humanize(String(key)));
    } else if (parent?.["x-type"] === "vector" || own?.["x-type"] === "formula") {
      labels.push(`${labels.pop()} ${"xyzw"[index]}`);
    } else if (parent && !["object", "vector", "list"].includes(own?.["x-type"] ?? "")) {
      break; // One control edits all of a range, or of a list of plain values.
    } else {
      const noun = own?.title || "Item";
      // "Stop 3" says enough without "Stops", but "Entry 3" needs its "Timeline".
      if (labels.at(-1)?.startsWith(noun.slice(0, 3))) labels.pop();
      labels.push(String(getAt(scene, [...path.slice(0, depth + 1), "name"]) || `${noun} ${index + 1}`));
    }
  }
  return labels;
}

export function describePath(table: Parameter, scene: Json | undefined, path: Path): string {
  return labelsOf(table, scene, path).join(" › ");
}

/** Quoted text is the user's own, and stays. Anything else with a dot or an underscore in it may be a key. */
const keyOrQuote = /"[^"]*"|\b[a-z]\w*(?:\.\w+)+|\b[a-z]+(?:_[a-z]+)+\b/g;

/** A fault as a line to read. If it is to stand beside the control of `field`, it leaves that control's label out. */
export function describeFault(table: Parameter, scene: Json | undefined, fault: Fault, field: Path = []): string {
  const path = fromPointer(fault.pointer);
  const detail = fault.detail.replace(keyOrQuote, (word) => {
    const named = word.split(".");
    if (parameterAt(table, named)) return describePath(table, scene, named);
    return parameterAt(table, path.slice(0, -1))?.properties?.[word]?.title ?? word;
  });
  const known = startsWith(path, field) ? labelsOf(table, scene, field) : [];
  const labels = labelsOf(table, scene, path).filter((label, i) => label !== known[i]);
  return labels.length > 0 ? `${labels.join(" › ")}: ${detail}` : detail;
}

/** Describes a fault in a scene of unknown kind, by the table that knows most of its path. */
export function describeFaultAmong(tables: Parameter[], fault: Fault): string {
  const pointer = fault.pointer.replace(/^\/scene(?=\/)/, "");
  const path = fromPointer(pointer);
  const knownDepth = (table: Parameter) => path.filter((_, i) => parameterAt(table, path.slice(0, i + 1))).length;
  const table = tables.reduce((best, next) => (knownDepth(next) > knownDepth(best) ? next : best), {});
  return describeFault(table, undefined, { ...fault, pointer });
}
