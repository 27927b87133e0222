// The timeline: its entries as cards in the panel, and as bars over the scrubber.
import { useField } from "../inspector/binding";
import { Field, Members } from "../inspector/field";
import { type Json, splice } from "../model/json";
import { describePath } from "../model/labels";
import { formatNumber, round } from "../model/numbers";
import { type Animatable, animatables, humanize, type Parameter, sliderRange, startingValue } from "../model/schema";
import { durationOf, type Entry, pinned, schedule } from "../model/timeline";
import { selectedIn, select as selectIn } from "../state/selection";
import { Button } from "../ui/button";
import { Card } from "../ui/card";
import { drag, percent, placeIn } from "../ui/drag";
import { NumberControl, Select } from "../ui/inputs";
import { ErrorText, Row } from "../ui/row";
import { useSession } from "./context";

const animationKeys = ["type", "path", "to", "keys", "steps", "packed"];
/** A recorded move has hundreds, which are no use as controls. */
const mostKeysShown = 40;
const timingKeys = ["duration", "easing"];
const ownKeys = [...animationKeys, ...timingKeys, "at"];

const timeline = ["timeline"];
const select = (index: number) => selectIn(timeline, index);

function useTimeline() {
  const session = useSession();
  const [schema, scene] = [session.schema.value, session.scene.value];
  const parameter = schema.properties?.timeline ?? {};
  const { value: entries = [], set, row } = useField<Entry[] | undefined>({ path: timeline, parameter });
  const labelOf = (path: string) => describePath(schema, scene, path.split("."));
  return {
    session,
    entries,
    set,
    error: row.error,
    entryParameter: parameter.items ?? {},
    spans: schedule(entries),
    selected: selectedIn(timeline),
    labelOf,
    titleOf: ({ label, type, path }: Entry) => label || (path ? labelOf(path) : humanize(type)),
    findTargets: () => animatables(schema, scene),
    currentValue: (target: Animatable) => session.get(target.path.split(".")) ?? startingValue(target.parameter),
    pin: (index: number, at: number) =>
      session.set(timeline, pinned(session.timeline, index, at), [...timeline, index, "at"]),
  };
}

export function TimelinePanel() {
  const { session, entries, set, error, entryParameter, spans, selected, findTargets, titleOf, currentValue } =
    useTimeline();
  const targets = findTargets();
  const add = (entry: Entry) => {
    // A new entry follows the last, even a pinned one. Beside a performance it starts at 0, to film it.
    const { start = 0, duration = 0 } = spans.at(-1) ?? {};
    const followsPinned = entries.at(-1)?.at !== undefined && entries.every(({ type }) => type !== "performance");
    set([...entries, followsPinned ? { ...entry, at: round(start + duration, 4) } : entry]);
    select(entries.length);
  };
  const first = targets.find(({ path }) => path === "camera.zoom") ?? targets[0];
  const animate = (target: Animatable) => {
    const from = entries.findLast(({ path }) => path === target.path)?.to ?? currentValue(target);
    add({
      type: "animate",
      duration: 5,
      path: target.path,
      to: target.path === "camera.zoom" ? Math.min(Number(from) * 2, 100) : from,
    });
  };
  const swap = (i: number, j: number) => {
    // Two pinned neighbours trade their places in time as well, or the move would change nothing.
    const [early, late] = [Math.min(i, j), Math.max(i, j)];
    const [a, b] = [entries[early], entries[late]] as [Entry, Entry];
    const pair =
      a.at === undefined || b.at === undefined
        ? [b, a]
        : [
            { ...b, at: a.at },
            { ...a, at: round(Math.max(a.at, b.at + durationOf(b) - durationOf(a)), 4) },
          ];
    set(splice(entries, early, 2, ...pair));
    select(j);
  };
  return (
    <div class="pad">
      <Members path={[]} parameter={session.schema.value} only={(key) => key === "record_duration"} />
      {entries.length === 0 && (
        <p class="empty">
          A timeline changes the scene as it plays: a slow zoom, a shift of colour, a fade. Entries run one after
          another, in the preview and in renders alike. Record, under the picture, puts what you do live in here.
        </p>
      )}
      {entries.map((entry, i) => {
        const { start = 0, duration = 0 } = spans[i] ?? {};
        const actions = (
          <>
            <Button icon="up" label="Move earlier" disabled={i === 0} onClick={() => swap(i, i - 1)} />
            <Button icon="down" label="Move later" disabled={i === entries.length - 1} onClick={() => swap(i, i + 1)} />
            <Button icon="trash" label="Delete entry" onClick={() => set(splice(entries, i, 1))} />
          </>
        );
        const summary = entry.enabled === false ? "off" : `${formatNumber(start)}–${formatNumber(start + duration)} s`;
        return (
          <Card
            key={i}
            title={`${i + 1}. ${titleOf(entry)}`}
            summary={summary}
            open={selected === i}
            onToggle={(open) => select(open ? i : -1)}
          >
            {entry.type === "animate" && <Animation entry={entry} index={i} parameter={entryParameter} />}
            {entry.type === "performance" && (
              <p class="hint">
                {entry.steps ? formatNumber(entry.steps.length) : "Many"} recorded commands and edits. A shorter
                duration cuts them off.
              </p>
            )}
            <Members path={[...timeline, i]} parameter={entryParameter} only={(key) => timingKeys.includes(key)} />
            <StartField index={i} />
            <Members path={[...timeline, i]} parameter={entryParameter} only={(key) => !ownKeys.includes(key)} />
            <div class="actions end">{actions}</div>
          </Card>
        );
      })}
      <ErrorText error={error} />
      <div class="actions">
        {first && (
          <Button icon="plus" onClick={() => animate(first)}>
            Add animation
          </Button>
        )}
        <Button icon="plus" onClick={() => add({ type: "wait", duration: 2 })}>
          Add wait
        </Button>
      </div>
    </div>
  );
}

function StartField({ index }: { index: number }) {
  const { entryParameter, spans, pin } = useTimeline();
  const parameter = entryParameter.properties?.at ?? {};
  const { value, set, row } = useField<number | undefined>({ path: [...timeline, index, "at"], parameter });
  return (
    <Row {...row} unit="s">
      <NumberControl
        value={value}
        fallback={spans[index]?.start}
        placeholder="auto"
        range={sliderRange(parameter)}
        onChange={(at) => (at === undefined ? set(at) : pin(index, at))}
      />
    </Row>
  );
}

/** What an entry animates, and to what: one target, or key frames. Each value gets the control of the animated key. */
function Animation({ entry, index, parameter }: { entry: Entry; index: number; parameter: Parameter }) {
  const { findTargets, labelOf, currentValue } = useTimeline();
  const targets = findTargets();
  const path = [...timeline, index];
  const { set, row } = useField<Entry>({ path, parameter });
  const target = targets.find((candidate) => candidate.path === entry.path);
  const like = (title: string): Parameter => ({ ...target?.parameter, title, default: undefined });
  const { keys, to, ...plain } = entry;
  const duration = durationOf(entry);

  const retarget = (next: string) => {
    const chosen = targets.find((candidate) => candidate.path === next);
    if (chosen) set({ ...plain, duration, path: next, to: currentValue(chosen) });
  };
  const addKey = () => {
    const [time, value] = keys?.at(-1) ?? [duration || 1, to as Json];
    const grown: Entry["keys"] = keys
      ? [...keys, [time + 1, value]]
      : [
          [0, target ? currentValue(target) : value],
          [time, value],
        ];
    set({ ...plain, keys: grown, duration: undefined }); // It then lasts until its last key.
  };
  const removeKey = (i: number) => {
    const rest = splice(keys ?? [], i, 1);
    set(rest.length > 1 ? { ...plain, keys: rest } : { ...plain, duration, to: rest[0]?.[1] ?? keys?.[i]?.[1] });
  };
  if (keys && keys.length > mostKeysShown)
    return <p class="hint">{formatNumber(keys.length)} key frames. Export the scene to edit them.</p>;
  return (
    <>
      <Row
        label="Setting"
        help="What this entry animates: any number, vector or colour that applies without a restart."
        field={row.field}
      >
        <Select
          value={entry.path ?? ""}
          options={targets.map((each) => each.path)}
          describe={labelOf}
          onChange={retarget}
        />
      </Row>
      {keys?.map((_, i) => (
        <fieldset key={i} class="group key-frame">
          <legend>Key frame {i + 1}</legend>
          <Field
            path={[...path, "keys", i, 0]}
            parameter={{ title: "Time", description: "From the entry's start.", "x-type": "number", "x-unit": "s" }}
          />
          <Field path={[...path, "keys", i, 1]} parameter={like("Value")} />
          <Button icon="trash" label={`Delete key frame ${i + 1}`} onClick={() => removeKey(i)} />
        </fieldset>
      )) ?? <Field path={[...path, "to"]} parameter={like("To")} required />}
      <div class="actions end">
        <Button look="quiet" icon="plus" onClick={addKey}>
          {keys ? "Add key frame" : "Use key frames"}
        </Button>
      </div>
    </>
  );
}

/** Dragging a bar pins its start, and dragging its end sets its duration. The cards do the same by keyboard. */
export function Lanes({ span }: { span: number }) {
  const { session, entries, spans, selected, titleOf, pin } = useTimeline();
  const laneEnds: number[] = [];
  const bars = entries.map((entry, i) => {
    const { start = 0, duration = 0 } = spans[i] ?? {};
    const free = laneEnds.findIndex((end) => end <= start);
    const lane = free < 0 ? laneEnds.length : free;
    laneEnds[lane] = start + duration;
    const resize = (seconds: number) => session.set([...timeline, i, "duration"], seconds);
    const slide = (apply: (seconds: number) => void, from: number, least: number) => (event: PointerEvent) => {
      const area = (event.target as Element).closest(".lanes") as Element;
      const [origin] = placeIn(area, event);
      select(i);
      drag(event, area, ([u]) => apply(Math.max(least, round(from + (u - origin) * span, 1))));
    };
    return (
      <div
        key={i}
        class={`bar ${entry.type} ${selected === i ? "selected" : ""} ${entry.enabled === false ? "off" : ""}`}
        style={{ left: percent(start / span), width: percent(duration / span), "--lane": lane }}
        onPointerDown={slide((at) => pin(i, at), start, 0)}
      >
        <span class="one-line">{titleOf(entry)}</span>
        <i onPointerDown={slide(resize, duration, entry.keys?.at(-1)?.[0] ?? 0.1)} />
      </div>
    );
  });
  return (
    <div class="lanes" style={{ "--lanes": laneEnds.length }} aria-hidden="true">
      {bars}
    </div>
  );
}
