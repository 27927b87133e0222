import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { connect, type Json, open, until } from "../support/api.ts";
import { program, startServer } from "../support/server.ts";
import { watch } from "../support/viewer.ts";

const server = await startServer();
const api = await connect(server.url);
after(() => server.stop());

const scene = { kind: "billiards", simulation: { particles: 2000 } };
const small = { scene, width: 160, height: 90 };

async function create(request: object = small): Promise<string> {
  return `sessions/${(await api.post("sessions", request)).expect(201).id}`;
}

function carom(args: string[]): Buffer {
  return execFileSync(program, args, { input: JSON.stringify(scene), stdio: "pipe" });
}

const pointers = (problem: Json) => problem.errors.map((fault: Json) => fault.pointer);

test("a session is made, found, resized and ended", async () => {
  const made = await api.post("sessions", {
    scene: "star",
    set: { "simulation.particles": 1e3 },
    fps: 30,
    paused: true,
  });
  const session = made.expect(201);
  const { id, scene: filled, engine, ...rest } = session;
  assert.deepEqual(rest, {
    time: 0,
    duration: 10,
    paused: true,
    width: 1280,
    height: 720,
    fps: 30,
    viewers: 0,
    recording: false,
    owner: "admin",
    name: "star",
    keep: false,
    run: 0,
    history: { edits: 0, commands: 0, pointer: 0, whole: true, undo: null, redo: null },
    held: [],
  });
  assert.deepEqual([filled.position.layout, filled.simulation.particles], ["star", 1000]);
  assert.equal(engine, (await api.get("info")).expect(200).engine);
  const path = `sessions/${id}`;
  assert.equal(new URL(made.headers.location ?? "", api.url("sessions")).href, api.url(path).href);
  assert.deepEqual((await api.get("sessions")).expect(200), { items: [session], next: null });

  assert.deepEqual((await api.patch(path, { width: 200 })).expect(200), { ...session, width: 200 });
  assert.deepEqual(pointers((await api.patch(path, { width: 300, height: 1e5 })).expect(422)), ["/height"]);
  assert.deepEqual((await api.get(path)).expect(200), { ...session, width: 200 });

  (await api.delete(path)).expect(204);
  for (const rest of ["", "/scene", "/frame.png", "/stream.mjpg"]) (await api.get(path + rest)).expect(404);
  (await api.delete(path)).expect(404);
});

test("a bad request says where, and makes no session", async () => {
  const count = async () => (await api.get("sessions")).expect(200).items.length;
  const before = await count();
  const outside = { ...scene, position: { layout: "circle", center: [9, 9] } };
  for (const [body, pointer, detail] of [
    [{}, "/scene", /required/],
    [{ scene: "spirl" }, "/scene", /spiral/],
    [{ ...small, widht: 5 }, "/widht", /width/],
    [{ ...small, fps: 0 }, "/fps", /1 to 240/],
    [{ ...small, set: { "simulation.substeps": 17 } }, "/scene/simulation/substeps", /16/],
    [{ ...small, set: { "simulation.particles": 2e9 } }, "/scene/simulation/particles", /fit/],
    [{ scene: outside }, "/scene/position", /outside/],
  ] as const) {
    const { errors } = (await api.post("sessions", body)).expect(422);
    assert.equal(errors[0].pointer, pointer);
    assert.match(errors[0].detail, detail);
  }
  assert.match((await api.post("sessions", '{\n"scene": }')).expect(400).detail, /line 2/);
  assert.equal(await count(), before);
});

test("live keys keep the time, others restart it, and a refused edit changes nothing", async () => {
  const path = await create();
  const time = async () => (await api.get(path)).expect(200).time;
  await api.post(`${path}/commands`, { type: "seek", time: 2 });
  const edited = (await api.patch(`${path}/scene`, { camera: { zoom: 2 } })).expect(200);
  assert.deepEqual([edited.camera.zoom, edited.simulation.particles, await time()], [2, 2000, 2]);

  const formula = { look: { exposure: 3 }, position: { layout: "formula", formula: "x + + q" } };
  const [fault] = (await api.patch(`${path}/scene`, formula)).expect(422).errors;
  assert.deepEqual([fault.pointer, fault.column], ["/position/formula", 7]);
  (await api.patch(`${path}/scene`, { position: { center: [9, 9] } })).expect(422);
  assert.deepEqual([(await api.get(`${path}/scene`)).expect(200), await time()], [edited, 2]);

  const reset = (await api.patch(`${path}/scene`, { camera: { zoom: null }, seed: 7 })).expect(200);
  assert.deepEqual([reset.camera.zoom, await time()], [1, 0]);
  assert.equal((await api.put(`${path}/scene`, scene)).expect(200).seed, 1);
});

test("of edits that name the same ETag, one succeeds", async () => {
  const path = `${await create()}/scene`;
  const etag = (await api.get(path)).headers.etag ?? "";
  (await api.get(path, { "If-None-Match": etag })).expect(304);
  const answers = await Promise.all([2, 3, 4, 5].map((seed) => api.patch(path, { seed }, { "If-Match": etag })));
  assert.deepEqual(answers.map((answer) => answer.status).sort(), [200, 412, 412, 412]);
  const winner = answers.find((answer) => answer.status === 200);
  const present = await api.get(path, { "If-None-Match": etag });
  assert.deepEqual([present.json, present.headers.etag], [winner?.json, winner?.headers.etag]);
  (await api.put(path, scene, { "If-Match": etag })).expect(412);
  (await api.put(path, scene, { "If-Match": `"other", ${present.headers.etag}` })).expect(200);
});

test("commands answer with their effect", async () => {
  const path = await create();
  for (const [command, time, paused] of [
    [{ type: "step", ticks: 30 }, 0.5, true],
    [{ type: "reset" }, 0, true],
    [{ type: "play" }, 0, false],
    [{ type: "seek", time: 1.25 }, 1.25, false],
    [{ type: "reset" }, 0, false],
    [{ type: "pause" }, 0, true],
    [{ type: "step" }, 1 / 60, true],
  ] as const) {
    const session = (await api.post(`${path}/commands`, command)).expect(200);
    assert.deepEqual([session.time, session.paused], [time, paused], command.type);
  }
  assert.deepEqual(pointers((await api.post(`${path}/commands`, { type: "seek", time: -1 })).expect(422)), ["/time"]);
  (await api.post(`${path}/commands`, { type: "launch", screen: [0.5, 0.5] })).expect(422);
});

test("its frame and its particles are those that the command line gives", async () => {
  const path = await create();
  await api.post(`${path}/commands`, { type: "step", ticks: 120 });
  const rgb = (picture: Buffer) =>
    execFileSync("ffmpeg", ["-v", "error", "-i", "-", "-pix_fmt", "rgb24", "-f", "rawvideo", "-"], { input: picture });
  const raw = carom("render - -o - --format raw --size 160x90 --fps 1 --start 2 --duration 1".split(" "));
  assert.ok(rgb((await api.get(`${path}/frame.png`)).body).equals(raw));
  assert.equal(rgb((await api.get(`${path}/frame.jpg`)).body).length, raw.length);

  const rows = (csv: Buffer) => csv.toString().trimEnd().split("\n");
  const [live, offline] = [
    rows((await api.get(`${path}/state.csv`)).body),
    rows(carom(["simulate", "-", "--time", "1.44"])),
  ];
  assert.deepEqual([live[0], live.length], [offline[0], 2001]);
  for (let row = 1; row < live.length; row += 97) {
    const [here, there] = [live[row], offline[row]].map((text) => text.split(",").slice(0, 8).map(Number));
    assert.ok(here.every((value, column) => Math.abs(value - there[column]) < 1e-6));
  }
});

test("a download that nobody reads does not hold the session still", async () => {
  const path = await create({ ...small, set: { "simulation.particles": 300_000 } });
  const download = await open(api.url(`${path}/state.csv`));
  assert.ok(Number(download.headers["content-length"]) > 20e6);
  const viewer = await watch(api.url(`${path}/stream`));
  await viewer.next(5);
  download.destroy();
  await api.delete(path);
});

test("presets come with their scenes and thumbnails", async () => {
  const { items } = (await api.get("presets")).expect(200);
  const names = carom(["presets"]).toString().match(/^\S+/gm);
  assert.deepEqual(
    items.map((item: Json) => item.name),
    names,
  );
  assert.deepEqual((await api.get("presets/hexagon")).expect(200), JSON.parse(carom(["check", "hexagon"]).toString()));
  assert.match((await api.get("presets/hexagn")).expect(404).detail, /hexagon/);

  const [thumbnail, twin] = await Promise.all([1, 2].map(() => api.get("presets/hexagon/thumbnail.jpg")));
  const size = execFileSync("ffprobe", "-v error -show_entries stream=width,height -of csv=p=0 -".split(" "), {
    input: thumbnail.body,
  });
  assert.equal(size.toString().trim(), "640,400");
  assert.ok(thumbnail.body.equals(twin.body));
  (await api.get("presets/hexagon/thumbnail.jpg", { "If-None-Match": thumbnail.headers.etag ?? "" })).expect(304);
});

test("import reads scenes as people save them, and Carom's own pictures and videos", async () => {
  const filled = JSON.parse(carom(["check", "-"]).toString());
  const sloppy = '\ufeff// mine\r\n{"kind": "Billiards", "simulation": {"particles": "2e3",},}';
  const video = join(server.dataDir, "clip.mp4");
  carom(["render", "-", "-o", video, "--size", "64x64", "--duration", "0.1"]);
  const snapshot = (await api.get(`${await create()}/frame.png`)).body;
  for (const file of [Buffer.from(sloppy, "utf16le"), readFileSync(video), snapshot]) {
    assert.deepEqual((await api.post("import", file)).expect(200), filled);
  }
  (await api.post("import", "not a scene")).expect(400);
  (await api.post("import", { kind: "snooker" })).expect(422);
});

test("sessions are limited, and expire unless someone is watching", async (t) => {
  const strict = await startServer({ args: ["--max-sessions", "2", "--session-timeout", "3"] });
  t.after(strict.stop);
  const client = await connect(strict.url);
  const watched = (await client.post("sessions", { ...small, paused: true })).expect(201).id;
  await watch(client.url(`sessions/${watched}/stream`));
  (await client.post("sessions", small)).expect(201);
  const refused = await client.post("sessions", small);
  assert.match(refused.expect(429).detail, /2 sessions/);
  assert.ok(Number(refused.headers["retry-after"]) > 0);
  const ids = async () => (await client.get("sessions")).expect(200).items.map((item: Json) => item.id);
  await until("one to expire", async () => (await ids()).length < 2);
  assert.deepEqual(await ids(), [watched]);
  (await client.post("sessions", small)).expect(201);
});
