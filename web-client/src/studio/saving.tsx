import { useState } from "preact/hooks";
import { hasStatus, request, route } from "../net/api";
import type { LiveSession } from "../state/live-session";
import { notify } from "../state/notices";
import { Button } from "../ui/button";
import { closeDialog, Dialog, openDialog } from "../ui/dialog";
import { ErrorText } from "../ui/row";

async function save(session: LiveSession, name: string, condition: Record<string, string>): Promise<void> {
  const response = await request("PUT", route`scenes/${name}`, session.scene.value, condition);
  session.updateWorkspace({ saved: { name, etag: response.headers.get("ETag") }, baseline: await response.json() });
  notify({ text: `Saved as ${name}.` });
}

/** Saves under the name that it has. It asks first if it has none, or if someone else has saved over it since. */
export async function saveAgain(session: LiveSession): Promise<void> {
  const { saved } = session.workspace.value;
  if (!saved) return openDialog(<SaveDialog session={session} />);
  try {
    await save(session, saved.name, saved.etag ? { "If-Match": saved.etag } : {});
  } catch (error) {
    if (!hasStatus(error, 412)) throw error;
    openDialog(<SaveDialog session={session} wasChanged />);
  }
}

export function SaveDialog({
  session,
  wasChanged,
  onSaved = closeDialog,
}: {
  session: LiveSession;
  wasChanged?: boolean;
  onSaved?(): void;
}) {
  const [name, setName] = useState(session.title.value);
  const [conflict, setConflict] = useState(
    wasChanged ? "Someone has changed the saved scene since you opened it." : undefined,
  );
  const [error, setError] = useState<string>();
  const submit = async (event: Event) => {
    event.preventDefault();
    try {
      await save(session, name.trim(), conflict ? {} : { "If-None-Match": "*" });
      onSaved();
    } catch (failure) {
      if (hasStatus(failure, 412)) setConflict("A saved scene has that name already.");
      else setError((failure as Error).message);
    }
  };
  const rename = (text: string) => {
    setName(text);
    setConflict(undefined);
    setError(undefined);
  };
  return (
    <Dialog title="Save scene">
      <form onSubmit={submit}>
        <label class="stacked">
          Name
          <input
            type="text"
            class="text"
            value={name}
            required
            pattern=".*\S.*"
            onFocus={(event) => event.currentTarget.select()}
            onInput={(event) => rename(event.currentTarget.value)}
          />
        </label>
        <ErrorText error={error ?? (conflict && `${conflict} Replace it, or choose another name.`)} />
        <p class="hint">It is kept on the server, and appears in the gallery.</p>
        <div class="actions end">
          <Button onClick={closeDialog}>Cancel</Button>
          <Button type="submit" look="primary">
            {conflict ? "Replace" : "Save"}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
