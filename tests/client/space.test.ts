// The 3D view, the gravity dial, the plots' memory, and what a timeline has taken over.
import assert from "node:assert/strict";
import { test } from "node:test";
import { dialVector } from "../../web-client/src/model/dial.ts";
import {
  crossBox,
  pointUnder,
  project,
  rayThrough,
  type SpaceView,
  targetAfterMove,
} from "../../web-client/src/model/space.ts";
import { type Entry, isPerformedAt, takeovers } from "../../web-client/src/model/timeline.ts";
import { withTotals } from "../../web-client/src/model/totals.ts";
import type { Totals } from "../../web-client/src/net/types.ts";

function assertClose(actual: number[] | undefined, expected: number[]): void {
  assert.ok(
    actual?.every((part, i) => Math.abs(part - expected[i]) < 1e-9),
    `${actual} is not ${expected}`,
  );
}

/** The eye is at (10, 0, 0), so +y is to the right, and the frame is 20 high and 40 wide at the target. */
const level: SpaceView = { target: [0, 0, 0], distance: 10, yaw: 0, pitch: 0, fov: 90, aspect: 2 };
const tilted: SpaceView = { target: [1, 2, 3], distance: 7, yaw: -60, pitch: 35, fov: 40, aspect: 1.5 };

test("points project as a pinhole camera sees them", () => {
  assertClose(project(level, [0, 10, 5])?.place, [0.75, 0.25]);
  assertClose(project(level, [-10, 10, 5])?.place, [0.625, 0.375]);
  assert.equal(project(level, [11, 0, 0]), undefined);
  assertClose(project(tilted, pointUnder(tilted, [0.9, 0.2], 3))?.place, [0.9, 0.2]);
});

test("a line of sight crosses a box, or misses it", () => {
  assertClose(crossBox(rayThrough(level, [0.5, 0.5]), [-1, -1, -1], [2, 1, 1]), [8, 11]);
  assertClose(crossBox(rayThrough(level, [0.5, 0.5]), [0, -1, -1], [20, 1, 1]), [0, 10]);
  assert.equal(crossBox(rayThrough(level, [0.9, 0.5]), [-1, -1, -1], [2, 1, 1]), undefined);
});

test("a pinch keeps what it holds under the fingers", () => {
  const moved = { ...tilted, distance: 4, target: targetAfterMove(tilted, [0.2, 0.3], [0.6, 0.7], 4) };
  assertClose(project(moved, pointUnder(tilted, [0.2, 0.3]))?.place, [0.6, 0.7]);
});

test("the dial snaps to nothing, to the usual length and to straight directions, and ends at its rim", () => {
  assert.deepEqual(dialVector([1, -1], 20, 9.81), [0, 0]);
  assert.deepEqual(dialVector([0.4, -10.5], 20, 9.81), [0, -9.81]);
  assert.deepEqual(dialVector([3, 4], 20, 9.81), [3, 4]);
  assert.deepEqual(dialVector([-30, 40], 20, 9.81), [-12, 16]);
});

test("plots forget what is old, and what a seek has taken back", () => {
  const after = (...times: number[]) =>
    times.reduce<Totals[]>((history, time) => withTotals(history, { time } as Totals), []).map(({ time }) => time);
  assert.deepEqual(after(0, 1, 2, 2), [0, 1, 2]);
  assert.deepEqual(after(0, 1, 2, 3, 1.5), [0, 1, 1.5]);
  assert.deepEqual(after(0, 10, 20), [10, 20]);
});

test("a key is the timeline's from its first animation or edit", () => {
  const entries: Entry[] = [
    { type: "animate", at: 1, duration: 1, path: "camera.zoom", enabled: false },
    { type: "animate", at: 4, duration: 1, path: "camera.zoom" },
    {
      type: "performance",
      at: 2,
      duration: 3,
      steps: [
        [6, {}],
        [30, { set: { world: {} } }],
        [600, { set: { look: {} } }],
      ],
    },
  ];
  assert.deepEqual(Object.fromEntries(takeovers(entries)), {
    "camera.zoom": { time: 4, entry: 1 },
    world: { time: 2.5, entry: 2 },
  });
  assert.deepEqual(
    [1, 3, 5].map((time) => isPerformedAt(entries, time)),
    [false, true, false],
  );
});
