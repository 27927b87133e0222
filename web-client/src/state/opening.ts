// Starts and ends the user's own sessions.
import type { JsonObject } from "../model/json";
import { blankScene } from "../model/schema";
import { frameSize } from "../model/view";
import { call, request, route } from "../net/api";
import type { Session } from "../net/types";
import { type Draft, pruneDrafts, storeDraft, type Workspace } from "./drafts";
import { linkTo } from "./router";
import { server } from "./server";

export function createSession(scene: JsonObject, paused = false): Promise<Session> {
  const size = frameSize({ width: innerWidth, height: innerHeight }, 1);
  return call("POST", route`sessions`, { scene, paused, ...size });
}

/** Sessions that this page has asked to end, and that the server may still list for a moment. */
export const endingSessions = new Set<string>();

export function endSession(id: string): void {
  endingSessions.add(id);
  // If this fails, the server ends the session when it has been idle for long enough.
  request("DELETE", route`sessions/${id}`).catch(() => endingSessions.delete(id));
}

async function start(source: JsonObject, describe: (filledIn: JsonObject) => Workspace): Promise<string> {
  const { id, scene } = await createSession(source, matchMedia("(prefers-reduced-motion)").matches);
  const draft: Draft = { ids: [id], scene, workspace: { ...describe(scene), owned: true }, updatedAt: Date.now() };
  pruneDrafts();
  storeDraft(draft);
  return id;
}

/** Starts a session of a preset or a saved scene, and gives its id. */
export async function openNamed(source: "preset" | "scene", name: string): Promise<string> {
  const response = await request("GET", source === "preset" ? route`presets/${name}` : route`scenes/${name}`);
  const saved = source === "scene" ? { name, etag: response.headers.get("ETag") } : undefined;
  return start(await response.json(), (baseline) => ({ title: name, baseline, saved }));
}

export function openBlank(kind: string): Promise<string> {
  return start(blankScene(kind, server.peek()?.schema.$defs[kind] ?? {}), (baseline) => ({ baseline }));
}

/** Opens a scene file, or a picture or video that carries its scene. */
export async function openFile(file: File): Promise<void> {
  // A scene lies within the first 8 MiB of any file that carries one, so a long video need not be sent whole.
  // One byte more lets the server tell a scene file that is too large from one that is cut short.
  const head = file.slice(0, 8 * 2 ** 20 + 1);
  const scene = await call<JsonObject>("POST", route`import`, head).catch((error) => {
    throw new Error(`Could not open ${file.name}: ${error.message}`);
  });
  location.assign(linkTo("session", await start(scene, () => ({ title: file.name.replace(/\.\w+$/, "") }))));
}
