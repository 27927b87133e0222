import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button } from "./button";

/** The one dialog that is open. */
export const dialog = signal<ComponentChildren>(undefined);

export function openDialog(content: ComponentChildren): void {
  dialog.value = content;
}

export function closeDialog(): void {
  dialog.value = undefined;
}

export function Dialog({ title, wide, children }: { title: string; wide?: boolean; children: ComponentChildren }) {
  const [element, id] = [useRef<HTMLDialogElement>(null), useId()];
  useLayoutEffect(() => {
    const shown = element.current;
    shown?.showModal();
    return () => shown?.close(); // This, unlike removal, gives the focus back to where it was.
  }, []);
  return (
    <dialog
      ref={element}
      class={wide ? "wide" : ""}
      aria-labelledby={id}
      onClose={() => element.current && closeDialog()}
      // The second press of the double click that opened the dialog falls on its backdrop too.
      onMouseDown={({ target, detail }) => target === element.current && detail < 2 && closeDialog()}
    >
      <div class="dialog-body">
        <h2 id={id}>{title}</h2>
        {children}
        <Button class="dialog-close" icon="close" label="Close" onClick={closeDialog} />
      </div>
    </dialog>
  );
}

interface Choice {
  label: string;
  look?: "primary";
  class?: "danger";
  run(): unknown;
}

/** Asks a question. The first button, which has the focus, changes nothing. */
export function ask(title: string, text: string, cancel: string, choices: Choice[]): void {
  const choose = async (run: Choice["run"]) => {
    closeDialog();
    await run();
  };
  openDialog(
    <Dialog title={title}>
      <p>{text}</p>
      <div class="actions end">
        <Button onClick={closeDialog}>{cancel}</Button>
        {choices.map(({ label, run, ...style }) => (
          <Button key={label} {...style} onClick={() => choose(run)}>
            {label}
          </Button>
        ))}
      </div>
    </Dialog>,
  );
}

export function confirmDeletion(title: string, consequence: string, run: () => unknown): void {
  ask(title, consequence, "Keep", [{ label: "Delete", class: "danger", run }]);
}

/** Text to take away. It is shown as well, because a page on plain HTTP may be denied the clipboard. */
export function CopyBox({
  label,
  text,
  rows = 1,
  onTake,
}: {
  label: string;
  text: string;
  rows?: number;
  onTake?(): void;
}) {
  const box = useRef<HTMLTextAreaElement>(null);
  const [isCopied, setCopied] = useState(false);
  const copy = async () => {
    box.current?.select();
    onTake?.();
    const write = async () => navigator.clipboard.writeText(text);
    setCopied(
      await write().then(
        () => true,
        () => document.execCommand("copy"),
      ),
    );
  };
  return (
    <div class="copy-box">
      <textarea
        ref={box}
        aria-label={label}
        value={text}
        rows={rows}
        wrap={rows > 1 ? "soft" : "off"}
        readOnly
        onCopy={onTake}
      />
      <Button look="primary" onClick={() => void copy()} autofocus aria-live="polite">
        {isCopied ? "Copied" : "Copy"}
      </Button>
    </div>
  );
}
