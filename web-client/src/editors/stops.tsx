import { type FieldProps, useField } from "../inspector/binding";
import { Field } from "../inspector/field";
import { TakeoverNote } from "../inspector/takeover";
import { toHex } from "../model/color";
import { inOrder, type Stop, sampleStops, widestGap } from "../model/gradient";
import { splice } from "../model/json";
import { clamp, round } from "../model/numbers";
import { type Harmony, harmonies, randomStops } from "../model/palettes";
import { humanize } from "../model/schema";
import { select, selectedIn } from "../state/selection";
import { useSession } from "../studio/context";
import { Button } from "../ui/button";
import { drag, placeIn } from "../ui/drag";
import { Handle, useFocusOnSelected } from "../ui/handle";
import { NumberControl } from "../ui/inputs";
import { ErrorText, Row } from "../ui/row";

const onStrip = (at: number) => round(clamp(at, 0, 1), 3);

/** Every edit puts the stops in order. The selection and the timeline follow them, as they do in any list. */
export function StopsEditor({ background, ...props }: FieldProps & { background: string }) {
  const session = useSession();
  const { path, parameter } = props;
  const { value: stops, read, set, row } = useField<Stop[]>(props);
  const { minItems = 1, maxItems = Number.POSITIVE_INFINITY } = parameter;
  const { at = {}, color = {} } = parameter.items?.properties ?? {};
  const shown = (session.holds.inForce(path) ?? stops) as Stop[];
  const readSelected = () => Math.min(selectedIn(path) ?? 0, read().length - 1);
  const selected = readSelected();
  const area = useFocusOnSelected(selected);
  const positionPath = [...path, selected, "at"];
  const position = useField<number>({
    path: positionPath,
    parameter: { ...at, title: "Stop position", description: "Where the selected stop lies along the gradient." },
  });
  const [canAdd, canRemove] = [!row.isLocked && stops.length < maxItems, !row.isLocked && stops.length > minItems];

  const move = (index: number, to: number) => {
    const key = [...path, index, "at"];
    // An edit that will be refused goes to the key itself, so that the reason stands at its box.
    if (to < 0 || to > 1 || session.holds.holderOf(key) !== undefined) session.set(key, to);
    else set(inOrder(splice(read(), index, 1, { ...(read()[index] as Stop), at: to })));
  };
  const dragSelected = (event: PointerEvent, strip: Element) =>
    drag(event, strip, ([to]) => move(readSelected(), onStrip(to)));
  const add = (place: number) => {
    const stop = { at: onStrip(place), color: toHex(sampleStops(inOrder(shown), place)) };
    const grown = inOrder([...read(), stop]);
    set(grown);
    select(path, grown.indexOf(stop));
  };
  const remove = (index: number) => canRemove && set(splice(stops, index, 1));
  const addAndDrag = (event: PointerEvent) => {
    if (event.button !== 0 || !canAdd) return;
    const strip = event.currentTarget as HTMLElement;
    add(placeIn(strip, event)[0]);
    dragSelected(event, strip);
  };

  return (
    <div class="editor">
      <TakeoverNote path={path} />
      <div ref={area} class="strip stops" style={{ background }} title="Click to add a stop" onPointerDown={addAndDrag}>
        {shown.map((stop, i) => (
          <Handle
            key={i}
            class="stop"
            label={`Stop ${i + 1}, ${stop.color}, at ${stop.at}`}
            place={[stop.at, 1]}
            color={stop.color}
            selected={i === selected}
            onSelect={() => select(path, i)}
            onPress={dragSelected}
            onArrow={([step]) => move(i, onStrip(stop.at + step / 100))}
            onDelete={() => remove(i)}
          />
        ))}
      </div>
      <Field
        path={[...path, selected, "color"]}
        parameter={{
          ...color,
          title: "Stop colour",
          description: "The colour of the selected stop. Click the strip to add a stop, and drag one to move it.",
        }}
      />
      <Row {...position.row}>
        <NumberControl value={position.value} range={at["x-slider"]} onChange={(to = 0) => move(selected, to)} />
      </Row>
      <TakeoverNote path={positionPath} />
      <ErrorText error={row.error} />
      <div class="actions">
        <Button icon="plus" disabled={!canAdd} onClick={() => add(widestGap(inOrder(stops).map(({ at }) => at)))}>
          Add stop
        </Button>
        <Button icon="trash" disabled={!canRemove} onClick={() => remove(selected)}>
          Delete stop
        </Button>
        <Button icon="reset" label="Reset stops" disabled={!row.onReset} onClick={row.onReset} />
      </div>
      <fieldset class="harmonies">
        <legend>Randomise</legend>
        {(Object.keys(harmonies) as Harmony[]).map((harmony) => (
          <Button key={harmony} disabled={row.isLocked} onClick={() => set(randomStops(harmony, Math.random))}>
            {harmony.replace(/^\w+/, humanize)}
          </Button>
        ))}
      </fieldset>
    </div>
  );
}
