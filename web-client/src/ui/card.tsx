import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import { Icon } from "./icons";

interface Props {
  title: string;
  /** A few words on what is inside. */
  summary?: ComponentChildren;
  actions?: ComponentChildren;
  open: boolean;
  onToggle(open: boolean): void;
  class?: string;
  id?: string;
  children: ComponentChildren;
}

/** A heading that folds its contents away. While folded, they are not rendered at all. */
export function Card({ title, summary, actions, open, onToggle, class: name = "card", id, children }: Props) {
  const element = useRef<HTMLElement>(null);
  const toggle = () => {
    onToggle(!open);
    if (!open) requestAnimationFrame(() => element.current?.scrollIntoView({ block: "nearest" }));
  };
  return (
    <section ref={element} id={id} class={name} aria-label={title}>
      <div class="card-head">
        <h2>
          <button type="button" aria-expanded={open} onClick={toggle}>
            <Icon name="down" />
            <span class="card-title one-line">{title}</span>
            <span class="card-summary" aria-hidden="true">
              {summary}
            </span>
          </button>
        </h2>
        {actions}
      </div>
      {open && <div class="card-body">{children}</div>}
    </section>
  );
}
