// Which parts of the studio are shown. A phone has one place for both the panel and the plots, so they take turns.
import { computed, signal } from "@preact/signals";
import { preference } from "../state/storage";

// These are the sizes at which styles/phone.css applies.
const phoneQuery = matchMedia("(max-width: 760px), (max-height: 480px)");
export const isPhone = signal(phoneQuery.matches);
phoneQuery.onchange = () => {
  isPhone.value = phoneQuery.matches;
};

const wantsPanel = signal(true);
const wideInstruments = preference("instruments", innerHeight > 640);
const phoneInstruments = signal(false);

export const showsInstruments = computed(() => (isPhone.value ? phoneInstruments : wideInstruments).value);
export const showsPanel = computed(() => wantsPanel.value && !(isPhone.value && phoneInstruments.value));
export const showsStats = preference("stats", false);
export const isFullScreen = signal(false);

export function toggleInstruments(): void {
  (isPhone.value ? phoneInstruments : wideInstruments).value = !showsInstruments.value;
}

export function showPanel(isShown: boolean): void {
  wantsPanel.value = isShown;
  phoneInstruments.value = false;
}

/** An iPhone has no full screen for pages. There, the picture takes all of the window instead. */
export async function toggleFullScreen(): Promise<void> {
  isFullScreen.value = !isFullScreen.value;
  if (document.fullscreenElement) await document.exitFullscreen();
  else if (isFullScreen.value && document.fullscreenEnabled) await document.documentElement.requestFullscreen();
}
document.addEventListener("fullscreenchange", () => {
  isFullScreen.value = document.fullscreenElement !== null;
});
