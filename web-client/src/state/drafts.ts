// What this browser remembers of each session it has been in: the changes that have not reached the server, the
// studio's own settings, and the scene, from which an ended session can be made again.
import { equal, type JsonObject } from "../model/json";
import type { Output } from "../model/output";
import { linkId } from "../net/api";
import { type Change, withChanges } from "../net/outbox";
import { caller } from "./server";
import { load, store, storedKeys } from "./storage";

export type Tab = "scene" | "timeline" | "render";

/** The studio's own state for a session, which the server does not know. */
export interface Workspace {
  title?: string;
  /** The scene as it was opened or last saved. An imported one has none. */
  baseline?: JsonObject;
  saved?: { name: string; etag: string | null };
  /** This browser made the session, so it follows this window's size, and ends when the user leaves with all saved. */
  owned?: boolean;
  /** A link to the session was given out, so it does not end when the user leaves. */
  shared?: boolean;
  tab?: Tab;
  output?: Output;
}

export interface Draft {
  /** The session's id, then those of the ended sessions that it replaced, so that their links still lead here. */
  ids: [string, ...string[]];
  /** The id of the share link that a guest came by. */
  link?: string | null;
  scene: JsonObject;
  workspace: Workspace;
  updatedAt: number;
  pausedAt?: number;
  /** The run has something that the scene lacks: a body added by hand, say, or a take under way. */
  hasHandwork?: boolean;
  /** The changes of all tabs. `tab` names the tab that is to send one, while that is open. */
  unconfirmed?: (Change & { tab?: string })[];
  thumbnail?: string;
}

const maxUntouched = 10;
const guestKeyStart = "guest:";

/** People who share a browser have drafts of their own. The admin's keep the keys from before there were others. */
export function draftKeyStart(): string {
  const { owner = "admin", link } = caller.peek() ?? {};
  return link ? guestKeyStart : owner === "admin" ? "draft:" : `draft@${owner}:`;
}

/** Lists this user's drafts, the newest first. */
export function listDrafts(keyStart = draftKeyStart()): Draft[] {
  return storedKeys(keyStart)
    .flatMap((key) => load<Draft>(key) ?? [])
    .sort((a, b) => b.updatedAt - a.updatedAt);
}

/** Lists what a guest has done under a share link, even one that no longer works. */
export function listGuestDrafts(link = linkId): Draft[] {
  return listDrafts(guestKeyStart).filter((draft) => link && draft.link === link);
}

export function findDraft(id: string): Draft | undefined {
  return listDrafts().find(({ ids }) => ids.includes(id));
}

export function sceneOf({ scene, unconfirmed = [] }: Draft): JsonObject {
  return withChanges(scene, unconfirmed);
}

export function isUnsaved(draft: Draft): boolean {
  const hasCommands = draft.unconfirmed?.some(({ body }) => body.type === "command");
  return Boolean(draft.hasHandwork || hasCommands) || !equal(sceneOf(draft), draft.workspace.baseline);
}

/** Says whether it worked. The drafts of the sessions that this one replaced are forgotten. */
export function storeDraft(draft: Draft, keyStart = draftKeyStart()): boolean {
  const [id, ...replaced] = draft.ids;
  if (!store(keyStart + id, draft) && !store(keyStart + id, { ...draft, thumbnail: undefined })) return false;
  for (const old of replaced) store(keyStart + old, undefined);
  return true;
}

export function discardDraft({ ids }: Draft): void {
  for (const id of ids) store(draftKeyStart() + id, undefined);
}

/** Forgets old drafts that hold no work. Unsaved ones stay until the user discards them, which a guest cannot. */
export function pruneDrafts(): void {
  listDrafts()
    .filter((draft) => !isUnsaved(draft) || caller.peek()?.link)
    .slice(maxUntouched)
    .forEach(discardDraft);
}

/** `sessionName` is the name that the host saved the scene under, which guests know in no other way. */
export function titleOf({ scene, workspace }: Pick<Draft, "scene" | "workspace">, sessionName?: string | null): string {
  return workspace.saved?.name ?? sessionName ?? String(scene.name || workspace.title || "Untitled");
}
