import { useEffect, useRef, useState } from "preact/hooks";
import { Button } from "./button";
import { Icon, type IconName } from "./icons";

interface Item {
  label: string;
  icon?: IconName;
  shortcut?: string;
  /** Given only for an item that is a switch. */
  isOn?: boolean;
  run(): void;
}

export function Menu({ label, items }: { label: string; items: Item[] }) {
  const [isOpen, setOpen] = useState(false);
  const root = useRef<HTMLDivElement>(null);
  const buttons = () => [...(root.current?.querySelectorAll("button") ?? [])];
  const close = () => {
    setOpen(false);
    buttons()[0]?.focus();
  };
  useEffect(() => {
    if (!isOpen) return;
    buttons()[1]?.focus();
    const closeIfOutside = ({ target }: Event) => root.current?.contains(target as Node) || setOpen(false);
    addEventListener("pointerdown", closeIfOutside, true);
    return () => removeEventListener("pointerdown", closeIfOutside, true);
  }, [isOpen]);
  const navigate = (event: KeyboardEvent) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Escape" || event.key === "Tab") close();
    if (!step) return;
    event.preventDefault();
    const entries = buttons().slice(1);
    entries.at((entries.indexOf(event.target as HTMLButtonElement) + step) % entries.length)?.focus();
  };
  return (
    <div ref={root} class="menu">
      <Button icon="more" label={label} aria-haspopup="menu" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)} />
      {isOpen && (
        <div role="menu" aria-label={label} onKeyDown={navigate}>
          {items.map(({ label, icon, shortcut, isOn, run }) => (
            <button
              key={label}
              type="button"
              role="menuitem"
              onClick={() => {
                close();
                run();
              }}
            >
              {icon && <Icon name={icon} />}
              {label}
              {isOn && " (on)"}
              {shortcut && <kbd>{shortcut}</kbd>}
            </button>
          ))}
        </div>
      )}
    </div>
  );
}
