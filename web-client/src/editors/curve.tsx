import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { type FieldProps, useField } from "../inspector/binding";
import {
  addAnchor,
  type Curve,
  canRemoveAnchor,
  isAnchor,
  moveCurvePoint,
  removeAnchor,
  widestGap,
} from "../model/gradient";
import type { Point } from "../model/view";
import { Button } from "../ui/button";
import { drag, placeIn } from "../ui/drag";
import { Handle, Outline } from "../ui/handle";
import { ErrorText } from "../ui/row";

/** One channel's anchors and handles, over the plot given as children. */
export function CurveHandles({ children, ...props }: FieldProps & { children: ComponentChildren }) {
  const { value: curve, set, row } = useField<Curve>(props);
  const [selected, select] = useState(0);
  const isFull = curve.length + 3 > (props.parameter.maxItems ?? Number.POSITIVE_INFINITY);

  const add = (x: number) => {
    const added = addAnchor(curve, x);
    set(added.curve);
    select(added.index);
    return added;
  };
  const addAndDrag = (event: PointerEvent) => {
    if (event.button !== 0 || isFull) return;
    const plot = event.currentTarget as HTMLElement;
    const added = add(placeIn(plot, event)[0]);
    const pull = ([u, v]: Point) => set(moveCurvePoint(added.curve, added.index, [u, 1 - v]));
    pull(placeIn(plot, event));
    drag(event, plot, pull);
  };
  const arms = curve.map(([x, y], i) => {
    const anchor = curve[3 * Math.round(i / 3)] ?? [x, y];
    return `M${x} ${1 - y}L${anchor[0]} ${1 - anchor[1]}`;
  });

  return (
    <>
      <div class="plot editable" title="Click to add a point" onPointerDown={addAndDrag}>
        {children}
        <Outline class="arms" path={arms.join("")} />
        {curve.map(([x, y], i) => (
          <Handle
            key={i}
            class={isAnchor(i) ? "anchor" : "control"}
            label={`${isAnchor(i) ? "Point" : i % 3 === 1 ? "Handle after point" : "Handle before point"} ${Math.round(i / 3) + 1}, at ${x}, ${y}`}
            place={[x, 1 - y]}
            selected={i === selected}
            onSelect={() => select(i)}
            onPress={(event, plot) => drag(event, plot, ([u, v]) => set(moveCurvePoint(curve, i, [u, 1 - v])))}
            onArrow={([dx, dy]) => set(moveCurvePoint(curve, i, [x + dx / 100, y + dy / 100]))}
            onDelete={() => set(removeAnchor(curve, i))}
          />
        ))}
      </div>
      <div class="actions">
        <Button
          icon="plus"
          disabled={isFull}
          onClick={() => add(widestGap(curve.filter((_, i) => isAnchor(i)).map(([x]) => x)))}
        >
          Add point
        </Button>
        <Button
          icon="trash"
          disabled={!canRemoveAnchor(curve, selected)}
          onClick={() => set(removeAnchor(curve, selected))}
        >
          Delete point
        </Button>
        <Button icon="reset" label="Reset curve" disabled={!row.onReset} onClick={row.onReset} />
      </div>
      <ErrorText error={row.error} />
    </>
  );
}
