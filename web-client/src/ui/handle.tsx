import { useLayoutEffect, useRef } from "preact/hooks";
import { clamp } from "../model/numbers";
import type { Point } from "../model/view";
import { arrowStep, isDeleteKey, percent } from "./drag";

interface Props {
  label: string;
  /** The handle's place in its parent, 0 to 1 from the top left. */
  place: Point;
  selected?: boolean;
  class?: string;
  color?: string;
  onSelect?(): void;
  onPress(event: PointerEvent, area: HTMLElement): void;
  onArrow(step: Point): void;
  onDelete?(): void;
}

/** A point to drag. A press, Enter or Space selects it, but the focus alone does not. Arrows move it, and Delete removes it. */
export function Handle({
  label,
  place,
  selected,
  class: extra = "",
  color,
  onSelect = () => {},
  onPress,
  onArrow,
  onDelete,
}: Props) {
  return (
    <button
      type="button"
      class={`handle ${extra}`}
      aria-label={label}
      aria-pressed={selected}
      style={{ left: percent(place[0]), top: percent(place[1]), "--color": color }}
      onClick={({ detail }) => detail === 0 && onSelect()}
      onPointerDown={(event) => {
        onSelect();
        onPress(event, event.currentTarget.parentElement as HTMLElement);
      }}
      onKeyDown={(event) => {
        const step = arrowStep(event);
        if (step) {
          onSelect();
          onArrow(step);
        } else if (isDeleteKey(event)) onDelete?.();
      }}
    />
  );
}

/** Lines over the whole of the parent. `path` counts from 0 to 1 from its top left, as a handle's place does. */
export function Outline({ path, class: name = "outline" }: { path: string; class?: string }) {
  return (
    <svg viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden="true">
      <path class={name} d={path} />
    </svg>
  );
}

/** A handle's name, beside it. Near an edge it shifts, to stay within the picture. */
export function Caption({
  place: [u, v],
  class: extra = "",
  children,
}: {
  place: Point;
  class?: string;
  children: string;
}) {
  const shift = clamp(0.5, 1 - 4 * (1 - u), 4 * u);
  const style = { left: percent(u), top: percent(v), translate: `${percent(-shift)} ${v > 0.9 ? -26 : 9}px` };
  return (
    <span class={`handle-caption ${extra}`} style={style}>
      {children}
    </span>
  );
}

/** Holds a handle that would lie outside the picture at its edge. */
export const withinFrame = (place: Point) => place.map((share) => clamp(share, 0.015, 0.985)) as Point;

/** A ref for the handles' parent. If one of them has the focus, it follows the selection, as when two change places. */
export function useFocusOnSelected(selected: number) {
  const area = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (area.current?.contains(document.activeElement))
      area.current.querySelector<HTMLElement>("[aria-pressed=true]")?.focus();
  }, [selected]);
  return area;
}
