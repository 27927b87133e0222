// A session's history: Undo, recording from the present, values in force, and pictures and jobs that carry the run.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { connect, type Json } from "../support/api.ts";
import { read, resultOf, submit } from "../support/jobs.ts";
import { startServer } from "../support/server.ts";
import { frameSize, SteeredSession } from "../support/session.ts";
import { watch } from "../support/viewer.ts";

const server = await startServer();
const api = await connect(server.url);
after(() => server.stop());

const discs = { kind: "discs", groups: [{ count: 10, radius: 0.4, speed: 3 }] };
const disc = { type: "add", body: { position: [8, 8], radius: 0.5 } };
const sideways = { world: { gravity: [5, 0] } };
const start = (scene: unknown = discs, options = {}) => SteeredSession.start(api, scene, options);
const view = ({ path }: SteeredSession) => watch(api.url(`${path}/stream`), { hello: { codecs: ["jpeg"] } });

test("Undo takes back the last thing done, as if it had never been, and Redo does it again", async () => {
  const session = await start();
  await session.post("undo", undefined, 409);
  await session.step(30);
  await session.patch(sideways);
  await session.step(30);
  await session.command(disc);
  await session.patch({ look: { exposure: 2 } });
  await session.step(30);
  const played = await session.frame();

  assert.equal((await session.post("undo")).scene.look.exposure, 1);
  assert.equal(await session.count(), 11);
  const { history, time } = await session.post("undo");
  assert.deepEqual([history.undo, history.redo, history.commands, time], ["edit", "add", 0, 1.5]);
  assert.equal(await session.count(), 10);
  await session.post("undo");
  assert.equal(await session.frame(), await session.still({ scene: discs, start: 1.5 }));

  for (let i = 0; i < 3; i++) await session.post("redo");
  assert.equal(await session.frame(), played);
  await session.post("redo", undefined, 409);
});

test("a seek, a reset and a restart start clean, and Undo brings the run back", async () => {
  const session = await start();
  await session.step(20);
  await session.command(disc);
  await session.step(20);
  const played = await session.state();
  for (const leave of [
    () => session.command({ type: "seek", time: 3 }),
    () => session.command({ type: "reset" }),
    () => session.patch({ seed: 2 }),
  ]) {
    await leave();
    assert.equal(await session.count(), 10);
    await session.command({ type: "seek", time: 1 }); // This has no history to drop, and so is no step.
    await session.post("undo");
    assert.equal(await session.state(), played);
  }
});

test("a gesture is one step, a hover is none, and a hover outlasts the undoing of what came before it", async () => {
  const [session, hovered] = [await start(), await start()];
  const hover = { type: "pointer", position: [8, 2] };
  for (const each of [session, hovered]) await each.step(5);
  for (const x of [1, 2, 3]) await session.patch({ world: { gravity: [x, 0] } }, "?gesture=drag");
  assert.equal((await session.read()).history.edits, 2);
  for (const each of [session, hovered]) {
    await each.step(5);
    await each.command(hover);
    await each.step(30);
  }
  const viewer = await view(session);
  viewer.send({ type: "undo", seq: 1 });
  const { history } = (await viewer.message("state", ({ applied }) => applied === 1)).session;
  assert.deepEqual([history.undo, history.edits, history.pointer], [null, 0, 1]);
  assert.equal(await session.state(), await hovered.state());

  viewer.send({ type: "command", seq: 2, command: { ...hover, down: true } });
  assert.equal((await viewer.message("history")).history.undo, "pointer");
  await viewer.close();
});

test("a recording starts from what is on screen, and keeping or discarding it can be undone", async () => {
  const session = await start();
  await session.step(20);
  await session.command(disc);
  await session.step(10);
  const before = await session.frame();
  await session.post("recording");
  assert.equal(await session.frame(), before);
  await session.patch(sideways);
  await session.step(30);
  const performed = await session.frame();

  const discarded = (await api.delete(`${session.path}/recording?revert=true`)).expect(200);
  assert.deepEqual([discarded.scene.world.gravity, await session.frame()], [[0, -9.81], before]);
  assert.equal((await session.post("undo")).recording, true);
  assert.equal(await session.frame(), performed);

  const { scene, time } = await session.post("recording/keep");
  assert.deepEqual([time, await session.frame()], [0.5, before]);
  assert.equal(await session.still({ scene, start: 1 }), performed);
  const undone = await session.post("undo");
  assert.deepEqual([undone.scene, undone.recording, undone.history.undo], [discarded.scene, false, "add"]);
  assert.equal(await session.frame(), before);
});

test("the keys that the timeline holds are told with their values in force", async () => {
  const steps = [[60, { type: "edit", set: { "world.gravity": [5, 0] } }]];
  const zoom = { type: "animate", at: 2, duration: 2, path: "camera.zoom", to: 3, easing: "linear" };
  const session = await start({ ...discs, timeline: [{ type: "performance", steps }, zoom] });
  assert.deepEqual((await session.step(59)).held, []);
  const viewer = await view(session);
  const { held } = await session.command({ type: "seek", time: 3 });
  assert.deepEqual(held, [
    { path: "camera.zoom", value: 2, entry: 1 },
    { path: "world.gravity", value: [5, 0], entry: 0 },
  ]);
  assert.deepEqual((await viewer.message("held")).held, held);

  // An edit of such a key changes its starting value, and so the run.
  const before = await session.frame();
  const scene = await session.patch({ world: { gravity: [0, 5] } });
  assert.notEqual(await session.frame(), before);
  assert.equal(await session.frame(), await session.still({ scene, start: 3 }));
  await viewer.close();
});

test("an animation of something that was added on the way applies the settings from the start", async () => {
  const session = await start({ kind: "emitters", emitters: [{ rate: 50 }] });
  await session.step(30);
  const { emitters } = await session.patch({ emitters: [{ rate: 50 }, { rate: 20, position: [3, 3] }] });
  await session.step(30);
  const scene = await session.patch({ timeline: [{ type: "animate", path: "emitters.1.rate", to: 200 }] });
  assert.deepEqual((await session.played()).emitters, emitters);
  assert.equal(await session.frame(), await session.still({ scene, start: 1 }));
});

test("frame.png opens again at its moment, and a job's video of a session goes on from it", async () => {
  const session = await start();
  await session.step(30);
  await session.command(disc);
  await session.patch({ camera: { zoom: 1.5 } });
  await session.step(15);
  const imported = await api.post("import", await session.png());
  assert.equal(imported.headers["carom-time"], "0.75");
  const reopened = await start(imported.expect(200), { time: 0.75 });
  assert.equal(await reopened.frame(), await session.frame());
  assert.deepEqual([imported.json.camera.zoom, (await reopened.read()).duration], [1.5, 10]);

  const video = { ...frameSize, format: "raw", fps: 4, duration: 1 };
  const id = await submit(api, { session: session.id, ...video });
  assert.deepEqual((await read(api, id)).request.scene, imported.json);
  assert.ok(
    (await resultOf(api, id)).equals(await resultOf(api, await submit(api, { scene: imported.json, ...video }))),
  );
  (await api.post("jobs", { session: "0".repeat(24) })).expect(404);
  assert.equal(
    (await api.post("jobs", { session: session.id, scene: "star" })).expect(422).errors[0].pointer,
    "/session",
  );
  assert.equal((await api.post("sessions", { scene: "spiral", time: 9e6 })).expect(422).errors[0].pointer, "/time");
});

test("a history too long for a scene is packed, and one past its limit is let go without stopping the session", async () => {
  // The limits are reached sooner by large edits than by many.
  const thrown = { id: 0, velocity: [1, 0, 9] };
  const wordy = { mode: "kinematic", path: ["t", "1", "2"].map((formula) => formula.padEnd(4000)) };
  const session = await start({ kind: "mechanics", particles: [thrown] });
  await session.step(1);
  const grow = async (edits: number) => {
    for (let i = 0; i < edits; i++) await session.patch({ particles: [thrown, ...Array(100 + (i % 2)).fill(wordy)] });
    await session.patch({ particles: [thrown] });
    await session.step(5);
  };
  await grow(8);
  const scene = await session.played();
  assert.deepEqual([typeof scene.timeline[0].packed, scene.timeline[0].steps], ["string", undefined]);
  assert.equal(await session.still(), await session.frame());
  const damaged = { ...scene, timeline: [{ ...scene.timeline[0], packed: scene.timeline[0].packed.slice(0, 400) }] };
  assert.equal(
    (await api.post("sessions", { scene: damaged })).expect(422).errors[0].pointer,
    "/scene/timeline/0/packed",
  );

  await grow(21);
  const [t, , x] = (await session.state()).split("\n")[1].split(",").map(Number);
  assert.ok(Math.abs(t - 11 / 60) < 1e-12 && Math.abs(x - t) < 1e-9, `at ${t} s it is at ${x}`);
  const { history }: Json = await session.read();
  assert.deepEqual([history.whole, history.undo], [false, null]);
  assert.match((await api.post("jobs", { session: session.id })).expect(409).detail, /passed its limit/);
  assert.equal((await session.command({ type: "reset" })).history.whole, true);
});
