import type { Path } from "../model/json";
import { formatNumber, round } from "../model/numbers";
import { select } from "../state/selection";
import { useSession } from "../studio/context";
import { Button } from "../ui/button";
import { Icon } from "../ui/icons";

/** Says that the timeline holds a key, or from when it will, and offers the two ways to change it. */
export function TakeoverNote({ path }: { path: Path }) {
  const session = useSession();
  const takeover = session.holds.takeovers.value.get(path.join("."));
  if (!takeover) return null;
  const holder = session.holds.holderOf(path);
  const entry = holder ?? takeover.entry;
  const ahead =
    takeover.time > 0
      ? `The timeline takes over at ${formatNumber(round(takeover.time, 2))} s`
      : "The timeline starts from this value";
  // A performance that sets the key at once leaves no moment at which its starting value counts.
  const hasStart = takeover.time > 0 || session.timeline[takeover.entry]?.type === "animate";
  const showEntry = () => {
    select(["timeline"], entry);
    session.updateWorkspace({ tab: "timeline" });
  };
  const rewind = () => {
    session.command({ type: "pause" });
    session.command({ type: "seek", time: 0 });
  };
  return (
    <p class="takeover">
      <Icon name="keyFrame" />
      <span>{holder === undefined ? ahead : "Held by the timeline"}</span>
      {holder !== undefined && hasStart && (
        <Button icon="rewind" label="Go to the start, to change the starting value" onClick={rewind} />
      )}
      <Button look="quiet" title="Show it in the Timeline tab" onClick={showEntry}>
        Entry {entry + 1}
      </Button>
    </p>
  );
}
