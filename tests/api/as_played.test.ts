// Whatever is done to a session, its frame is the job's still, and the render of the scene saved as played.
//
// To try other seeds: CAROM_SEEDS="100 20"
import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import type { Json } from "../support/api.ts";
import { Station } from "../support/jobs.ts";
import { SteeredSession } from "../support/session.ts";
import { watch } from "../support/viewer.ts";

const [firstSeed, seeds] = (process.env.CAROM_SEEDS ?? "1 1").split(" ").map(Number);

class Dice {
  constructor(private state: number) {}

  between(low: number, high: number): number {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    return low + ((high - low) * (this.state >>> 8)) / 2 ** 24;
  }

  pick<T>(items: T[]): T {
    return items[Math.floor(this.between(0, items.length))];
  }
}

interface Kind {
  scene: object;
  edits: ((dice: Dice, scene: Json) => object)[];
  commands: ((dice: Dice) => object)[];
  /** A key of the motion that can be animated, and a value for it. */
  animated: [string, number];
}

const screen = (dice: Dice) => [dice.between(0.35, 0.65), dice.between(0.3, 0.7)];
const pointer = (dice: Dice) => ({ type: "pointer", screen: screen(dice), down: dice.pick([true, false]) });
const pace = (dice: Dice) => ({ world: { time_scale: dice.between(0.5, 2) } });
const zoom = (dice: Dice) => ({ camera: { zoom: dice.between(0.8, 1.5) } });
const orbit = (dice: Dice) => ({ camera: { yaw: dice.between(-90, 0) } });
const changeOne = (key: string, keys: (dice: Dice) => object) => (dice: Dice, scene: Json) => {
  const chosen = dice.pick(scene[key]);
  return { [key]: scene[key].map((item: Json) => (item === chosen ? { ...item, ...keys(dice) } : item)) };
};
const append = (key: string, item: (dice: Dice) => object) => (dice: Dice, scene: Json) => ({
  [key]: [...scene[key], item(dice)],
});
const dropLast = (key: string) => (_: Dice, scene: Json) => ({ [key]: scene[key].slice(0, -1) });

function bodies(kind: string, at: (x: number, y: number) => number[]): Kind {
  const place = (dice: Dice) => ({ position: at(dice.between(2, 8), dice.between(5, 8)) });
  return {
    scene: {
      kind,
      bodies: [{ position: at(2, 7) }],
      groups: [{ count: 25, radius: 0.3, speed: 3 }],
      look: { trails: 0.05 },
    },
    edits: [
      pace,
      kind === "discs" ? zoom : orbit,
      (dice) => ({ world: { gravity: at(dice.between(-5, 5), dice.between(-9, 2)) } }),
      changeOne("bodies", place),
      changeOne("bodies", (dice) => ({ mass: dice.between(1, 9) })),
      append("bodies", place),
      dropLast("bodies"),
    ],
    commands: [
      pointer,
      (dice) => ({ type: "add", body: { type: "large" }, screen: screen(dice) }),
      (dice) => ({ type: "remove", id: Math.floor(dice.between(0, 25)) }),
    ],
    animated: ["world.friction", 0.8],
  };
}

const kinds: Record<string, Kind> = {
  billiards: {
    scene: { kind: "billiards", simulation: { particles: 500 }, look: { trails: 0.05 } },
    edits: [
      zoom,
      (dice) => ({ simulation: { step_size: dice.between(0.002, 0.05) } }),
      (dice) => ({ simulation: { particle_size: dice.between(2, 20) } }),
    ],
    commands: [pointer],
    animated: ["simulation.step_size", 0.03],
  },
  discs: bodies("discs", (x, y) => [x, y]),
  balls: bodies("balls", (x, y) => [x, x / 2 + 1, y]),
  emitters: {
    scene: {
      kind: "emitters",
      emitters: [{ rate: 60 }, { rate: 40, follow_pointer: true }],
      fireworks: { sparks: 20 },
      forces: [{ type: "gravity" }],
      look: { trails: 0.05 },
    },
    edits: [
      pace,
      zoom,
      changeOne("emitters", (dice) => ({ rate: dice.between(10, 90), color: dice.pick(["red", "gold"]) })),
      append("emitters", (dice) => ({ position: [dice.between(2, 12), 3], burst: 10 })),
      dropLast("emitters"),
      append("forces", () => ({ type: "turbulence" })),
    ],
    commands: [pointer, (dice) => ({ type: "launch", screen: screen(dice), aim: true })],
    animated: ["world.time_scale", 1.5],
  },
  mechanics: {
    scene: {
      kind: "mechanics",
      parameters: { k: 2 },
      particles: [{ velocity: [1, 0, 12] }, { position: [1, 0, 9], forces: [["-k*x", 0, "9"]] }],
      record_duration: 2,
    },
    edits: [
      pace,
      orbit,
      (dice) => ({ world: { gravity: dice.between(1, 12) } }),
      (dice) => ({ parameters: { k: dice.between(1, 9) } }),
      changeOne("particles", (dice) => ({ velocity: [dice.between(-3, 3), 0, 8] })),
      append("particles", (dice) => ({ position: [dice.between(-3, 3), 1, 5] })),
      dropLast("particles"),
    ],
    commands: [],
    animated: ["world.gravity", 4],
  },
};

/** Does one thing. The session may refuse it, as it does an undo with nothing to undo, or a seek during a recording. */
async function act(session: SteeredSession, kind: Kind, dice: Dice): Promise<string> {
  const { api, path } = session;
  const { scene, recording } = await session.read();
  const command = (body: object) => ["POST", "commands", body] as const;
  const patch = (body: object) => ["PATCH", "scene", body] as const;
  const [key, to] = kind.animated;
  const animation = { type: "animate", at: dice.between(0, 2), duration: 1, path: key, to };
  const often = [
    () => command({ type: "step", ticks: Math.ceil(dice.between(0, 70)) }),
    () => patch(dice.pick(kind.edits)(dice, scene)),
    () => patch(dice.pick(kind.edits)(dice, scene)),
    () => command(dice.pick([...kind.commands, () => ({ type: "step" })])(dice)),
  ];
  const seldom = [
    () => ["POST", "undo", undefined] as const,
    () => ["POST", "undo", undefined] as const,
    () => ["POST", "redo", undefined] as const,
    () => command({ type: "seek", time: dice.between(0, 3) }),
    () => patch({ look: { exposure: dice.between(0.5, 3) } }),
    () => patch(dice.pick([{ timeline: [...scene.timeline, animation] }, { seed: scene.seed + 1 }])),
    () => ["POST", recording ? "recording/keep" : "recording", undefined] as const,
  ];
  const [method, route, body] = dice.pick<() => readonly [string, string, unknown]>([
    ...often,
    ...often,
    ...often,
    ...seldom,
  ])();
  const { status } = await api.call(method, `${path}/${route}`, body);
  assert.ok([200, 409, 422].includes(status), `${route} got ${status}`);
  // Being looked at makes the simulation take each step as it comes.
  if (dice.pick([true, false])) await api.get(`${path}/${dice.pick(["frame.jpg", "state.csv"])}`);
  return `${route} ${JSON.stringify(body)?.slice(0, 200) ?? ""} ${status}`;
}

/** Plays a few frames to a viewer, at a rate that leaves the time between two ticks. */
async function play(session: SteeredSession): Promise<void> {
  const viewer = await watch(session.api.url(`${session.path}/stream`), { hello: { codecs: ["jpeg"] } });
  await session.command({ type: "play" });
  await viewer.next(4);
  await session.command({ type: "pause" });
  await viewer.close();
}

async function trial(t: TestContext, kind: Kind, seed: number): Promise<void> {
  const station = await Station.open(t);
  const session = await SteeredSession.start(station.api, kind.scene, { fps: 47 });
  const dice = new Dice(Math.imul(seed, 2654435761));
  const story: string[] = [];
  const frames = new Set<string>();
  for (let round = 0; round < 4; round++) {
    for (let i = 0; i < 15; i++) {
      story.push(await act(session, kind, dice));
      if (i === 7) await play(session);
    }
    const [state, frame, before] = [await session.state(), await session.frame(), await session.read()];
    const why = (what: string) => `${what}, at ${before.time} s, after:\n${story.join("\n")}`;
    frames.add(frame);
    if (round === 1) {
      await station.crash();
      assert.deepEqual({ ...(await session.read()), run: 0, viewers: 0 }, { ...before, run: 0, viewers: 0 });
      assert.equal(await session.state(), state, why("the particles differ after the restart"));
      assert.equal(await session.frame(), frame, why("the frame differs after the restart"));
    }
    assert.equal(await session.still(), frame, why("the job's still differs"));
    await station.api.put("scenes/played", await session.played());
    assert.equal(await session.still({ scene: "played", start: before.time }), frame, why("the saved scene differs"));
  }
  assert.equal(frames.size, 4);
}

for (const [name, kind] of Object.entries(kinds)) {
  for (let seed = firstSeed; seed < firstSeed + seeds; seed++) {
    test(`${name} renders as it was played, through a crash (seed ${seed})`, (t) => trial(t, kind, seed));
  }
}
