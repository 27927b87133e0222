// Sessions in PostgreSQL: they move between replicas, and catch up after the database has been away.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { until } from "../support/api.ts";
import { type Cluster, startCluster } from "../support/cluster.ts";
import { startServer } from "../support/server.ts";
import { SteeredSession } from "../support/session.ts";
import { Team } from "../support/team.ts";
import { freePorts } from "../support/wire.ts";

let cluster: Cluster;
before(async () => {
  cluster = await startCluster();
});
after(() => cluster.stop());

const discs = { kind: "discs", groups: [{ count: 10, radius: 0.4, speed: 3 }] };
const disc = { type: "add", body: { position: [8, 8], radius: 0.5 } };

test("a session goes on at one other replica when its own is killed, and returns when that is back", async (t) => {
  const stores = await cluster.newStores();
  const ports = await freePorts(3);
  const env = { ...stores.env, CAROM_PEERS: ports.map((port) => `127.0.0.1:${port}`).join() };
  const teams = await Promise.all(ports.map((port) => Team.open(t, { port, env })));
  const first = await SteeredSession.start(teams[0].admin, discs);
  const [second, third] = [1, 2].map((i) => new SteeredSession(teams[i].admin, first.id));
  const guest = await teams[1].share(teams[1].admin, first.path, { kind: "steer" });
  await first.post("recording");
  await first.step(20);
  await first.command(disc);
  await first.step(20);
  const frame = await first.frame();
  assert.equal(await second.still(), frame);

  await teams[0].server.kill();
  const viewer = await guest.watch(first.id);
  assert.equal((await viewer.message("state")).session.recording, true);
  assert.equal(await third.frame(), frame);
  await third.command(disc);
  await viewer.message("state", ({ session }) => session.history.commands === 2);
  assert.equal(await second.still(), await third.still());

  const back = await startServer({ port: ports[0], env: { ...env, CAROM_TOKEN: teams[0].admin.secret } });
  t.after(back.kill);
  assert.equal(await first.count(), 12);
  assert.equal(await viewer.closed, 1013);
  await second.post("undo");
  assert.equal(await first.frame(), frame);
});

test("what is done while the database is away is stored when it is back", async (t) => {
  const stores = await cluster.newStores();
  const team = await Team.open(t, { env: stores.env });
  const session = await SteeredSession.start(team.admin, discs);
  await cluster.postgres.stop();
  await session.command(disc);
  await session.step(20);
  const frame = await session.frame();
  await cluster.postgres.start();
  await until("the save", () => stores.sql("SELECT state::json->'present'->>'time' FROM sessions").trim() !== "0");
  await team.server.kill();
  await Team.open(t, { env: stores.env, port: team.server.port });
  assert.equal(await session.frame(), frame);
});
