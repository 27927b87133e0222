// Pages live in the URL's fragment: #/ is the gallery, and #/preset/NAME, #/blank/KIND, #/scene/NAME and #/session/ID
// open the studio. #/link/SECRET is a share link, and #token=TOKEN signs in. #/afresh/NAME replaces a
// visitor's own copy of a saved scene.
import { signal } from "@preact/signals";

export interface PageAddress {
  page: "gallery" | "preset" | "blank" | "scene" | "afresh" | "session" | "link";
  name: string;
}

/** Unlike decodeURIComponent, this does not throw at a stray percent sign. */
function decode(text: string): string {
  return new URLSearchParams(`text=${text.replace(/[+&]/g, encodeURIComponent)}`).get("text") ?? "";
}

function read(): PageAddress {
  const [, page, name = ""] = /^#\/(preset|blank|scene|afresh|session|link)\/(.+)$/.exec(location.hash) ?? [];
  return { page: (page ?? "gallery") as PageAddress["page"], name: decode(name) };
}

export const currentPage = signal(read());

/** The token that the address last brought. It leaves the address bar and the history at once, and the page stays. */
export const offeredToken = signal<string | undefined>(undefined);

let askToLeave: ((leave: () => void) => void) | undefined;

/** Asks before the user goes to another page or closes the tab, until the function that this gives is called. */
export function guardLeaving(ask: (leave: () => void) => void): () => void {
  const askBrowser = (event: Event) => event.preventDefault();
  askToLeave = ask;
  addEventListener("beforeunload", askBrowser);
  return () => {
    askToLeave = undefined;
    removeEventListener("beforeunload", askBrowser);
  };
}

function followAddress(): void {
  const token = /^#token=(.+)/.exec(location.hash)?.[1];
  const [present, wanted] = [linkTo(currentPage.value.page, currentPage.value.name), location.href];
  if (token || askToLeave) history.replaceState(null, "", present);
  if (token) offeredToken.value = decode(token);
  else if (!askToLeave) currentPage.value = read();
  else if (wanted !== present)
    askToLeave(() => {
      askToLeave = undefined;
      location.assign(wanted);
    });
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
