// Pages live in the URL's fragment: #/ is the gallery, and #/preset/NAME, #/blank/KIND, #/scene/NAME and #/session/ID
// open the studio. #/link/SECRET is a share link.
import { signal } from "@preact/signals";

export interface PageAddress {
  page: "gallery" | "preset" | "blank" | "scene" | "session" | "link";
  name: string;
}

function read(): PageAddress {
  const [, page, name = ""] = /^#\/(preset|blank|scene|session|link)\/(.+)$/.exec(location.hash) ?? [];
  // Unlike decodeURIComponent, URLSearchParams does not throw at a stray percent sign.
  const decoded = new URLSearchParams(`name=${name.replace(/[+&]/g, encodeURIComponent)}`).get("name") ?? "";
  return { page: (page ?? "gallery") as PageAddress["page"], name: decoded };
}

export const currentPage = signal(read());
addEventListener("hashchange", () => {
  currentPage.value = read();
});

export function linkTo(page: PageAddress["page"], name = ""): string {
  return new URL(page === "gallery" ? "#/" : `#/${page}/${encodeURIComponent(name)}`, location.href).href;
}

/** Replaces the present page, which Back then skips. */
export function redirect(page: PageAddress["page"], name = ""): void {
  history.replaceState(null, "", linkTo(page, name));
  currentPage.value = read();
}
