// What this browser remembers of each session it has been in, so that neither a reload nor the session's end loses work.
import type { History } from "../model/history";
import { equal, type JsonObject } from "../model/json";
import type { Output } from "../model/output";
import type { Change } from "../net/outbox";
import { caller } from "./server";
import { load, store, storedKeys } from "./storage";

export type Tab = "scene" | "timeline" | "render";

/** The studio's own state for a session, which the server does not know. */
export interface Workspace {
  title?: string;
  /** The scene as it was opened or last saved. An imported one has none. */
  baseline?: JsonObject;
  saved?: { name: string; etag: string | null };
  /** This browser made the session, so it follows this window's size, and ends when the user leaves it. */
  owned?: boolean;
  /** A link to the session was given out, so it does not end when the user leaves. */
  shared?: boolean;
  tab?: Tab;
  output?: Output;
}

export interface Draft {
  /** The session's id, then those of the ended sessions that it replaced, so that their links still lead here. */
  ids: [string, ...string[]];
  scene: JsonObject;
  workspace: Workspace;
  updatedAt: number;
  pausedAt?: number;
  unconfirmed?: Change[];
  history?: History;
  thumbnail?: string;
}

const maxUntouched = 10;

/** People who share a browser have drafts of their own. The admin's keep the keys from before there were others. */
function keyStart(): string {
  const { owner = "admin", link } = caller.peek() ?? {};
  return link ? "guest:" : owner === "admin" ? "draft:" : `draft@${owner}:`;
}
const keyOf = (draft: Draft) => keyStart() + draft.ids.at(-1);

/** Lists this user's drafts, the newest first. */
export function listDrafts(): Draft[] {
  return storedKeys(keyStart())
    .flatMap((key) => load<Draft>(key) ?? [])
    .sort((a, b) => b.updatedAt - a.updatedAt);
}

export function findDraft(id: string): Draft | undefined {
  return listDrafts().find(({ ids }) => ids.includes(id));
}

export function isUnsaved({ scene, workspace }: Pick<Draft, "scene" | "workspace">): boolean {
  return !equal(scene, workspace.baseline);
}

export function storeDraft(draft: Draft): boolean {
  return store(keyOf(draft), draft) || store(keyOf(draft), { ...draft, history: undefined, thumbnail: undefined });
}

export function discardDraft(draft: Draft): void {
  store(keyOf(draft), undefined);
}

/** Forgets old drafts that hold no work. Unsaved ones stay until the user discards them, which a guest cannot. */
export function pruneDrafts(): void {
  listDrafts()
    .filter((draft) => !isUnsaved(draft) || caller.peek()?.link)
    .slice(maxUntouched)
    .forEach(discardDraft);
}

export function titleOf({ scene, workspace }: Pick<Draft, "scene" | "workspace">): string {
  return workspace.saved?.name ?? String(scene.name || workspace.title || "Untitled");
}
