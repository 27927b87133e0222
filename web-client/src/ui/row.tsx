// A labelled line of a form: its controls, its help, its error, and a way back to its default.
import { signal } from "@preact/signals";
import { type ComponentChildren, createContext } from "preact";
import { useContext, useEffect, useId } from "preact/hooks";
import { reasonsFor, refuse } from "../state/refusals";
import { Button } from "./button";

interface Help {
  label: string;
  help?: string;
  /** Bounds, default and the like. */
  facts?: string;
}

/** The help of the row that is under the pointer or has the focus. */
const activeHelp = signal<Help | undefined>(undefined);

interface RowState {
  id?: string;
  field: string;
  isLocked?: boolean;
  label: string;
  unit?: string;
  describedBy?: string;
  error?: string;
  /** Shows a fault that a control finds itself, such as text that is no number. */
  complain(error: string): void;
}

const RowContext = createContext<RowState>({ field: "", label: "", complain() {} });
export const useRow = () => useContext(RowContext);

export interface RowProps extends Help {
  unit?: string;
  /** The JSON pointer of the scene's key. A row that edits none is known by its label. */
  field?: string;
  /** Shows that the value cannot be changed just now. */
  isLocked?: boolean;
  error?: string;
  /** Restores the default. Pass it only while the value differs from that. */
  onReset?(): void;
  /** Puts the controls under the label, at full width. */
  wide?: boolean;
  children: ComponentChildren;
}

export function Row({
  label,
  help,
  facts,
  unit,
  field = label,
  isLocked,
  onReset,
  wide,
  children,
  ...props
}: RowProps) {
  const id = useId();
  const error = reasonsFor(field) ?? props.error;
  const complain = (detail: string) => refuse(field, { detail }, `${label}: ${detail}`);
  const explain = () => {
    activeHelp.value = { label, help, facts };
  };
  const describedBy = error ? `${id}-error ${id}-help` : `${id}-help`;
  return (
    <div class={`row ${wide ? "wide" : ""} ${isLocked ? "locked" : ""}`} onPointerEnter={explain} onFocusIn={explain}>
      <span class="caption">
        <label for={id}>{label}</label> {unit && <span class="unit">({unit})</span>}
        {onReset && <Button class="reset" icon="reset" label={`Reset ${label}`} onClick={onReset} />}
      </span>
      <div class="controls">
        <RowContext.Provider value={{ id, field, isLocked, label, unit, describedBy, error, complain }}>
          {children}
        </RowContext.Provider>
      </div>
      <span id={`${id}-help`} hidden>
        {help} {unit && `In ${unit}.`} {facts}
      </span>
      <ErrorText id={`${id}-error`} error={error} />
    </div>
  );
}

export function ErrorText({ id, error }: { id?: string; error?: string }) {
  if (!error) return null;
  return (
    <p id={id} class="error" role="alert">
      {error}
    </p>
  );
}

export function HelpBar() {
  const shown = activeHelp.value;
  useEffect(
    () => () => {
      activeHelp.value = undefined;
    },
    [],
  );
  // Screen readers have each control's help as its description.
  return (
    <div class="help-bar" aria-hidden="true">
      <p>
        {shown && <strong>{shown.label}. </strong>}
        {shown ? shown.help : "Point at or tap a setting to learn what it does."}
      </p>
      <p class="facts">{shown?.facts}</p>
    </div>
  );
}
