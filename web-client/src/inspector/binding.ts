import { equal, type Json, type Path, toPointer } from "../model/json";
import { describeLimits, humanize, type Parameter, parameterAt } from "../model/schema";
import { reasonsFor } from "../state/refusals";
import { useSession } from "../studio/context";

export interface FieldProps {
  path: Path;
  parameter: Parameter;
  /** Marks a key that cannot be left unset here, although the schema does not say so. */
  required?: boolean;
}

/**
 * A key of the scene, for the control that edits it: its value, its setter, and the props of its Row. While the
 * timeline holds the key, the value is the one in force, and the row is locked.
 */
export function useField<T extends Json | undefined>({ path, parameter, required }: FieldProps) {
  const session = useSession();
  /** Gives the present value, to a handler that outlives its render, such as a drag's. */
  const read = () => (session.holds.editable(path) ?? parameter.default) as T;
  const value = read();
  const set = (next: Json | undefined) => session.set(path, next);
  const parent = parameterAt(session.schema.value, path.slice(0, -1));
  const isOptional = !required && parent?.properties !== undefined && !parent.required?.includes(String(path.at(-1)));
  const isLocked = session.holds.holderOf(path) !== undefined;
  const canReset = !isLocked && (isOptional || parameter.default !== undefined) && !equal(value, parameter.default);
  const row = {
    field: toPointer(path),
    label: parameter.title || humanize(String(path.at(-1))),
    help: parameter.description,
    facts: describeLimits(parameter),
    isLocked,
    error: reasonsFor(toPointer(path)),
    onReset: canReset ? () => set(parameter.default) : undefined,
  };
  const placeholder = isOptional && parameter.default === undefined ? "auto" : undefined;
  return { value, read, set, row, isOptional, placeholder };
}

/** A dotted path with * for each index, by which a kind lists its editors. */
export const patternOf = (path: Path) => path.map((key) => (typeof key === "number" ? "*" : key)).join(".");
