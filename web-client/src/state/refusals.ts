// Edits that were refused, each with its reason and the text that was typed. They are kept here, and not in their
// controls, so that they outlast other edits, folded sections and changes of tab.
import { signal } from "@preact/signals";
import { notify } from "./notices";

/** Text that was typed into one box of a field. A field is named by its JSON pointer, or else by its label. */
export interface Typed {
  field: string;
  box: string;
  text: string;
}

export interface Refusal extends Partial<Typed> {
  field: string;
  detail: string;
  column?: number;
  /** What the box would show without the refused text. Once that changes, the refusal is out of date. */
  over?: string;
}

export const refusals = signal<Refusal[]>([]);

let beingApplied: Typed | undefined;
/** The text behind the last edit of each field, for when the server's refusal arrives. */
const lastTyped = new Map<string, Typed | undefined>();

export function dropRefusals(test: (refusal: Refusal) => boolean): void {
  if (refusals.peek().some(test)) refusals.value = refusals.peek().filter((refusal) => !test(refusal));
}

/** Runs `apply`, which turns the text into an edit or refuses it. */
export function applyTyped(typed: Typed, apply: () => void): void {
  dropRefusals(({ field, box }) => field === typed.field && box === typed.box);
  beingApplied = typed;
  try {
    apply();
  } finally {
    beingApplied = undefined;
  }
}

/** Any edit clears the refusals that hold no text. One that was not typed, such as a slider's, clears its field's too. */
export function noteEdit(edited: string): void {
  lastTyped.set(edited, beingApplied);
  dropRefusals(({ field, text }) => text === undefined || (field === edited && !beingApplied));
}

/** Puts a reason beside its field. If that is out of sight, `notice` tells of it instead. */
export function refuse(field: string, reason: Pick<Refusal, "detail" | "column">, notice: string): void {
  const refusal = { field, ...(beingApplied ?? lastTyped.get(field)), ...reason };
  dropRefusals(({ field, box }) => field === refusal.field && box === refusal.box);
  refusals.value = [...refusals.peek(), refusal];
  setTimeout(() => {
    const isShown = [...document.querySelectorAll(".error")].some((error) => {
      const { x, y } = error.getBoundingClientRect();
      return error.textContent?.includes(reason.detail) && document.elementFromPoint(x + 1, y + 1) === error;
    });
    if (!isShown && refusals.peek().includes(refusal)) notify({ text: notice, isError: true });
  }, 100);
}

export function reasonsFor(field: string): string | undefined {
  const reasons = refusals.value.filter((refusal) => refusal.field === field).map(({ detail }) => detail);
  return [...new Set(reasons)].join("\n") || undefined;
}
