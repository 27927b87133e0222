import { useEffect, useState } from "preact/hooks";
import { fromNow } from "../model/numbers";
import { call, listAll, request, route } from "../net/api";
import type { Link } from "../net/types";
import type { LiveSession } from "../state/live-session";
import { linkTo } from "../state/router";
import { caller, server } from "../state/server";
import { Button } from "../ui/button";
import { CopyBox, Dialog, openDialog } from "../ui/dialog";
import { ErrorText } from "../ui/row";
import { SaveDialog } from "./saving";

/** On an open server an address is all that anyone needs. With tokens, a link carries a secret of its own. */
export function ShareDialog({ session }: { session: LiveSession }) {
  const workspace = session.workspace.value;
  const isOpen = !server.value?.info.token_required;
  const keepRunning = () => session.updateWorkspace({ shared: true });
  const saveFirst = () =>
    openDialog(<SaveDialog session={session} onSaved={() => openDialog(<ShareDialog session={session} />)} />);
  return (
    <Dialog title="Share">
      <h3>This session</h3>
      <p>Whoever opens the link joins you in this session.</p>
      {isOpen ? (
        <CopyBox label="Link to this session" text={linkTo("session", session.id)} onTake={keepRunning} />
      ) : (
        <SessionLinks id={session.id} onMade={keepRunning} />
      )}
      <h3>The saved scene</h3>
      <p>Each visitor gets the saved scene in a session of their own.</p>
      {!workspace.saved ? (
        <Button icon="save" onClick={saveFirst}>
          Save to get a link
        </Button>
      ) : isOpen ? (
        <CopyBox label="Link to the saved scene" text={linkTo("scene", workspace.saved.name)} />
      ) : (
        <SceneLinks name={workspace.saved.name} />
      )}
      {workspace.saved && session.isUnsaved.value && (
        <p class="hint">They will not see your latest changes until you save.</p>
      )}
    </Dialog>
  );
}

function SessionLinks({ id, onMade }: { id: string; onMade(): void }) {
  const { make, list } = useLinks(route`sessions/${id}/links`, ({ session }) => session === id);
  const offer = (kind: Link["kind"]) => () => {
    onMade();
    return make({ kind });
  };
  return (
    <>
      <div class="actions">
        <Button icon="eye" onClick={offer("watch")}>
          New watch-only link
        </Button>
        <Button icon="pen" onClick={offer("steer")}>
          New steering link
        </Button>
      </div>
      {list}
    </>
  );
}

function SceneLinks({ name }: { name: string }) {
  const { make, list } = useLinks(
    route`scenes/${name}/links`,
    ({ scene, owner }) => scene === name && owner === caller.value?.owner,
  );
  const [visitors, setVisitors] = useState("30");
  const isCount = /^\s*[1-9]\d*\s*$/.test(visitors);
  return (
    <>
      <div class="actions link-terms">
        <Button icon="link" disabled={!isCount} onClick={() => make({ visitors: Number(visitors) })}>
          New link
        </Button>
        <label>
          for up to
          <input
            type="text"
            inputMode="numeric"
            class="text"
            value={visitors}
            aria-invalid={!isCount}
            onInput={(event) => setVisitors(event.currentTarget.value)}
          />
          visitors at a time
        </label>
      </div>
      <ErrorText error={isCount ? undefined : "Type the number of visitors, such as 30."} />
      {list}
    </>
  );
}

const titleOf = ({ kind, visitors }: Link) =>
  ({ watch: "Watch-only link", steer: "Steering link", visit: `Link for ${visitors} at a time` })[kind];

/** The links to one thing. The server tells a link's secret once, so only those made here can be copied. */
function useLinks(url: string, isWanted: (link: Link) => boolean) {
  const [links, setLinks] = useState<Link[]>([]);
  const [error, setError] = useState<string>();
  const attempt = (task: Promise<(before: Link[]) => Link[]>) => {
    setError(undefined);
    return task.then(setLinks, (failure) => setError(failure.message));
  };
  useEffect(() => {
    const merge = (found: Link[]) => (made: Link[]) => [
      ...made,
      ...found.filter((link) => isWanted(link) && !made.some(({ id }) => id === link.id)).reverse(),
    ];
    void attempt(listAll<Link>(route`links`).then(merge));
  }, [url]);
  const make = (body: object) => attempt(call<Link>("POST", url, body).then((link) => (others) => [link, ...others]));
  const revoke = (id: string) =>
    attempt(request("DELETE", route`links/${id}`).then(() => (all) => all.filter((link) => link.id !== id)));

  const list = (
    <>
      <ErrorText error={error} />
      <ul class="links">
        {links.map((link) => (
          <li key={link.id}>
            <b>{titleOf(link)}</b>
            <span class="hint">
              Made {fromNow(Date.parse(link.created_at))}
              {link.expires_at && `, expires ${fromNow(Date.parse(link.expires_at))}`}
            </span>
            <Button onClick={() => revoke(link.id)}>Revoke</Button>
            {link.token && <CopyBox label={titleOf(link)} text={linkTo("link", link.token)} />}
            {link.token && <p class="hint">It needs no token. Copy it now: it is not shown again.</p>}
          </li>
        ))}
      </ul>
    </>
  );
  return { make, list };
}
