// Editors for forces, paths, events and their actions.
import type { ComponentChildren, ComponentType } from "preact";
import { type FieldProps, useField } from "../../inspector/binding";
import { Field, Members } from "../../inspector/field";
import { type Json, type JsonObject, splice } from "../../model/json";
import { useSession } from "../../studio/context";
import { Button } from "../../ui/button";
import { ColorInput, Select, Switch, TextInput } from "../../ui/inputs";
import { ErrorText, Row } from "../../ui/row";

/** Three formulas, called for example F1 x, F1 y and F1 z. */
function Formulas({ path, parameter, name }: FieldProps & { name: string }) {
  const { items = {} } = parameter;
  const names = [...(items["x-variables"] ?? []), ...Object.keys(useSession().get(["parameters"]) ?? {})];
  const description = `${parameter.description} Variables: ${names.join(" ")}.`;
  return (
    <div class="formulas">
      {[..."xyz"].map((axis, i) => (
        <Field key={axis} path={[...path, i]} parameter={{ ...items, description, title: `${name} ${axis}` }} />
      ))}
    </div>
  );
}

export const PathField = (props: FieldProps) => <Formulas {...props} name="Path" />;

interface ListProps extends FieldProps {
  noun: string;
  Item: ComponentType<FieldProps>;
  /** What a new item is. A list without one has buttons of its own as children. */
  fresh?: Json;
  children?: ComponentChildren;
}

/** A list whose items are all in sight, each under a heading of its own. */
export function OpenList({ noun, fresh, Item, children, ...props }: ListProps) {
  const { value = [], set, row } = useField<Json[] | undefined>(props);
  return (
    <>
      {value.map((_, i) => (
        <fieldset key={i} class="group entry">
          <legend>
            {props.parameter.items?.title} {i + 1}
          </legend>
          <Button icon="trash" label={`Delete ${noun} ${i + 1}`} onClick={() => set(splice(value, i, 1))} />
          <Item path={[...props.path, i]} parameter={props.parameter.items ?? {}} />
        </fieldset>
      ))}
      <div class="adder">
        {fresh && (
          <Button icon="plus" onClick={() => set([...value, fresh])}>
            Add {noun}
          </Button>
        )}
        {children}
      </div>
      <ErrorText error={row.error} />
    </>
  );
}

const Force = (props: FieldProps) => <Formulas {...props} name={`F${Number(props.path.at(-1)) + 1}`} />;

export const ForceList = (props: FieldProps) => (
  <OpenList {...props} noun="force" fresh={["0", "0", "0"]} Item={Force} />
);

export const EventList = (props: FieldProps) => (
  <OpenList {...props} noun="event" fresh={{ when: "z == 0" }} Item={Members} />
);

interface Action extends JsonObject {
  type: string;
  color?: string;
  values?: Record<string, string>;
}

/** Pausing is a switch, recolouring a colour that may be left empty, and setting a formula for each chosen variable. */
export function ActionsField(props: FieldProps) {
  const { value = [], set, row } = useField<Action[]>(props);
  const change = (type: string, action?: JsonObject) =>
    set([...value.filter((one) => one.type !== type), ...(action ? [{ type, ...action }] : [])]);
  const variables = props.parameter.items?.properties?.values?.properties ?? {};
  const last = value.findLastIndex(({ type }) => type === "set");
  const unset = Object.keys(variables).filter((name) => value[last]?.values?.[name] === undefined);
  const addVariable = (name: string) =>
    set(
      splice(value, last < 0 ? value.length : last, 1, {
        type: "set",
        values: { ...value[last]?.values, [name]: name },
      }),
    );
  const removeVariable = (index: number, name: string) => {
    const { [name]: _, ...values } = value[index]?.values ?? {};
    set(splice(value, index, 1, ...(Object.keys(values).length > 0 ? [{ type: "set", values }] : [])));
  };
  return (
    <>
      <Row label="Pauses" help="Stops a live session at that very moment. Renders go on.">
        <Switch
          value={value.some(({ type }) => type === "pause")}
          onChange={(on) => change("pause", on ? {} : undefined)}
        />
      </Row>
      <Row
        {...row}
        label="New colour"
        help="The particle's colour from then on. Empty, it keeps its own."
        onReset={undefined}
      >
        <ColorInput
          value={value.findLast(({ type }) => type === "color")?.color ?? ""}
          onChange={(color) => change("color", color ? { color } : undefined)}
        />
      </Row>
      {value.flatMap(({ values = {} }, i) =>
        Object.keys(values).map((name) => (
          <NewValue
            key={`${i} ${name}`}
            path={[...props.path, i, "values", name]}
            parameter={{ ...variables[name], title: `New ${name}` }}
            remove={() => removeVariable(i, name)}
          />
        )),
      )}
      <Row
        label="Sets"
        help="Gives one of the particle's variables a new value, such as -0.8*vx for a bounce off a wall."
      >
        <Select value="" options={unset} describe={(name) => name || "Choose a variable…"} onChange={addVariable} />
      </Row>
    </>
  );
}

function NewValue({ remove, ...props }: FieldProps & { remove(): void }) {
  const { value, set, row } = useField<string>(props);
  return (
    <Row {...row} onReset={undefined}>
      <TextInput class="formula" value={value} onChange={(text) => (text.trim() ? set(text) : remove())} />
      <Button icon="trash" label={`Delete ${row.label}`} onClick={remove} />
    </Row>
  );
}
