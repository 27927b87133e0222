import { signal } from "@preact/signals";

export interface Notice {
  text: string;
  isError?: boolean;
  action?: { label: string; run(): void };
}

export const notices = signal<Notice[]>([]);

export function dismiss(notice: Notice): void {
  notices.value = notices.value.filter((other) => other !== notice);
}

export function notify(notice: Notice): void {
  notices.value = [...notices.value.filter(({ text }) => text !== notice.text).slice(-2), notice];
  setTimeout(() => dismiss(notice), notice.isError || notice.action ? 10_000 : 3000);
}

/** Tells the user what went wrong. Pass it to `.catch`. */
export function report(error: unknown): void {
  notify({ text: (error as Error).message, isError: true });
}
