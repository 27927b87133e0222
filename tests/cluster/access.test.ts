// Tokens, cookies and links on two replicas, and while their database is away.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { send, until } from "../support/api.ts";
import { type Cluster, startCluster } from "../support/cluster.ts";
import { output } from "../support/command_line.ts";
import { bearer, member, startSession, Team } from "../support/team.ts";
import { watch } from "../support/viewer.ts";

let cluster: Cluster;
before(async () => {
  cluster = await startCluster();
});
after(() => cluster.stop());

test("what one replica grants holds on another, also in an outage, until any process revokes it", async (t) => {
  const { env, directEnv } = await cluster.newStores();
  const [one, two] = [await Team.open(t, { env }), await Team.open(t, { env })];
  const ada = await member(two.server.url, (await one.add("ada")).secret);
  for (const { secret } of [ada, one.admin]) {
    const [Cookie] = (await one.admin.post("login", { token: secret })).headers["set-cookie"]?.[0].split(";") ?? [];
    (await send(ada.url("me"), "GET", undefined, { Cookie })).expect(200);
    const stream = ada.url(`sessions/${await startSession(ada)}/stream`);
    const tab = await watch(stream, { headers: { Cookie, Origin: two.server.url } });
    (await send(one.admin.url("logout"), "POST", undefined, { Cookie })).expect(204);
    assert.equal(await tab.closed, 4401);
    (await send(ada.url("me"), "GET", undefined, { Cookie })).expect(401);
  }
  const id = await startSession(ada);
  const guest = await two.share(ada, `sessions/${id}`, { kind: "steer" });
  const viewers = [await ada.watch(id), await guest.watch(id)];

  await cluster.postgres.stop();
  const stranger = await ada.get("me", bearer("not known here"));
  assert.deepEqual([stranger.status, stranger.headers["retry-after"]], [503, "5"]);
  (await guest.post(`sessions/${id}/commands`, { type: "play" })).expect(200);
  for (const viewer of viewers) await viewer.next(2);
  await (await ada.watch(id)).close();

  await cluster.postgres.start();
  await until("the database", async () => (await one.admin.delete(`links/${guest.link.id}`)).status !== 503);
  assert.equal(await viewers[1].closed, 4401);
  await viewers[0].next(2);
  output("carom token revoke ada", { env: directEnv });
  assert.equal(await viewers[0].closed, 4401);
});
