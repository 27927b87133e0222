// Takes. The server keeps the history of every run, and keeping a take puts that history into the scene's timeline.
import type { JsonObject } from "../model/json";
import { call, request, route } from "../net/api";
import type { Session } from "../net/types";
import type { LiveSession } from "./live-session";
import { notify } from "./notices";

/** A take begins with what is on screen. */
export async function startRecording(session: LiveSession): Promise<void> {
  await session.settled();
  await call("POST", route`sessions/${session.id}/recording`, {});
  session.command({ type: "play" });
  await session.settled();
}

/** Makes the run as played the session's scene, and gives that. A take that is under way is kept in it. */
export async function keepAsPlayed(session: LiveSession): Promise<JsonObject> {
  await session.settled();
  if (!session.isRecording.value) await call("POST", route`sessions/${session.id}/recording`, {});
  const { scene } = await call<Session>("POST", route`sessions/${session.id}/recording/keep`);
  await session.catchUp();
  return scene;
}

export async function keepRecording(session: LiveSession): Promise<void> {
  const count = session.timeline.length;
  await keepAsPlayed(session);
  if (session.timeline.length === count) notify({ text: "Nothing was done, so there was nothing to keep." });
  else session.offerUndo("keep", "The performance is in the timeline. Renders will replay it exactly.");
}

/** Goes back to the scene and the moment at which the take began. */
export async function discardRecording(session: LiveSession): Promise<void> {
  await session.settled();
  await request("DELETE", route`sessions/${session.id}/recording?revert=true`);
  await session.catchUp();
  session.offerUndo("discard", "The take was discarded.");
}

/** The run as played, as a scene of its own. The session stays as it is. */
export async function playedScene(session: LiveSession): Promise<JsonObject> {
  await session.settled();
  return call("GET", route`sessions/${session.id}/played`);
}
