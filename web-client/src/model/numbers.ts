// Numbers as people type and read them, and as sliders hold them.

export interface SliderRange {
  min: number;
  max: number;
  scale: "linear" | "log";
}

export function clamp(value: number, low: number, high: number): number {
  return Math.min(Math.max(value, low), high);
}

export function round(value: number, decimals: number): number {
  return Number(value.toFixed(decimals)) + 0; // Adding zero turns -0 into 0.
}

const suffixes: Record<string, number> = { "": 0, k: 3, m: 6 };

/** Reads 0.5, 2e6, 2 000 000, 2,000,000, 500k and 2.5M. A lone comma could be a decimal one, so it is not guessed at. */
export function parseNumber(text: string): number | undefined {
  let plain = text.replace(/[\s_]/g, "").replace("−", "-").toLowerCase();
  if (/^[-+]?\d{1,3}(,\d{3}){2,}$/.test(plain)) plain = plain.replaceAll(",", "");
  const match = /^([-+]?(?:\d+\.?\d*|\.\d+))(?:e([-+]?\d+))?([km]?)$/.exec(plain);
  if (!match) return undefined;
  const value = Number(`${match[1]}e${Number(match[2] ?? 0) + (suffixes[match[3] ?? ""] ?? 0)}`);
  return Number.isFinite(value) ? value : undefined;
}

/** Writes a number briefly, with thin spaces between the thousands of a large count. parseNumber reads it back. */
export function formatNumber(value: number): string {
  if (!Number.isInteger(value)) return String(Number(value.toPrecision(6)));
  return Math.abs(value) < 10000 ? String(value) : String(value).replace(/\B(?=(\d{3})+$)/g, "\u202f");
}

export function formatClock(seconds: number): string {
  const hundredths = Math.round(seconds * 100);
  return `${Math.floor(hundredths / 6000)}:${((hundredths % 6000) / 100).toFixed(2).padStart(5, "0")}`;
}

export function formatBytes(bytes: number): string {
  const step = clamp(Math.floor(Math.log10(bytes) / 3), 1, 3);
  return `${round(bytes / 1000 ** step, 1)} ${["kB", "MB", "GB"][step - 1]}`;
}

export function formatSpan(seconds: number): string {
  if (seconds < 90) return `${Math.ceil(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${round(seconds / 3600, 1)} h`;
}

/** Where `value` lies along a slider, from 0 to 1. */
export function toSlider(value: number, { min, max, scale }: SliderRange): number {
  const held = clamp(value, min, max);
  return scale === "log" ? Math.log(held / min) / Math.log(max / min) : (held - min) / (max - min);
}

/** The value at a place along a slider, with no more digits than a hand can choose. */
export function fromSlider(place: number, { min, max, scale }: SliderRange, integer: boolean): number {
  const value =
    scale === "log"
      ? Number((min * (max / min) ** place).toPrecision(2))
      : round(min + (max - min) * place, clamp(Math.ceil(2 - Math.log10(max - min)), 0, 12));
  return clamp(integer ? Math.round(value) : value, min, max);
}

/** The next value up (1) or down (-1) that the slider can take: what an arrow key does. */
export function nudge(value: number, direction: number, range: SliderRange, integer: boolean): number {
  const start = toSlider(value, range);
  for (let steps = 1; steps <= 100; steps++) {
    const next = fromSlider(clamp(start + (direction * steps) / 100, 0, 1), range, integer);
    if ((next - value) * direction > 0) return next;
  }
  return value;
}

/** Writes a time relative to now, such as "just now", "5 minutes ago" or "in 7 days". */
export function fromNow(time: number, now = Date.now()): string {
  const minutes = (time - now) / 60_000;
  if (Math.abs(minutes) < 1) return "just now";
  const [count, unit] =
    Math.abs(minutes) < 60
      ? [minutes, "minute" as const]
      : Math.abs(minutes) < 1440
        ? [minutes / 60, "hour" as const]
        : [minutes / 1440, "day" as const];
  return new Intl.RelativeTimeFormat("en", { numeric: "auto" }).format(
    count < 0 ? Math.ceil(count) : Math.round(count),
    unit,
  );
}
