// What the studio says over the picture whenever the stream is not simply playing.
import { useComputed } from "@preact/signals";
import { useState } from "preact/hooks";
import { isWaiting } from "../net/waiting";
import { permissions } from "../state/server";
import { Button } from "../ui/button";
import { WaitingNotice } from "../ui/notices";
import { useSession } from "./context";

export function Status() {
  const session = useSession();
  const { stream } = session;
  const connection = stream.connection.value;
  const [knowsOfJpeg, setKnowsOfJpeg] = useState(false);
  const slowSpeed = useComputed(() => {
    const speed = session.stats.value?.speed ?? 1;
    return speed < 0.95 && !session.paused.value ? Math.max(1, Math.round(100 * speed)) : undefined;
  }).value;
  if (connection.state === "lost")
    return (
      <div class="notice busy">
        <p>
          {connection.reason} Reconnecting… {permissions.value.steer && "Your changes are kept."}
        </p>
        <Button onClick={() => stream.retryNow()}>Try now</Button>
      </div>
    );
  if (session.aspect.value === undefined)
    return (
      <div class="notice busy">
        <p>{connection.state === "open" ? "Drawing the first frame…" : "Connecting…"}</p>
      </div>
    );
  if (isWaiting.value) return <WaitingNotice />;
  if (slowSpeed)
    return (
      <div class="notice slight">
        <p>Slowed to {slowSpeed}% of real time: the server cannot simulate this scene any faster.</p>
      </div>
    );
  if (!stream.jpegReason.value || knowsOfJpeg) return null;
  return (
    <div class="notice">
      <p>Streaming JPEG. {stream.jpegReason.value}</p>
      <Button icon="close" label="Dismiss" onClick={() => setKnowsOfJpeg(true)} />
    </div>
  );
}
