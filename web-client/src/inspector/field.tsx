// The controls for any part of a scene, chosen by its schema. A kind's own editors take the place of these.
import type { ComponentType } from "preact";
import { useState } from "preact/hooks";
import { type Json, type JsonObject, splice } from "../model/json";
import { humanize, shownMembers, sliderRange, startingValue } from "../model/schema";
import { useSession } from "../studio/context";
import { Button } from "../ui/button";
import { Card } from "../ui/card";
import { ColorInput, NumberControl, NumberInput, Segments, Select, Switch, TextInput } from "../ui/inputs";
import { ErrorText, Row, useRow } from "../ui/row";
import { type FieldProps, useField } from "./binding";
import { useKind } from "./kind";

export function Field(props: FieldProps) {
  const place = props.path.map((key) => (typeof key === "number" ? "*" : key)).join(".");
  const Editor = useKind().editors?.[place] ?? fields[props.parameter["x-type"] ?? ""] ?? JsonField;
  return <Editor {...props} />;
}

/** The members of an object that apply to its present choices. */
export function Members({ path, parameter, only = () => true }: FieldProps & { only?(key: string): boolean }) {
  return (
    <>
      {shownMembers(parameter, useSession().get(path))
        .filter(([key]) => only(key))
        .map(([key, member]) => (
          <Field key={key} path={[...path, key]} parameter={member} />
        ))}
    </>
  );
}

function NumberField(props: FieldProps) {
  const { value, set, row, isOptional } = useField<number | undefined>(props);
  const { parameter } = props;
  const placeholder = isOptional && parameter.default === undefined ? "auto" : undefined;
  return (
    <Row {...row} unit={parameter["x-unit"]}>
      <NumberControl
        {...{ value, placeholder }}
        onChange={set}
        range={sliderRange(parameter)}
        integer={parameter["x-type"] === "integer"}
      />
    </Row>
  );
}

function BooleanField(props: FieldProps) {
  const { value, set, row } = useField<boolean>(props);
  return (
    <Row {...row}>
      <Switch value={value ?? false} onChange={set} />
    </Row>
  );
}

function ChoiceField(props: FieldProps) {
  const { value, set, row } = useField<string>(props);
  const options = props.parameter.enum ?? [];
  const Control = options.length <= 3 && options.join("").length <= 20 ? Segments : Select;
  return (
    <Row {...row}>
      <Control value={value ?? ""} onChange={set} options={options} />
    </Row>
  );
}

/** A value that is one choice, or a list of several. */
function MixField(props: FieldProps) {
  const { value, set, row } = useField<string | string[]>(props);
  const chosen = [value].flat();
  const toggle = (option: string) => {
    const next = chosen.includes(option) ? chosen.filter((other) => other !== option) : [...chosen, option];
    set(next.length > 1 ? next : next[0]);
  };
  return (
    <Row {...row} wide>
      <div class="segments">
        {props.parameter.anyOf?.[0]?.enum?.map((option) => (
          <label key={option}>
            <input
              type="checkbox"
              checked={chosen.includes(option)}
              disabled={chosen.every((other) => other === option)}
              onChange={() => toggle(option)}
            />
            <span>{humanize(option)}</span>
          </label>
        ))}
      </div>
    </Row>
  );
}

function TextField(props: FieldProps) {
  const { value, set, row } = useField<string | undefined>(props);
  return (
    <Row {...row}>
      <TextInput value={value ?? ""} onChange={(text) => set(text || undefined)} />
    </Row>
  );
}

function ColorField(props: FieldProps) {
  const { value, set, row } = useField<string | undefined>(props);
  return (
    <Row {...row}>
      <ColorInput value={value ?? ""} onChange={(text) => set(text || undefined)} />
    </Row>
  );
}

function VectorField(props: FieldProps) {
  const { value, set, row } = useField<number[] | undefined>(props);
  const { parameter } = props;
  const parts = value ?? Array.from({ length: parameter.minItems ?? 2 }, () => 0);
  return (
    <Row {...row} unit={parameter["x-unit"]}>
      {parts.map((_, i) => (
        <NumberInput
          key={i}
          label={"xyzw"[i]}
          prefix={"xyzw"[i]}
          value={value?.[i]}
          placeholder={parameter.default === undefined ? "auto" : undefined}
          onChange={(part) => set(part === undefined ? undefined : splice(parts, i, 1, part))}
        />
      ))}
    </Row>
  );
}

function RangeField(props: FieldProps) {
  const { value, set, row } = useField<number | number[] | undefined>(props);
  const [low, high] = Array.isArray(value) ? value : [value, value];
  const change = (from: number, to: number) => set(from === to ? from : [from, to]);
  return (
    <Row {...row} unit={props.parameter["x-unit"]}>
      <NumberInput
        label="from"
        prefix="from"
        value={low}
        onChange={(from = 0) => change(from, Math.max(from, high ?? from))}
      />
      <NumberInput label="to" prefix="to" value={high} onChange={(to = 0) => change(Math.min(to, low ?? to), to)} />
    </Row>
  );
}

function FormulaField(props: FieldProps) {
  const { value, set, row, column } = useField<string>(props);
  return (
    <Row {...row} wide>
      <TextInput class="formula" value={value ?? ""} onChange={set} markedColumn={column} />
    </Row>
  );
}

/** Whatever has no control of its own is typed as JSON. */
function JsonField(props: FieldProps) {
  const { value, set, row } = useField<Json | undefined>(props);
  return (
    <Row {...row}>
      <JsonInput value={value} onChange={set} />
    </Row>
  );
}

function JsonInput({ value, onChange }: { value: Json | undefined; onChange(value: Json | undefined): void }) {
  const row = useRow();
  const read = (text: string) => {
    try {
      onChange(text.trim() ? JSON.parse(text) : undefined);
    } catch {
      row.complain('Type JSON, such as 2, [0.5, 0] or "red".');
    }
  };
  return <TextInput class="formula" value={JSON.stringify(value) ?? ""} onChange={read} />;
}

function ObjectField(props: FieldProps) {
  const { value, set, row, isOptional } = useField<JsonObject | undefined>(props);
  return (
    <fieldset class="group">
      <legend>{row.label}</legend>
      {value || !isOptional ? (
        <Members {...props} />
      ) : (
        <Button icon="plus" onClick={() => set(startingValue(props.parameter))}>
          Set
        </Button>
      )}
      <ErrorText error={row.error} />
    </fieldset>
  );
}

/** One object is open at a time, so that a thousand bodies do not make ten thousand controls. */
function ListField(props: FieldProps) {
  const { value = [], set, row } = useField<Json[] | undefined>(props);
  const { items = {}, minItems = 0, maxItems = Number.POSITIVE_INFINITY } = props.parameter;
  const [opened, setOpened] = useState(0);
  const noun = items.title || "Item";
  const add = () => {
    set([...value, startingValue(items)]);
    setOpened(value.length);
  };
  return (
    <fieldset class="group">
      <legend>{row.label}</legend>
      {value.map((_, i) => {
        const [path, title] = [[...props.path, i], `${noun} ${i + 1}`];
        const remove = (
          <Button
            icon="trash"
            label={`Delete ${title}`}
            disabled={value.length <= minItems}
            onClick={() => set(splice(value, i, 1))}
          />
        );
        return items.properties ? (
          <Card
            key={i}
            title={title}
            actions={remove}
            open={opened === i}
            onToggle={(open) => setOpened(open ? i : -1)}
          >
            <Members path={path} parameter={items} />
          </Card>
        ) : (
          <div key={i} class="list-item">
            <Field path={path} parameter={{ ...items, title }} />
            {remove}
          </div>
        );
      })}
      <Button icon="plus" disabled={value.length >= maxItems} onClick={add}>
        Add {noun.toLowerCase()}
      </Button>
      <ErrorText error={row.error} />
    </fieldset>
  );
}

const fields: Record<string, ComponentType<FieldProps>> = {
  number: NumberField,
  integer: NumberField,
  boolean: BooleanField,
  choice: ChoiceField,
  mix: MixField,
  text: TextField,
  color: ColorField,
  vector: VectorField,
  range: RangeField,
  formula: FormulaField,
  object: ObjectField,
  list: ListField,
};
