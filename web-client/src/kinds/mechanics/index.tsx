// The studio's editor for `mechanics`.
import { type FieldProps, useField } from "../../inspector/binding";
import type { Kind } from "../../inspector/kind";
import { useSession } from "../../studio/context";
import { Segments, Switch } from "../../ui/inputs";
import { Row } from "../../ui/row";
import { Dock, describeView } from "./dock";
import { ActionsField, EventList, ForceList, PathField } from "./fields";
import { EndsField, FollowField, InteractionList, InteractionType, LengthField } from "./interactions";
import { ParameterList } from "./parameters";
import { ParticleList } from "./particles";

function ViewField(props: FieldProps) {
  const { value, set, row } = useField<string>(props);
  return (
    <Row {...row}>
      <Segments value={value} onChange={set} options={props.parameter.enum ?? []} describe={describeView} />
    </Row>
  );
}

/** A switch for one part of the labels, which has nothing to do while they are off. */
function LabelPart(props: FieldProps) {
  const { value, set, row } = useField<boolean>(props);
  return useSession().get(["look", "labels"]) ? (
    <Row {...row}>
      <Switch value={value} onChange={set} />
    </Row>
  ) : null;
}

export const mechanics: Kind = {
  Dock,
  summaries: { camera: () => <>{describeView(String(useSession().get(["camera", "view"])))}</> },
  editors: {
    parameters: ParameterList,
    particles: ParticleList,
    "particles.*.forces": ForceList,
    "particles.*.path": PathField,
    "particles.*.events": EventList,
    "particles.*.events.*.actions": ActionsField,
    interactions: InteractionList,
    "interactions.*.type": InteractionType,
    "interactions.*.between": EndsField,
    "interactions.*.length": LengthField,
    "camera.view": ViewField,
    "camera.follow": FollowField,
    "look.legend": LabelPart,
    "look.readouts": LabelPart,
  },
};
