import assert from "node:assert/strict";
import { test } from "node:test";
import { defaultRange, withoutParameter, withParameterRenamed } from "../../web-client/src/model/parameters.ts";
import { columnsOf, hasGap, type Sample, withReplay, withSample } from "../../web-client/src/model/samples.ts";
import { pointUnder, project, type SpaceView } from "../../web-client/src/model/space.ts";

const at = (t: number) => ({ t, totals: { time: t }, particles: [] }) as unknown as Sample;
const played = (...times: number[]) => times.map(at).reduce(withSample, []);
const line = (samples: Sample[]) => columnsOf(samples, ({ t }) => t, [({ t }) => t])[1];

test("no line crosses a stretch that no frame showed, until a replay fills it", () => {
  const samples = played(0, 0.25, 3, 3.25);
  assert.deepEqual(line(samples), [0, 0.25, null, 3, 3.25]);
  assert.deepEqual(line(withReplay(samples, [0, 1, 2, 3].map(at))), [0, 1, 2, 3, 3.25]);
  assert.deepEqual(line(withReplay(samples, [0, 1].map(at))), [0, 1, null, 3, 3.25]);
  assert.equal(hasGap(played(5)), true);
  assert.deepEqual(line(played(0, 0.1, 0.2, 0.3, 0.15)), [0, 0.1, 0.15]);
});

test("a long run is thinned evenly, and keeps its start", () => {
  const samples = played(...Array.from({ length: 15_000 }, (_, i) => i / 60));
  assert.ok(samples.length <= 6000, `${samples.length} samples`);
  assert.deepEqual([samples[0].t, hasGap(samples)], [0, false]);
  const widest = Math.max(...samples.slice(1).map(({ t }, i) => t - samples[i].t));
  assert.ok(widest < 0.1, `a step of ${widest} s`);
});

const scene = (name: string, text = name) => ({
  parameters: { ...(name && { [name]: -2 }), k3: 1 },
  sliders: name ? { [name]: [-3, 0] } : {},
  particles: [
    {
      name: "k",
      forces: [[`2e3*${text} + 3${text}^2 - k3`, "0", "0"]],
      events: [{ name: "k", when: `x > ${text}`, actions: [{ type: "set", values: { vx: text } }] }],
    },
  ],
  timeline: [
    ...(name ? [{ type: "animate", path: `parameters.${name}` }] : []),
    { steps: [[5, { set: { ...(name && { [`parameters.${name}`]: 4 }), "particles.0.path.1": text } }]] },
  ],
});

test("renaming or removing a parameter reaches every formula, slider and animation, and no other text", () => {
  assert.deepEqual(withParameterRenamed(scene("k"), "k", "ω"), scene("ω"));
  assert.deepEqual(withoutParameter(scene("k"), "k"), scene("", "(-2)"));
});

test("a default range holds its value with room to spare", () => {
  const ends = [0, 1, 9.8, -0.03].map(defaultRange).map(({ min, max }) => [min, max]);
  assert.deepEqual(ends, [
    [0, 10],
    [0, 10],
    [0, 20],
    [-0.1, 0.1],
  ]);
});

test("a flat view has no perspective", () => {
  const view: SpaceView = { target: [0, 0, 0], distance: 5, yaw: -90, pitch: 0, fov: 90, aspect: 2, flat: true };
  const rounded = (parts: number[] = []) => parts.map((part) => Number(part.toFixed(9)) + 0);
  for (const y of [-50, 0, 50]) {
    const seen = project(view, [5, y, 2.5]);
    assert.deepEqual(rounded(seen?.place), [0.75, 0.25]);
    assert.deepEqual(rounded(pointUnder(view, [0.75, 0.25], seen?.depth)), [5, y, 2.5]);
  }
});
