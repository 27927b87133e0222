import { signal } from "@preact/signals";

export interface Notice {
  text: string;
  isError?: boolean;
  action?: { label: string; run(): unknown };
}

export const notices = signal<Notice[]>([]);

/** How long an error, or a notice with an action, stays. */
export const offerMs = 10_000;
/** An error of more characters than this takes too long to read for it to go away by itself. */
const briefLength = 120;

export function dismiss(notice: Notice): void {
  notices.value = notices.value.filter((other) => other !== notice);
}

export function notify(notice: Notice): void {
  notices.value = [...notices.value.filter(({ text }) => text !== notice.text).slice(-2), notice];
  if (notice.isError && notice.text.length > briefLength) return;
  setTimeout(() => dismiss(notice), notice.isError || notice.action ? offerMs : 2000 + 40 * notice.text.length);
}

/** Tells the user what went wrong. Pass it to `.catch`. */
export function report(error: unknown): void {
  notify({ text: (error as Error).message, isError: true });
}
