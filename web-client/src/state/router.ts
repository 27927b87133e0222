// Pages live in the URL's fragment: #/ is the gallery, and #/preset/NAME, #/blank/KIND, #/scene/NAME and #/session/ID
// open the studio. #/link/SECRET is a share link, and #token=TOKEN signs in.
import { signal } from "@preact/signals";

export interface PageAddress {
  page: "gallery" | "preset" | "blank" | "scene" | "session" | "link";
  name: string;
}

/** Unlike decodeURIComponent, this does not throw at a stray percent sign. */
function decode(text: string): string {
  return new URLSearchParams(`text=${text.replace(/[+&]/g, encodeURIComponent)}`).get("text") ?? "";
}

function read(): PageAddress {
  const [, page, name = ""] = /^#\/(preset|blank|scene|session|link)\/(.+)$/.exec(location.hash) ?? [];
  return { page: (page ?? "gallery") as PageAddress["page"], name: decode(name) };
}

export const currentPage = signal(read());

/** The token that the address last brought. It leaves the address bar and the history at once, and the page stays. */
export const offeredToken = signal<string | undefined>(undefined);

function followAddress(): void {
  const token = /^#token=(.+)/.exec(location.hash)?.[1];
  if (token) {
    history.replaceState(null, "", linkTo(currentPage.value.page, currentPage.value.name));
    offeredToken.value = decode(token);
  } else currentPage.value = read();
}
addEventListener("hashchange", followAddress);
followAddress();

export function linkTo(page: PageAddress["page"], name = ""): string {
  return new URL(page === "gallery" ? "#/" : `#/${page}/${encodeURIComponent(name)}`, location.href).href;
}

/** Replaces the present page, which Back then skips. */
export function redirect(page: PageAddress["page"], name = ""): void {
  history.replaceState(null, "", linkTo(page, name));
  currentPage.value = read();
}
