// Renaming and removing a mechanics scene's parameters, together with all that names them.
import { isObject, type Json, type JsonObject } from "./json";
import type { SliderRange } from "./numbers";

/** Numbers are matched too, so that the e of 2e3 is not taken for a name. */
const numberOrName = /(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|[\p{L}_][\p{L}\d_]*/giu;

/** The keys of a particle, and of its events and their actions, below which all text is formulas. */
const formulaKeys = ["forces", "path", "when", "values"];

function mapEntries(object: JsonObject, change: (key: string, value: Json) => [string, Json] | undefined): JsonObject {
  return Object.fromEntries(
    Object.entries(object).flatMap(([key, value]) => {
      const entry = value === undefined ? undefined : change(key, value);
      return entry ? [entry] : [];
    }),
  );
}

function inFormulas(value: Json, rewrite: (formula: string) => string, isFormula = false): Json {
  if (typeof value === "string") return isFormula ? rewrite(value) : value;
  if (Array.isArray(value)) return value.map((item) => inFormulas(item, rewrite, isFormula));
  if (!isObject(value)) return value;
  return mapEntries(value, (key, member) => [key, inFormulas(member, rewrite, isFormula || formulaKeys.includes(key))]);
}

/** Gives a parameter a new name or, without one, removes it. `text` takes its place in formulas. */
function replaced(scene: JsonObject, name: string, next: string | undefined, text: string): JsonObject {
  const path = `parameters.${name}`;
  const renamed = (old: string, key: string) => (key !== old ? key : next && old.slice(0, -name.length) + next);
  const withKey = (object: Json | undefined, old: string) =>
    mapEntries(isObject(object) ? object : {}, (key, value) => {
      const kept = renamed(old, key);
      return kept ? [kept, value] : undefined;
    });
  // A scene, or the edit in one step of a performance, whose keys are dotted paths.
  const inEdit = (edit: JsonObject) =>
    mapEntries(withKey(edit, path), (key, value) => {
      if (key === "parameters" || key === "sliders") return [key, withKey(value, name)];
      if (!/^particles(\.|$)/.test(key)) return [key, value];
      const rewrite = (formula: string) => formula.replace(numberOrName, (word) => (word === name ? text : word));
      const isFormula = key.split(".").some((part) => formulaKeys.includes(part));
      return [key, inFormulas(value, rewrite, isFormula)];
    });
  const timeline = ((scene.timeline ?? []) as JsonObject[]).flatMap((entry): JsonObject[] => {
    if (entry.path === path) return next ? [{ ...entry, path: `parameters.${next}` }] : [];
    const steps = (entry.steps as [number, JsonObject][] | undefined)?.map(([tick, step]) => [
      tick,
      isObject(step.set) ? { ...step, set: inEdit(step.set) } : step,
    ]);
    return [steps ? { ...entry, steps } : entry];
  });
  return { ...inEdit(scene), timeline };
}

export const withParameterRenamed = (scene: JsonObject, name: string, next: string) =>
  replaced(scene, name, next, next);

/** Formulas get its value in its place, so the motion stays as it is. */
export function withoutParameter(scene: JsonObject, name: string): JsonObject {
  return replaced(scene, name, undefined, `(${(scene.parameters as JsonObject)[name]})`);
}

/** The range of a slider that the scene gives none: from 0, or as far below, to a round number well past the value. */
export function defaultRange(value: number): SliderRange {
  const decade = 10 ** Math.floor(Math.log10(Math.abs(value) || 1));
  const max = Number((decade * (Math.abs(value) <= 5 * decade ? 10 : 20)).toPrecision(1));
  return { min: value < 0 ? -max : 0, max, scale: "linear" };
}
