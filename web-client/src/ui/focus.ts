// Keeps the keyboard's focus on the page. When the focused element is removed or hidden, a browser drops the focus to
// the body, and the user must tab back from the top. This moves it to the nearest thing that remains instead.

const controls = ":is(a[href], button, input, select, textarea):not([tabindex='-1'], :disabled, [inert] *)";
const isShown = (element: Element) => element.getClientRects().length > 0;

let focused: Element | undefined;
/** A live range stays where the focused element was, even after that and its parents are removed. */
const marker = document.createRange();
let byPointer = false;

/** Whether the focus was last moved by a pointer, rather than by Tab or an arrow key. */
export const wasFocusedByPointer = () => byPointer;

function nearestTarget(): Element | null {
  const region =
    marker.startContainer instanceof Element && marker.startContainer.closest("main, aside, header, dialog");
  if (!region || !isShown(region)) return document.querySelector("dialog[open]") ?? document.querySelector("main");
  for (let parent = marker.startContainer as Element; parent !== region; parent = parent.parentElement as Element) {
    const nearby = [...parent.querySelectorAll(controls)].filter(isShown);
    if (nearby.length === 0) continue;
    // After a click or a tap, a text box would take the shortcuts, and open a phone's keyboard.
    if (byPointer) return parent;
    return nearby.find((control) => marker.comparePoint(control, 0) >= 0) ?? nearby.at(-1) ?? null;
  }
  return region;
}

function restore(): void {
  const active = document.activeElement;
  if ((active !== document.body && active !== focused) || (focused && isShown(focused))) return;
  const target = nearestTarget() as HTMLElement | null;
  if (target && !target.matches(controls)) target.tabIndex = -1;
  target?.focus({ preventScroll: true });
}

export function keepFocus(): void {
  const notePointer = (event: Event) => {
    byPointer = !(event instanceof KeyboardEvent) || (byPointer && !/^(Tab|Arrow)/.test(event.key));
  };
  addEventListener("pointerdown", notePointer, true);
  addEventListener("keydown", notePointer, true);
  document.addEventListener("focusin", ({ target }) => {
    focused = target as Element;
    marker.setStartBefore(focused);
    marker.collapse(true);
  });
  addEventListener("resize", restore);
  new MutationObserver(restore).observe(document.body, { subtree: true, childList: true, attributeFilter: ["class"] });
}

/** Focuses the first control within `form` that shows an error, and says whether there is one. */
export function focusInvalid(form: Element): boolean {
  const invalid = form.querySelector<HTMLElement>("[aria-invalid=true]:not([type=range])");
  invalid?.focus();
  return invalid !== null;
}
