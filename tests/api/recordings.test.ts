// Pointing into the world, and recording a performance.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { connect, type Json, until } from "../support/api.ts";
import { output } from "../support/command_line.ts";
import { resultOf, submit } from "../support/jobs.ts";
import { startServer } from "../support/server.ts";
import { type Viewer, watch } from "../support/viewer.ts";

const server = await startServer();
const api = await connect(server.url);
after(() => server.stop());

async function create(scene: object, options: object = {}) {
  const { id } = (await api.post("sessions", { scene, width: 160, height: 90, paused: true, ...options })).expect(201);
  const path = `sessions/${id}`;
  const state = async () => (await api.get(`${path}/state.csv`)).body.toString();
  return {
    path,
    state,
    rows: async () =>
      (await state())
        .trim()
        .split("\n")
        .slice(1)
        .map((row) => row.split(",").map(Number)),
    read: async () => (await api.get(path)).expect(200),
    command: async (command: object, status = 200) => (await api.post(`${path}/commands`, command)).expect(status),
    patch: async (patch: object, status = 200) => (await api.patch(`${path}/scene`, patch)).expect(status),
    record: async (from = 0) => (await api.post(`${path}/recording`, { from })).expect(200),
    keep: async () => (await api.post(`${path}/recording/keep`)).expect(200),
    watch: () => watch(api.url(`${path}/stream`), { hello: { codecs: ["jpeg"] }, keepsPictures: false }),
    end: async () => (await api.delete(path)).expect(204),
  };
}

/** The particles at the simulated time of a session's state.csv, as the command line has them. */
function simulate(scene: object, state: string): string {
  const time = state.split("\n")[1].split(",")[0];
  return output(`carom simulate - --time ${time}`, { input: JSON.stringify(scene) }).toString();
}

type Action = (viewer: Viewer, scene: Json) => number;
const command =
  (body: object): Action =>
  (viewer) =>
    viewer.command(body);
const patch =
  (make: object | ((scene: Json) => object)): Action =>
  (viewer, scene) =>
    viewer.patch(typeof make === "function" ? make(scene) : make);
const pointer = (u: number, v: number, down = false) => command({ type: "pointer", screen: [u, v], down });
const change = (key: string, index: number, keys: object) =>
  patch((scene) => ({ [key]: scene[key].map((item: Json, i: number) => (i === index ? { ...item, ...keys } : item)) }));
const append = (key: string, item: object) => patch((scene) => ({ [key]: [...scene[key], item] }));
const dropFirst = (key: string) => patch((scene) => ({ [key]: scene[key].slice(1) }));

function amongBodies(kind: string, at: (x: number, y: number) => number[]): Act {
  return {
    scene: {
      kind,
      bodies: [
        { position: at(2, 7), type: "large" },
        { position: at(5, 7), type: "elastic" },
      ],
      groups: [{ count: 60, radius: [0.15, 0.4], speed: 3 }],
      timeline: [
        { type: "animate", path: "world.friction", to: 0.6, duration: 3 },
        { type: "command", at: 0.31, command: { type: "add", body: { type: "dense" }, screen: [0.5, 0.3] } },
      ],
    },
    bursts: [
      [pointer(0.4, 0.7), pointer(0.45, 0.7), pointer(0.5, 0.75, true)],
      [command({ type: "add", body: { type: "massive", velocity: at(4, -3) }, screen: [0.5, 0.4] })],
      [patch({ world: { gravity: at(6, 2) } }), pointer(0.55, 0.6), patch({ pointer: { strength: -90 } })],
      [patch({ world: { friction: 0.3 }, camera: kind === "discs" ? { zoom: 1.2, center: [7, 4] } : { yaw: 20 } })],
      [append("bodies", { position: at(8, 8), type: "small" }), command({ type: "add", body: { position: at(8, 6) } })],
      [patch({ world: { time_scale: 1.7, wall_restitution: 0.5 } })],
      [change("bodies", 1, { position: at(3, 3) }), change("bodies", 1, { position: at(5, 7) })],
      [command({ type: "remove", id: 5 }), dropFirst("bodies"), append("forces", { type: "drag", coefficient: 0.4 })],
      [change("forces", 0, { type: "vortex", position: at(5, 5) }), append("obstacles", { from: at(4, 2), radius: 1 })],
      [change("forces", 0, { strength: 12 }), pointer(0.5, 0.5)],
    ],
  };
}

/** A scene, and what is done to it: bursts of messages, with a few frames between one and the next. */
interface Act {
  scene: object;
  bursts: Action[][];
}

const thrown = { id: 0, velocity: [1, 0, 30] };

const acts: Record<string, Act> = {
  billiards: {
    scene: { kind: "billiards", simulation: { particles: 200 } },
    bursts: [
      [patch({ simulation: { step_size: 0.05 } })],
      [pointer(0.5, 0.5)],
      [patch({ simulation: { step_size: 0.002 } })],
    ],
  },
  discs: amongBodies("discs", (x, y) => [x, y]),
  balls: amongBodies("balls", (x, y) => [x, x / 2, y]),
  emitters: {
    scene: {
      kind: "emitters",
      emitters: [{ rate: 40 }, { rate: 60, follow_pointer: true, particle: ["spark", "confetti"] }],
      fireworks: { sparks: 20, rocket_speed: 1, lifespan: 30 },
      forces: [{ type: "gravity" }],
    },
    bursts: [
      [pointer(0.4, 0.7), command({ type: "launch", screen: [0.5, 0.8], aim: true })],
      [pointer(0.5, 0.6), command({ type: "launch", position: [3, 1] }), append("forces", { type: "turbulence" })],
      [append("emitters", { position: [2, 2], burst: 10 }), change("emitters", 0, { position: [9, 3], mass: 2 })],
      [dropFirst("emitters"), append("forces", { type: "drag" }), patch({ world: { time_scale: 1.7 } })],
    ],
  },
  mechanics: {
    scene: { kind: "mechanics", particles: [thrown] },
    bursts: [
      [patch({ world: { gravity: 3 } })],
      [patch({ particles: [thrown, { position: [1, 0, 9], forces: [["sin(9t)", 0, 0]] }] })],
      [patch({ world: { time_scale: 2, integrator: "rk4" } })],
    ],
  },
};

async function perform(session: Awaited<ReturnType<typeof create>>, bursts: Action[][], from = 0) {
  const viewer = await session.watch();
  assert.equal((await session.record(from)).recording, true);
  viewer.command({ type: "play" });
  for (const burst of bursts) {
    await viewer.next(3);
    const { scene } = await session.read();
    const seq = burst.map((action) => action(viewer, scene)).at(-1) ?? 0;
    await viewer.frame(({ applied }) => applied >= seq || viewer.ofType("error").length > 0);
    assert.deepEqual(viewer.ofType("error"), []);
  }
  await viewer.next(8);
  const { time } = await session.command({ type: "pause" });
  const live = await session.state();
  const kept = await session.keep();
  await viewer.close();
  assert.deepEqual([kept.recording, kept.time], [false, from]);
  return { live, time, scene: kept.scene };
}

for (const [kind, { scene, bursts }] of Object.entries(acts)) {
  // At 47 frames a second nearly every action falls between two ticks, and at 60 each falls on one.
  for (const fps of [47, 60]) {
    test(`a performance of ${kind} at ${fps} frames a second replays to the same state`, async () => {
      const session = await create(scene, { fps });
      const { live, time, scene: performed } = await perform(session, bursts);
      assert.equal(simulate(performed, live), live);
      const unperformed = await create(scene);
      await unperformed.command({ type: "seek", time });
      assert.notEqual(await unperformed.state(), live);

      // Past a checkpoint and back, in the session that recorded it.
      for (const to of [time + 3, time]) {
        await session.command({ type: "seek", time: to });
        await session.state();
      }
      assert.equal(await session.state(), live);
      await Promise.all([session.end(), unperformed.end()]);
    });
  }
}

test("a second performance goes on top of the first, and a checkpoint within both holds their edits", async () => {
  const session = await create(acts.discs.scene, { fps: 47 });
  await perform(session, acts.discs.bursts, 1.75);
  await session.command({ type: "pause" });
  const again = [[patch({ world: { gravity: [-5, 0] } })], [pointer(0.2, 0.8)], [patch({ pointer: { radius: 5 } })]];
  const { live, time, scene } = await perform(session, [...again, [patch({ world: { gravity: [0, 5] } })]], 1.9);
  assert.equal(scene.timeline.filter(({ type }: Json) => type === "performance").length, 2);
  assert.equal(simulate(scene, live), live);
  for (const to of [time + 1, 2.05, time]) {
    await session.command({ type: "seek", time: to });
    await session.state();
  }
  assert.equal(await session.state(), live);
  await session.end();
});

test("what is done before the first tick is kept in order", async () => {
  const session = await create({ kind: "discs", groups: [{ count: 20 }] });
  await session.record();
  await session.patch({ groups: [{ count: 30 }] }); // Nothing has happened yet, so even a restart is taken.
  await session.command({ type: "add", body: { position: [4, 4] } });
  await session.patch({ bodies: [{ position: [9, 4] }], name: "Kept" });
  await session.command({ type: "add", body: { position: [6, 4] } });
  await session.command({ type: "step", ticks: 30 });
  const live = await session.state();
  const { scene } = await session.keep();
  assert.deepEqual([scene.name, scene.groups[0].count, scene.bodies], ["Kept", 30, []]);
  assert.equal(simulate(scene, live), live);
  await session.end();
});

test("camera moves become keys, and a job at another frame rate shows the pictures that were seen", async () => {
  const session = await create({ kind: "discs", groups: [{ count: 30 }], record_duration: 0.1 });
  const picture = async () =>
    output("ffmpeg -v error -i - -f rawvideo -pix_fmt rgb24 -", {
      input: (await api.get(`${session.path}/frame.png`)).body,
    });
  const seen = new Map<number, Buffer>();
  await session.record();
  await session.command({ type: "pointer", position: [8, 3] });
  for (const camera of [{ zoom: 2 }, { center: [3, 2] }, { zoom: 0.5, center: [9, 5] }]) {
    await session.command({ type: "step", ticks: 9 });
    await session.patch({ camera });
    seen.set((await session.command({ type: "step", ticks: 3 })).time, await picture());
  }
  const { scene, duration } = await session.keep();
  assert.deepEqual(
    scene.timeline.map(({ type, path, steps }: Json) => [type, path ?? steps.length]),
    [
      ["performance", 2],
      ["animate", "camera.center"],
      ["animate", "camera.zoom"],
    ],
  );
  assert.ok(duration > 36 / 60 && duration < 38 / 60, `the video lasts ${duration} s`);
  const video = await resultOf(
    api,
    await submit(api, { scene, format: "raw", width: 160, height: 90, fps: 25, duration: 1 }),
  );
  for (const [time, expected] of seen) {
    const start = Math.round(time * 25) * expected.length;
    assert.ok(video.subarray(start, start + expected.length).equals(expected), `the picture at ${time} s differs`);
  }
  await session.end();
});

test("what a timeline could not do again is refused, and the recording goes on", async () => {
  const session = await create({ kind: "discs", groups: [{ count: 5 }] });
  (await api.post(`${session.path}/recording/keep`)).expect(409);
  await session.record();
  await session.command({ type: "step", ticks: 5 });
  await session.patch({ world: { gravity: [1, 1] } });
  const before = await session.read();
  (await api.post(`${session.path}/recording`)).expect(409);
  await session.command({ type: "seek", time: 1 }, 409);
  await session.command({ type: "reset" }, 409);
  await session.command({ type: "add", body: { position: [99, 0] } }, 422);
  assert.match((await session.patch({ seed: 2 }, 409)).detail, /restarts the run.*keep or discard/);
  await session.patch({ timeline: [{ type: "wait" }] }, 409);
  assert.deepEqual(await session.read(), before);
  assert.deepEqual((await api.delete(`${session.path}/recording`)).expect(200), { ...before, recording: false });
  await session.end();
});

test("a recording that is full refuses more, and can still be kept", async () => {
  const obstacles = (count: number) =>
    Array.from({ length: count }, (_, i) => ({ from: [1 + i / 777, 1 / 3], to: [1 / 3, 2 / 3] }));
  const session = await create({ kind: "discs" });
  await session.record();
  await session.command({ type: "step" });
  let edits = 0;
  await until("a refusal", async () => {
    const { status } = await api.patch(`${session.path}/scene`, { obstacles: obstacles(9000 + edits) });
    return status === 413 || ++edits > 20;
  });
  assert.equal((await session.keep()).scene.timeline[0].steps.length, edits);
  assert.ok(edits > 5 && edits < 20, `${edits} edits were taken`);
  await session.end();
});

test("a performance that is written by hand is checked step by step", async () => {
  const edit = (set: object) => ({ type: "edit", set });
  const cases: [Json[], string, RegExp][] = [
    [
      [
        [2, { type: "pointer" }],
        [1, { type: "pointer" }],
      ],
      "1/0",
      /2 or later/,
    ],
    [[[0, { type: "pause" }]], "0/1/type", /controls playback/],
    [[[0, edit({ "world.gravty": [0, 0] })]], "0/1/set/world.gravty", /did you mean "gravity"/],
    [[[0, edit({ "world.size": [1, 1] })]], "0/1/set/world.size", /restarts the run/],
    [[[0, edit({ "world.friction": -1 })]], "0/1/set/world.friction", /from 0 to 100/],
    [[[0, edit({ timeline: [] })]], "0/1/set/timeline", /its own timing/],
    [[[0, edit({ bodies: [{ position: [99, 0] }] })]], "0/1/set", /outside the box/],
    [
      [
        [0, edit({ forces: [{ type: "drag" }] })],
        [1, edit({ "forces.0.type": "wind" })],
      ],
      "1/1/set/forces.0.type",
      /whole of forces.0/,
    ],
    [
      [
        [0, edit({ bodies: [{}] })],
        [1, edit({ bodies: [] })],
        [2, edit({ "bodies.0.mass": 2 })],
      ],
      "2/1/set/bodies.0.mass",
      /has 0 items/,
    ],
  ];
  for (const [steps, place, detail] of cases) {
    const scene = { kind: "discs", timeline: [{ type: "performance", steps }] };
    const [fault] = (await api.post("sessions", { scene })).expect(422).errors;
    assert.equal(fault.pointer, `/scene/timeline/0/steps/${place}`);
    assert.match(fault.detail, detail);
  }
});

test("an edit that would leave a performance with nothing to set is refused", async () => {
  const steps = [
    [9, { type: "edit", set: { "bodies.0.mass": 2 } }],
    [9, { type: "add", body: { position: [15, 1] } }],
  ];
  const session = await create({ kind: "discs", bodies: [{}], timeline: [{ type: "performance", steps }] });
  const { timeline } = (await session.read()).scene;
  assert.deepEqual((await session.patch({ camera: { zoom: 2 } })).timeline, timeline);
  const faultOf = async (patch: object) => (await session.patch(patch, 422)).errors[0].pointer;
  assert.equal(await faultOf({ bodies: [] }), "/timeline/0/steps/0/1/set/bodies.0.mass");
  assert.equal(await faultOf({ world: { size: [9, 9] } }), "/timeline/0/steps/1/1/body/position");
  await session.end();
});

test("a screen place is where the frame's view says, and remove takes what is seen there", async () => {
  const flat = await create({ kind: "discs", world: { gravity: [0, 0] }, camera: { zoom: 2, center: [5, 5] } });
  await flat.command({ type: "add", body: {}, screen: [0.75, 0.25] });
  // At zoom 1 the box's height of 9 fills 90% of the frame, so this frame shows 5 by 5 × 16 / 9.
  const [[, , x, y]] = await flat.rows();
  assert.ok(Math.abs(x - (5 + 20 / 9)) < 1e-6 && Math.abs(y - 6.25) < 1e-6, `it is at ${x}, ${y}`);
  assert.match((await flat.command({ type: "remove", screen: [0.5, 0.5] }, 422)).detail, /nothing there/);
  await flat.command({ type: "remove", position: [7.3, 6.3] });
  assert.deepEqual(await flat.rows(), []);

  const bodies = [2, 8, 5].map((x) => ({ position: [x, 5, 5] }));
  const room = await create({ kind: "balls", world: { gravity: [0, 0, 0] }, camera: { yaw: 0, pitch: 0 }, bodies });
  for (const left of [[0, 2], [0], []]) {
    await room.command({ type: "remove", screen: [0.5, 0.5] });
    assert.deepEqual(
      (await room.rows()).map((row) => row[1]),
      left,
    );
  }
  await Promise.all([flat.end(), room.end()]);
});

test("a flood of pointer moves sends no state, and the pointer leaves with its viewer", async () => {
  const session = await create({ kind: "discs", world: { gravity: [0, 0] }, bodies: [{ position: [8, 4] }] });
  const viewer = await session.watch();
  await viewer.message("state");
  let seq = 0;
  for (let i = 0; i <= 500; i++) seq = viewer.command({ type: "pointer", position: [(7.5 * i) / 500, 4] });
  await viewer.frame(({ applied }) => applied === seq);
  assert.ok(
    viewer.ofType("state").every(({ applied }) => applied === 0),
    "a move sent a state",
  );
  const speedAfterTick = async () => {
    await session.command({ type: "step" });
    return (await session.rows())[0][5];
  };
  const pushed = await speedAfterTick();
  assert.ok(pushed > 0, "the body did not flee");
  const { totals } = await viewer.message("stats", (stats) => stats.totals?.kinetic > 0);
  assert.equal(totals.speeds.counts[Math.floor(pushed / totals.speeds.bin_width)], 1);
  await viewer.close();
  await until("the viewer to go", async () => (await session.read()).viewers === 0);
  assert.equal(await speedAfterTick(), pushed);
  await session.end();
});
