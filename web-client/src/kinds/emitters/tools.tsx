// The bar under the picture: what a tap does, and the buttons that add and remove.
import { useSignal } from "@preact/signals";
import { type JsonObject, splice } from "../../model/json";
import { humanize, parameterAt } from "../../model/schema";
import type { Point } from "../../model/view";
import { preference } from "../../state/storage";
import { useSession } from "../../studio/context";
import { usePictureTool } from "../../studio/gestures";
import { OnPicture } from "../../studio/picture";
import { Button } from "../../ui/button";
import { Select } from "../../ui/inputs";
import { ErrorText } from "../../ui/row";
import { Handles } from "./handles";
import { isPlaced, type List, newForce, partsOf, pullsDown, type Selection } from "./parts";

const showsHandles = preference("emitter-handles", true);

export function Tools() {
  const session = useSession();
  const selection = useSignal<Selection>();
  const [emitters, forces] = [partsOf(session, "emitters"), partsOf(session, "forces")];
  const [launches, follows] = [pullsDown(forces), emitters.some(({ follow_pointer }) => follow_pointer)];
  usePictureTool({
    cursor: launches || follows ? "crosshair" : undefined,
    tap: launches ? (screen) => session.command({ type: "launch", screen, aim: true }) : undefined,
    // A finger has no other way to lead an emitter.
    press: () => (follows ? {} : undefined),
  });

  const add = (list: List, make: (position: Point) => JsonObject) => {
    // Each goes a little further round the middle, so that none hides another.
    const turn = 2.4 * [...emitters, ...forces].filter(isPlaced).length;
    const position = session.camera.pointAt([0.5 + 0.1 * Math.sin(turn), 0.5 + 0.17 * Math.cos(turn)]) ?? [0, 0];
    const parts = partsOf(session, list) as JsonObject[];
    session.set([list], [...parts, make(position as Point)]);
    selection.value = { list, index: parts.length };
    showsHandles.value = true;
  };
  const remove = ({ list, index }: Selection) => {
    session.set([list], splice(partsOf(session, list) as JsonObject[], index, 1));
    selection.value = undefined;
  };
  const chosen = selection.value;
  const selected = showsHandles.value && chosen && partsOf(session, chosen.list)[chosen.index] ? chosen : undefined;
  const refusal = session.refusal.value;

  return (
    <div class="dock">
      <div class="tool-bar emitter-tools" role="toolbar" aria-label="Tools">
        <Button icon="plus" label="Place an emitter" onClick={() => add("emitters", (position) => ({ position }))}>
          Emitter
        </Button>
        <Select
          label="Place a force"
          value=""
          options={parameterAt(session.schema.value, ["forces", 0, "type"])?.enum ?? []}
          describe={(type) => humanize(type) || "Add a force"}
          onChange={(type) => type && add("forces", (position) => newForce(type, position))}
        />
        <Button
          icon="trash"
          label="Remove the selected handle"
          disabled={!selected}
          onClick={() => selected && remove(selected)}
        />
        {refusal && /^\/(emitters|forces)(\/\d+\/(position|vector))?$/.test(refusal.pointer) ? (
          <ErrorText error={refusal.detail} />
        ) : (
          <p class="hint wide-only">{launches ? "Tap the sky to launch a rocket." : "Rockets need gravity."}</p>
        )}
        <Button
          icon="eye"
          look="quiet"
          class="icon-when-narrow"
          label="Handles"
          aria-pressed={showsHandles.value}
          onClick={() => {
            showsHandles.value = !showsHandles.value;
          }}
        >
          Handles
        </Button>
      </div>
      {showsHandles.value && <OnPicture>{(view) => <Handles {...{ view, selection, remove }} />}</OnPicture>}
    </div>
  );
}
