// The scene's parameters: a slider each, and behind it a name, a range and an animation.
import { useRef, useState } from "preact/hooks";
import { type FieldProps, useField } from "../../inspector/binding";
import { Field } from "../../inspector/field";
import { type JsonObject, toPointer } from "../../model/json";
import type { SliderRange } from "../../model/numbers";
import { defaultRange, withoutParameter, withParameterRenamed } from "../../model/parameters";
import type { Entry } from "../../model/timeline";
import { select } from "../../state/selection";
import { useSession } from "../../studio/context";
import { Button } from "../../ui/button";
import { NumberInput, TextInput } from "../../ui/inputs";
import { ErrorText, Row, useRow } from "../../ui/row";

const nameHelp = "Letters, digits and _, such as q or drive. Any formula can then use it.";

export function ParameterList(props: FieldProps) {
  const session = useSession();
  const { value = {}, row } = useField<Record<string, number> | undefined>(props);
  const [opened, open] = useState<string>();
  return (
    <>
      {Object.keys(value).map((name) => (
        <ParameterRow key={name} {...props} name={name} isOpen={opened === name} open={open} />
      ))}
      <Row label="New parameter" help={nameHelp}>
        <NameInput value="" onChange={(name) => session.set([...props.path, name], 1, ["New parameter"])} />
      </Row>
      <ErrorText error={row.error} />
    </>
  );
}

function NameInput({ value, onChange }: { value: string; onChange(name: string): void }) {
  const [session, row] = [useSession(), useRow()];
  const read = (text: string) => {
    const name = text.trim();
    if (name === value || name === "") return;
    if (Object.hasOwn(session.get(["parameters"]) as JsonObject, name)) row.complain(`${name} is already a parameter.`);
    else onChange(name);
  };
  return <TextInput class="formula" value={value} placeholder="Its name, then Enter" onChange={read} />;
}

/** The scene's range or else a default one, which holds still while the slider moves within it. */
function useRange(name: string): SliderRange {
  const session = useSession();
  const value = Number(session.get(["parameters", name]));
  const fallback = useRef(defaultRange(value));
  if (value < fallback.current.min || value > fallback.current.max) fallback.current = defaultRange(value);
  const [min, max] = (session.get(["sliders", name]) ?? []) as number[];
  return min === undefined || max === undefined ? fallback.current : { min, max, scale: "linear" };
}

interface RowProps extends FieldProps {
  name: string;
  isOpen: boolean;
  open(name: string | undefined): void;
}

function ParameterRow({ path, parameter, name, isOpen, open }: RowProps) {
  const session = useSession();
  const range = useRange(name);
  const [namePath, rangePath] = [
    ["Name of", name],
    ["sliders", name],
  ];
  const rename = (next: string) => {
    session.set([], withParameterRenamed(session.scene.value, name, next), namePath);
    open(next);
  };
  const animate = () => {
    const value = Number(session.get([...path, name]));
    const to = value - range.min > range.max - value ? range.min : range.max;
    const entries = (session.get(["timeline"]) ?? []) as Entry[];
    session.set(
      ["timeline"],
      [...entries, { type: "animate", path: `parameters.${name}`, to, at: 0, duration: session.duration.value }],
    );
    select(["timeline"], entries.length);
    session.updateWorkspace({ tab: "timeline" });
  };
  return (
    <div class="parameter">
      <Field path={[...path, name]} parameter={{ ...parameter.additionalProperties, title: name, "x-slider": range }} />
      <Button
        icon="pen"
        label={`Edit ${name}`}
        aria-expanded={isOpen}
        onClick={() => open(isOpen ? undefined : name)}
      />
      {isOpen && (
        <fieldset class="group" aria-label={`Parameter ${name}`}>
          <Row label="Rename" help="Formulas and animations that use it follow." field={toPointer(namePath)}>
            <NameInput value={name} onChange={rename} />
          </Row>
          <Row label="Range" help="The ends of its slider. Any value can still be typed." field={toPointer(rangePath)}>
            <NumberInput
              label="from"
              prefix="from"
              value={range.min}
              onChange={(min = 0) => session.set(rangePath, [min, range.max])}
            />
            <NumberInput
              label="to"
              prefix="to"
              value={range.max}
              onChange={(max = 0) => session.set(rangePath, [range.min, max])}
            />
          </Row>
          <div class="actions end">
            <Button icon="keyFrame" title="Sweeps it along its slider during the video" onClick={animate}>
              Animate
            </Button>
            <Button
              icon="trash"
              title="Formulas get its value in its place"
              onClick={() => session.set([], withoutParameter(session.scene.value, name), path)}
            >
              Remove
            </Button>
          </div>
        </fieldset>
      )}
    </div>
  );
}
