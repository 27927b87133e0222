import type { ButtonHTMLAttributes } from "preact";
import { useState } from "preact/hooks";
import { report } from "../state/notices";
import { Icon, type IconName } from "./icons";

interface Props extends Omit<ButtonHTMLAttributes<HTMLButtonElement>, "onClick"> {
  icon?: IconName;
  /** The name of a button that shows only its icon. */
  label?: string;
  shortcut?: string;
  look?: "primary" | "quiet";
  /** Both clicks of a double click count, as they should for Step or Undo. */
  repeats?: boolean;
  /** If this gives a promise, the button waits for it, and reports its failure. */
  onClick?(event: MouseEvent): unknown;
}

// A double click does a thing once. Its second click may land on another element, such as the button of a dialog that
// the first one opened, so it is stopped here for the whole page.
addEventListener(
  "click",
  (event) => {
    if (event.detail < 2 || !(event.target as Element).closest("a, button:not([data-repeats])")) return;
    event.preventDefault();
    event.stopPropagation();
  },
  true,
);

export function Button(props: Props) {
  const { icon, label, shortcut, look, repeats, disabled, onClick, class: extra = "", children, ...rest } = props;
  const [isBusy, setBusy] = useState(false);
  const press = (event: MouseEvent) => {
    if (disabled || isBusy) return event.preventDefault();
    const task = onClick?.(event);
    if (!(task instanceof Promise)) return;
    setBusy(true);
    task.catch(report).finally(() => setBusy(false));
  };
  return (
    <button
      type="button"
      class={`button ${children ? (look ?? "") : `icon-only ${look ?? "quiet"}`} ${extra}`}
      aria-label={label}
      title={shortcut ? `${label ?? children} (${shortcut})` : label}
      // The `disabled` attribute would take the focus away from a button that disables itself, such as Undo.
      aria-disabled={disabled || isBusy || undefined}
      aria-busy={isBusy || undefined}
      data-repeats={repeats ? "" : undefined}
      onClick={press}
      {...rest}
    >
      {icon && <Icon name={icon} />}
      {children && <span>{children}</span>}
    </button>
  );
}
