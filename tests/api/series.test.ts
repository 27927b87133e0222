import assert from "node:assert/strict";
import { after, test } from "node:test";
import { connect, type Json } from "../support/api.ts";
import { startServer } from "../support/server.ts";

const server = await startServer();
const api = await connect(server.url);
after(() => server.stop());

const scene = {
  kind: "mechanics",
  parameters: { push: 2 },
  world: { gravity: 0, ground: false },
  particles: [{}, { forces: [["push", 0, 0]], events: [{ name: "Passes", when: "x == 0.25" }] }],
};
const open = async () =>
  `sessions/${(await api.post("sessions", { scene, paused: true, width: 160, height: 90 })).expect(201).id}`;
const assertNear = (actual: number, expected: number) =>
  assert.ok(Math.abs(actual - expected) < 1e-8, `${actual} is not ${expected}`);

test("a series replays the run as it was played, from 0 to the present, with its events", async () => {
  const path = await open();
  const read = async (query: string) => (await api.get(`${path}/series?${query}`)).expect(200);
  assert.deepEqual(
    (await read("")).samples.map(({ t, particles }: Json) => [t, particles]),
    [[0, []]],
  );

  (await api.post(`${path}/commands`, { type: "seek", time: 1 })).expect(200);
  (await api.patch(`${path}/scene`, { parameters: { push: 0 } })).expect(200);
  const session = (await api.post(`${path}/commands`, { type: "step", ticks: 60 })).expect(200);
  const { run, samples, events } = await read("ids=1,7&samples=10");
  assert.equal(run, session.run);
  assert.ok(samples.length >= 9 && samples.length <= 10, `${samples.length} samples`);
  assert.equal(samples[0].t, 0);
  assertNear(samples.at(-1).t, 2);
  for (const { t, particles } of samples) {
    assert.deepEqual(
      particles.map(({ id }: Json) => id),
      [1],
    );
    assertNear(particles[0].position[0], t < 1 ? t * t : 2 * t - 1);
  }
  assert.deepEqual(
    events.map(({ event }: Json) => event),
    ["Passes"],
  );
  assertNear(events[0].t, 0.5);
  assert.equal((await read("samples=10000")).samples.length, 121);
  assert.equal((await api.get(path)).expect(200).time, 2);
});

test("bad ids and counts are refused", async () => {
  const path = await open();
  for (const query of ["ids=a", "ids=1;2", `ids=${[...Array(17).keys()]}`, "samples=1", "samples=10001"])
    (await api.get(`${path}/series?${query}`)).expect(422);
});
