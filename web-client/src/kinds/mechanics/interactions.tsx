// Editors for springs, rods, ropes and gravitation, and for other keys that name a particle.
import { type FieldProps, useField } from "../../inspector/binding";
import { Members } from "../../inspector/field";
import { splice } from "../../model/json";
import { offset } from "../../model/space";
import type { LiveSession } from "../../state/live-session";
import { useSession } from "../../studio/context";
import { Button } from "../../ui/button";
import { NumberControl, Select } from "../../ui/inputs";
import { Row } from "../../ui/row";
import { OpenList } from "./fields";
import { type Interaction, interactionsOf, nameOfId, particlesOf, particleWithId, selectedIndex } from "./lab";

const idsOf = (session: LiveSession) => particlesOf(session).flatMap(({ id }) => id ?? []);

/** The ends for a new link: the selected particle and one before it in the list, or else any two that are not joined. */
function freeEnds(session: LiveSession): number[] {
  const ids = idsOf(session);
  const joined = new Set(interactionsOf(session).map(({ between = [] }) => String([...between].sort())));
  const order = ids.map((_, i) => (i + Math.max(selectedIndex(session), 1)) % ids.length);
  const pairs = order.filter((i) => i > 0).map((i) => ids.slice(i - 1, i + 1));
  const canMove = (ends: number[]) => ends.some((id) => !particleWithId(session, id).fixed);
  return pairs.slice(0, 200).find((ends) => !joined.has(String([...ends].sort())) && canMove(ends)) ?? pairs[0] ?? [];
}

/** A new spring is at rest where its ends start, as a rod or a rope without a length is. */
function newInteraction(session: LiveSession, type: string, between = freeEnds(session)): Interaction {
  if (type === "gravitation") return { type };
  const [from = [0, 0, 0], to = [0, 0, 0]] = between.map((id) => particleWithId(session, id).position);
  const length = Number(Math.hypot(...offset(to, from, -1)).toPrecision(6));
  return { type, between, ...(type === "spring" && { length }) };
}

export function InteractionList(props: FieldProps) {
  const session = useSession();
  const { value = [], set } = useField<Interaction[] | undefined>(props);
  const hasTwo = idsOf(session).length >= 2;
  return (
    <OpenList {...props} noun="interaction" Item={Members}>
      {["rod", "rope", "spring", "gravitation"].map((type) => (
        <Button
          key={type}
          icon="plus"
          disabled={!hasTwo}
          onClick={() => set([...value, newInteraction(session, type)])}
        >
          Add {type}
        </Button>
      ))}
      {!hasTwo && <p class="hint">Each of these needs two particles.</p>}
    </OpenList>
  );
}

export function InteractionType(props: FieldProps) {
  const session = useSession();
  const { value, row } = useField<string>(props);
  const path = props.path.slice(0, -1);
  const { between } = session.get(path) as Interaction;
  return (
    <Row {...row}>
      <Select
        value={value}
        options={props.parameter.enum ?? []}
        onChange={(type) => session.set(path, newInteraction(session, type, between), props.path)}
      />
    </Row>
  );
}

/** The schema's default is a spring's. A rod or a rope has none. */
export function LengthField({ path, parameter }: FieldProps) {
  const isSpring = useSession().get([...path.slice(0, -1), "type"]) === "spring";
  const { value, set, row } = useField<number | undefined>({
    path,
    parameter: { ...parameter, default: isSpring ? parameter.default : undefined },
  });
  return (
    <Row {...row} unit={parameter["x-unit"]}>
      <NumberControl
        value={value}
        onChange={set}
        range={isSpring ? parameter["x-slider"] : undefined}
        placeholder={isSpring ? undefined : "as at the start"}
      />
    </Row>
  );
}

interface ChooserProps {
  value: number | undefined;
  onChange(id: number | undefined): void;
  ids: (number | undefined)[];
  label?: string;
}

function ParticleChooser({ value, onChange, ids, label }: ChooserProps) {
  const session = useSession();
  return (
    <Select
      label={label}
      value={String(value ?? "")}
      options={ids.map((id) => String(id ?? ""))}
      describe={(id) => (id ? nameOfId(session, Number(id)) : "None")}
      onChange={(id) => onChange(id ? Number(id) : undefined)}
    />
  );
}

export function FollowField(props: FieldProps) {
  const { value, set, row } = useField<number | undefined>(props);
  return (
    <Row {...row}>
      <ParticleChooser value={value} onChange={set} ids={[undefined, ...idsOf(useSession())]} />
    </Row>
  );
}

export function EndsField(props: FieldProps) {
  const { value = [], set, row } = useField<number[]>(props);
  const ids = idsOf(useSession());
  return (
    <Row {...row}>
      {value.map((end, i) => (
        <ParticleChooser
          key={i}
          label={i ? "second" : "first"}
          value={end}
          ids={ids.filter((id) => id !== value[1 - i])}
          onChange={(id = end) => set(splice(value, i, 1, id))}
        />
      ))}
    </Row>
  );
}
