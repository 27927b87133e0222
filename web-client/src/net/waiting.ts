// Whether anything that was asked of the server has gone unanswered for long enough to say so.
import { computed, signal } from "@preact/signals";

const overdueMs = 1000;
const overdue = signal<object[]>([]);

export const isWaiting = computed(() => overdue.value.length > 0);

/** Notes that an answer is awaited. Call what it returns when the answer has come. */
export function startWaiting(): () => void {
  const wait = {};
  const timer = setTimeout(() => {
    overdue.value = [...overdue.value, wait];
  }, overdueMs);
  return () => {
    clearTimeout(timer);
    overdue.value = overdue.peek().filter((other) => other !== wait);
  };
}
