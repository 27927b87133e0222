// The browser's storage, which may be full, switched off, or hold something else. The studio works without it.
import { type Signal, signal } from "@preact/signals";

const prefix = `carom:${location.pathname}:`; // Servers behind one proxy share an origin.

export function load<T>(key: string): T | undefined {
  try {
    return JSON.parse(localStorage.getItem(prefix + key) ?? "");
  } catch {
    return undefined;
  }
}

/** Stores a value, or removes the key if it is undefined, and says whether that worked. */
export function store(key: string, value: unknown): boolean {
  try {
    if (value === undefined) localStorage.removeItem(prefix + key);
    else localStorage.setItem(prefix + key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

export function storedKeys(start: string): string[] {
  try {
    return Object.keys(localStorage).flatMap((key) =>
      key.startsWith(prefix + start) ? [key.slice(prefix.length)] : [],
    );
  } catch {
    return [];
  }
}

/** A setting that outlives the page. */
export function preference<T>(key: string, initial: T): Signal<T> {
  const value = signal(load<T>(key) ?? initial);
  value.subscribe((current) => store(key, current));
  return value;
}
