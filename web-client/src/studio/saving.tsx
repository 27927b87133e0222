import { useState } from "preact/hooks";
import { hasStatus, request, route } from "../net/api";
import type { LiveSession } from "../state/live-session";
import { notify } from "../state/notices";
import { Button } from "../ui/button";
import { closeDialog, Dialog, openDialog } from "../ui/dialog";
import { ErrorText } from "../ui/row";

const onlyIfNew = { "If-None-Match": "*" };

async function save(session: LiveSession, name: string, condition: Record<string, string>): Promise<void> {
  // A URL cannot hold these two names: they stand for folders.
  if (/^\.\.?$/.test(name)) throw new Error("A name needs more than a dot or two.");
  const response = await request("PUT", route`scenes/${name}`, session.scene.value, condition);
  session.updateWorkspace({ saved: { name, etag: response.headers.get("ETag") }, baseline: await response.json() });
  const isRefused = document.querySelector(".panel [aria-invalid=true]") !== null;
  notify({ text: isRefused ? `Saved as ${name}, without the value that shows an error.` : `Saved as ${name}.` });
}

/** Saves under the name that the scene has. It asks first if there is none, or if the saved scene has changed or gone. */
export async function saveAgain(session: LiveSession): Promise<void> {
  const { saved } = session.workspace.value;
  if (!saved) return openDialog(<SaveDialog session={session} />);
  try {
    await save(session, saved.name, saved.etag ? { "If-Match": saved.etag } : {});
  } catch (error) {
    if (!hasStatus(error, 412)) throw error;
    const isDeleted = await request("HEAD", route`scenes/${saved.name}`).then(
      () => false,
      (failure) => hasStatus(failure, 404),
    );
    openDialog(<SaveDialog session={session} reason={isDeleted ? "deleted" : "changed"} />);
  }
}

interface Props {
  session: LiveSession;
  /** What has happened to the saved scene since it was opened. */
  reason?: "changed" | "deleted";
  onSaved?(): void;
}

export function SaveDialog({ session, reason, onSaved = closeDialog }: Props) {
  const [name, setName] = useState(session.title.value);
  const [conflict, setConflict] = useState(
    reason === "changed" ? "Someone has changed the saved scene since you opened it." : undefined,
  );
  const [error, setError] = useState<string>();
  const attempt = (condition: Record<string, string>) =>
    save(session, name.trim(), condition).then(onSaved, (failure) =>
      hasStatus(failure, 412) ? setConflict("A saved scene has that name already.") : setError(failure.message),
    );
  const rename = (text: string) => {
    setName(text);
    setConflict(undefined);
    setError(undefined);
  };
  // Enter presses Save, which never replaces a scene. Replace is a button of its own.
  return (
    <Dialog title="Save scene">
      <form onSubmit={(event) => event.preventDefault()}>
        {reason === "deleted" && <p>The saved scene has been deleted since you opened it. You can save it again.</p>}
        <label class="stacked">
          Name
          <input
            type="text"
            class="text"
            value={name}
            onFocus={(event) => event.currentTarget.select()}
            onInput={(event) => rename(event.currentTarget.value)}
          />
        </label>
        <ErrorText error={error ?? (conflict && `${conflict} Replace it, or choose another name.`)} />
        <p class="hint">It is kept on the server, and appears in the gallery.</p>
        <div class="actions end">
          {conflict && (
            <Button class="danger apart" onClick={() => attempt({})}>
              Replace
            </Button>
          )}
          <Button onClick={closeDialog}>Cancel</Button>
          <Button type="submit" look="primary" disabled={!name.trim() || !!conflict} onClick={() => attempt(onlyIfNew)}>
            Save
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
