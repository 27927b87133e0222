// Sessions outlast their server, their links keep them, and nobody can take all of a server's room for them.
import assert from "node:assert/strict";
import { test } from "node:test";
import { type Json, open, until } from "../support/api.ts";
import { Station } from "../support/jobs.ts";
import { SteeredSession } from "../support/session.ts";
import { bearer, type Member, member, startSession, Team, tinyScene, tinySession } from "../support/team.ts";

const discs = { kind: "discs", groups: [{ count: 10, radius: 0.4, speed: 3 }] };
const disc = { type: "add", body: { position: [8, 8], radius: 0.5 } };
const running = async (who: Member) => (await who.get("sessions")).expect(200).items.map(({ id }: Json) => id);

test("after a crash a session has its recording, its Undo, its links and every confirmed edit", async (t) => {
  const options = { env: { CAROM_TOKEN: "an-admin-token-that-is-too-long-to-guess" } };
  const station = await Station.open(t, options);
  const team = new Team(station.server, await member(station.server.url, options.env.CAROM_TOKEN));
  const ada = await team.add("ada");
  const [session, ended] = [await SteeredSession.start(ada, discs, { name: "Lesson" }), await startSession(ada)];
  const guest = await team.share(ada, session.path, { kind: "steer" });
  await team.share(ada, `sessions/${ended}`, { kind: "watch" });
  (await ada.delete(`sessions/${ended}`)).expect(204);
  await session.post("recording");
  await session.step(20);
  await session.command(disc);
  await session.step(20);
  const viewer = await guest.watch(session.id);
  const seq = viewer.patch({ camera: { zoom: 2 } });
  await viewer.message("state", ({ applied }) => applied === seq);
  await station.crash(options);

  assert.deepEqual(await running(ada), [session.id]);
  assert.deepEqual(
    (await ada.get("links")).json.items.map(({ id }: Json) => id),
    [guest.link.id],
  );
  (await (await team.add("bob")).get(session.path)).expect(404);
  const { session: back } = await (await guest.watch(session.id)).message("state");
  assert.deepEqual([back.name, back.recording, back.scene.camera.zoom, back.history.undo], ["Lesson", true, 2, "edit"]);
  await session.post("undo");
  const frame = await session.frame();
  const { scene } = await session.post("recording/keep");
  assert.equal(await session.still({ scene, start: back.time }), frame);
});

test("a session that played comes back at the time that it had when its server stopped", async (t) => {
  const station = await Station.open(t);
  const session = await SteeredSession.start(station.api, discs, { paused: false });
  const stream = await open(station.api.url(`${session.path}/stream.mjpg`));
  stream.on("error", () => {}).resume();
  const { time } = await until("some play", async () => {
    const now = await session.read();
    return now.time > 0.2 && now;
  });
  assert.equal(await station.server.stop(), 0);
  await station.start();
  assert.ok((await session.read()).time >= time);
});

test("an idle session is put away if it is kept, shared or a visitor's, and otherwise ends", async (t) => {
  const team = await Team.open(t, { args: ["--session-timeout", "1"] });
  const { admin } = team;
  (await admin.put("scenes/lesson", discs)).expect(201);
  const visitor = await team.share(admin, "scenes/lesson", { visitors: 1 });
  const shared = await SteeredSession.start(admin, discs);
  const guest = await team.share(admin, shared.path, { kind: "watch" });
  const plain = await SteeredSession.start(admin, discs);
  const lasting = [
    shared,
    await SteeredSession.start(admin, discs, { keep: true }),
    await SteeredSession.start(visitor, "lesson"),
  ];
  for (const session of lasting) await session.command(disc);
  await until("all to stop", async () => (await running(admin)).length === 0);

  (await admin.get(plain.path)).expect(404);
  (await guest.get(shared.path)).expect(200);
  for (const session of lasting) assert.equal(await session.count(), 11);
  await until("all to stop again", async () => (await running(admin)).length === 0);
  (await admin.delete(`links/${guest.link.id}`)).expect(204);
  (await admin.delete(`links/${visitor.link.id}`)).expect(204);
  (await admin.delete(lasting[1].path)).expect(204);
  for (const { path } of lasting) (await admin.get(path)).expect(404);
});

test("the owner who has the most places gives one up, and gets that session back when there is room", async (t) => {
  const team = await Team.open(t, { args: ["--max-sessions", "4"] });
  const [ada, bob] = [await team.add("ada"), await team.add("bob")];
  const adas: string[] = [];
  for (let i = 0; i < 4; i++) adas.push(await startSession(ada));
  (await ada.post("sessions", tinySession)).expect(429);
  const viewers = [await ada.watch(adas[0]), await ada.watch(adas[1]), await ada.watch(adas[3])];
  for (const viewer of viewers) await viewer.frame();

  const bobs = [await startSession(bob)];
  assert.deepEqual(await running(ada), [adas[0], adas[1], adas[3]]);
  bobs.push(await startSession(bob));
  assert.equal(await Promise.race(viewers.map(({ closed }) => closed)), 1013);
  (await bob.post("sessions", tinySession)).expect(429);
  (await ada.get(`sessions/${adas[2]}`)).expect(429);

  // A session that is kept makes room for its own owner's next.
  (await bob.patch(`sessions/${bobs[0]}`, { keep: true })).expect(200);
  (await bob.delete(`sessions/${await startSession(bob)}`)).expect(204);
  (await ada.get(`sessions/${adas[2]}`)).expect(200);
});

test("a visitor who takes all the memory, or all the exports, locks nobody out", async (t) => {
  const team = await Team.open(t);
  const { admin } = team;
  (await admin.put("scenes/lesson", tinyScene)).expect(201);
  const visitor = await team.share(admin, "scenes/lesson");
  for (const next of [admin, visitor]) {
    const path = `sessions/${await startSession(visitor)}`;
    const { detail } = (await visitor.patch(`${path}/scene`, { simulation: { particles: 2e9 } })).expect(422);
    const particles = Number(/at most (\d+)/.exec(detail)?.[1]);
    (await visitor.patch(`${path}/scene`, { simulation: { particles } })).expect(200);
    (await next.delete(`sessions/${await startSession(next)}`)).expect(204);
    (await visitor.delete(path)).expect(204);
  }

  // Each export is too large for the sockets' buffers, and nobody reads it.
  const large = `sessions/${await startSession(visitor, { set: { "simulation.particles": 2e5 } })}/state.csv`;
  for (let i = 0; i < 4; i++) {
    const stalled = await open(visitor.url(large), "GET", undefined, bearer(visitor.secret));
    t.after(() => stalled.destroy());
  }
  (await visitor.get(large)).expect(429);
  for (const other of [admin, visitor])
    (await other.get(`sessions/${await startSession(other)}/state.csv`)).expect(200);
});
