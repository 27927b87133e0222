// Recording a performance. The server writes down what is done to the session, and makes timeline entries of it.
import { record } from "../model/history";
import { call, route } from "../net/api";
import type { Session } from "../net/types";
import type { LiveSession } from "./live-session";
import { notify } from "./notices";

/** A recording begins at time 0, or where the session has been paused. */
export async function startRecording(session: LiveSession): Promise<void> {
  await call("POST", route`sessions/${session.id}/recording`, { from: session.paused.value ? session.time.value : 0 });
  session.command({ type: "play" });
}

export async function keepRecording(session: LiveSession): Promise<void> {
  const before = session.scene.value;
  const { scene } = await call<Session>("POST", route`sessions/${session.id}/recording/keep`);
  const count = ({ timeline }: Session["scene"]) => (timeline as unknown[]).length;
  if (count(scene) === count(before)) return notify({ text: "Nothing was done, so there was nothing to keep." });
  session.history.value = record(session.history.value, before, scene, false);
  notify({
    text: "The performance is in the timeline. Renders will replay it exactly.",
    action: { label: "Undo", run: () => session.travel("undo") },
  });
}

export async function discardRecording(session: LiveSession): Promise<void> {
  await call("DELETE", route`sessions/${session.id}/recording`);
}
