import { type Draft, storeDraft } from "./drafts";
import { notify } from "./notices";

/** Writes a session's draft soon after each change, and with a thumbnail when the user leaves. */
export class DraftWriter {
  private timer?: number;
  private hasWarned = false;

  /** `read` gives nothing until there is a scene to keep. */
  constructor(
    private readonly read: () => Omit<Draft, "updatedAt"> | undefined,
    private thumbnail?: string,
  ) {}

  writeSoon(): void {
    this.timer ??= setTimeout(() => this.write(), 500);
  }

  write(picture?: HTMLCanvasElement): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (picture) this.thumbnail = thumbnailOf(picture);
    const draft = this.read();
    if (!draft || storeDraft({ ...draft, updatedAt: Date.now(), thumbnail: this.thumbnail }) || this.hasWarned) return;
    this.hasWarned = true;
    notify({
      text: "This browser’s storage is full or switched off, so save your scene before you leave.",
      isError: true,
    });
  }
}

function thumbnailOf(picture: HTMLCanvasElement): string {
  const canvas = document.createElement("canvas");
  const scale = Math.min(1, 300 / Math.min(picture.width, picture.height));
  [canvas.width, canvas.height] = [picture.width * scale, picture.height * scale];
  canvas.getContext("2d")?.drawImage(picture, 0, 0, canvas.width, canvas.height);
  return canvas.toDataURL("image/jpeg", 0.7);
}
