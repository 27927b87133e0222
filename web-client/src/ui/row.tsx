// A labelled line of a form: its controls, its help, its error, and a way back to its default.
import { signal } from "@preact/signals";
import { type ComponentChildren, createContext } from "preact";
import { useContext, useEffect, useId, useState } from "preact/hooks";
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
  label: string;
  unit?: string;
  describedBy?: string;
  error?: string;
  /** Shows a fault that a control finds itself, such as text that is no number. */
  complain(error: string): void;
  clearError(): void;
}

const RowContext = createContext<RowState>({ label: "", complain() {}, clearError() {} });
export const useRow = () => useContext(RowContext);

export interface RowProps extends Help {
  unit?: string;
  error?: string;
  onClearError?(): void;
  /** Restores the default. Pass it only while the value differs from that. */
  onReset?(): void;
  /** The row's value. A complaint is dropped when it changes. */
  value?: unknown;
  /** Puts the controls under the label, at full width. */
  wide?: boolean;
  children: ComponentChildren;
}

export function Row({
  label,
  help,
  facts,
  unit,
  error: refusal,
  onClearError,
  onReset,
  value,
  wide,
  children,
}: RowProps) {
  const id = useId();
  const [complaint, complain] = useState<string>();
  useEffect(() => complain(undefined), [JSON.stringify(value)]);
  const error = complaint ?? refusal;
  const clearError = () => {
    complain(undefined);
    onClearError?.();
  };
  const explain = () => {
    activeHelp.value = { label, help, facts };
  };
  const describedBy = error ? `${id}-error ${id}-help` : `${id}-help`;
  return (
    <div class={`row ${wide ? "wide" : ""}`} onPointerEnter={explain} onFocusIn={explain}>
      <span class="caption">
        <label for={id}>{label}</label> {unit && <span class="unit">({unit})</span>}
        {onReset && <Button class="reset" icon="reset" label={`Reset ${label}`} onClick={onReset} />}
      </span>
      <div class="controls">
        <RowContext.Provider value={{ id, label, unit, describedBy, error, complain, clearError }}>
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
