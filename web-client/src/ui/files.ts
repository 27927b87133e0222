import { report } from "../state/notices";
import { openFile } from "../state/opening";

export function chooseFile(): void {
  const input = Object.assign(document.createElement("input"), { type: "file" });
  input.onchange = () => input.files?.[0] && openFile(input.files[0]).catch(report);
  input.click();
}

export function download(contents: Blob, name: string): void {
  const href = URL.createObjectURL(contents);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function downloadScene(scene: object, title: string): void {
  download(new Blob([`${JSON.stringify(scene, null, 2)}\n`], { type: "application/json" }), `${title}.json`);
}
