// The web client's value logic, which needs no browser.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { describe, test } from "node:test";
import { applyPatch, composePatches, diff, setAt, toPointer } from "../../web-client/src/model/json.ts";
import {
  formatClock,
  formatNumber,
  fromSlider,
  nudge,
  parseNumber,
  toSlider,
} from "../../web-client/src/model/numbers.ts";
import { asCurl, defaultOutput, jobRequest } from "../../web-client/src/model/output.ts";
import { animatables, type Parameter, shownMembers, startingValue } from "../../web-client/src/model/schema.ts";
import { rulerMarks, schedule, scrubberSpan } from "../../web-client/src/model/timeline.ts";

describe("merge patches", () => {
  test("follow the examples of RFC 7396", () => {
    assert.deepEqual(applyPatch({ a: "b", b: "c" }, { a: null }), { b: "c" });
    assert.deepEqual(applyPatch({ a: [{ b: "c" }] }, { a: [1] }), { a: [1] });
    assert.deepEqual(applyPatch({ a: { b: "c" } }, { a: { b: "d", c: null } }), { a: { b: "d" } });
    assert.deepEqual(applyPatch({}, { a: { bb: { ccc: null } } }), { a: { bb: {} } });
  });

  test("an edit inside a list sends the whole list, and nothing else", () => {
    const scene = { seed: 1, gradient: { mode: "manual", stops: [{ at: 0 }, { at: 1 }] } };
    assert.deepEqual(diff(scene, setAt(scene, ["gradient", "stops", 1, "at"], 0.5)), {
      gradient: { stops: [{ at: 0 }, { at: 0.5 }] },
    });
    assert.equal(scene.gradient.stops[1]?.at, 1);
  });

  test("a removal survives being composed", () => {
    const scene = { camera: { center: [1, 2], zoom: 1 } };
    const removal = diff(scene, setAt(scene, ["camera", "center"], undefined));
    assert.deepEqual(composePatches({ camera: { zoom: 2 } }, removal), { camera: { zoom: 2, center: null } });
  });

  test("pointers are escaped", () => assert.equal(toPointer(["a/b", 0, "c~"]), "/a~1b/0/c~0"));
});

describe("numbers", () => {
  test("are read as people type them", () => {
    const good = {
      " 0.5 ": 0.5,
      ".5": 0.5,
      "−3": -3,
      "2e6": 2e6,
      "2 000 000": 2e6,
      "2,000,000": 2e6,
      "1.1k": 1100,
      "8.2M": 8_200_000,
    };
    for (const [text, value] of Object.entries(good)) assert.equal(parseNumber(text), value, text);
    for (const text of ["", "0,5", "1,250", "abc", "1e999", "0x10", "1.2.3", "-"])
      assert.equal(parseNumber(text), undefined, text);
  });

  test("read back as they are shown", () => {
    for (const value of [0, 1.25, 0.0001, 1e-7, -12345, 20_000_000, 2 ** 53 - 1])
      assert.equal(parseNumber(formatNumber(value)), value);
    assert.deepEqual([0, 59.999, 61.5].map(formatClock), ["0:00.00", "1:00.00", "1:01.50"]);
  });

  test("a slider reaches its ends, and gives round values between", () => {
    const counts = { min: 1000, max: 2e7, scale: "log" } as const;
    assert.deepEqual(
      [0, 0.5, 1].map((place) => fromSlider(place, counts, true)),
      [1000, 140_000, 2e7],
    );
    assert.equal(fromSlider(0.3333, { min: 0, max: 0.25, scale: "linear" }, false), 0.083);
    assert.equal(toSlider(1e9, counts), 1);
  });

  test("an arrow key always moves, and never the wrong way", () => {
    const few = { min: 1, max: 16, scale: "linear" } as const;
    assert.deepEqual(
      [nudge(1, 1, few, true), nudge(16, -1, few, true), nudge(16, 1, few, true), nudge(99, 1, few, true)],
      [2, 15, 16, 99],
    );
  });
});

describe("schema", () => {
  const strength: Parameter = {
    title: "Strength",
    "x-type": "number",
    "x-applies": "live",
    exclusiveMinimum: 0,
    "x-shown-when": [{ key: "type", in: ["vortex"] }],
  };
  const force: Parameter = {
    "x-type": "object",
    required: ["type", "strength"],
    properties: {
      type: { "x-type": "choice", enum: ["vortex", "drag"] },
      strength,
      seed: { "x-type": "number", "x-applies": "restart", default: 1 },
    },
  };

  test("only the members that apply are shown", () => {
    assert.deepEqual(
      shownMembers(force, { type: "drag" }).map(([key]) => key),
      ["type", "seed"],
    );
  });

  test("a new item has its required keys, within their bounds", () => {
    assert.deepEqual(startingValue(force), { type: "vortex", strength: 1 });
  });

  test("live numbers in lists can be animated, and others cannot", () => {
    const scene: Parameter = { properties: { forces: { title: "Forces", "x-type": "list", items: force } } };
    assert.deepEqual(animatables(scene, { forces: [{ type: "drag" }, { type: "vortex" }] }), [
      { path: "forces.1.strength", parameter: strength },
    ]);
  });
});

describe("timeline", () => {
  test("pinned and disabled entries hold nothing up", () => {
    const spans = schedule([
      { type: "wait", duration: 2 },
      { type: "wait", duration: 9, at: 1 },
      { type: "wait", duration: 9, enabled: false },
      {
        type: "animate",
        keys: [
          [0, 1],
          [3, 2],
        ],
      },
      { type: "wait", duration: 1 },
    ]);
    assert.deepEqual(
      spans.map(({ start }) => start),
      [0, 1, 2, 2, 5],
    );
  });

  test("the scrubber holds the present time, and has round marks", () => {
    assert.deepEqual(
      [0, 10, 10.1, 75].map((time) => scrubberSpan(10, time)),
      [10, 10, 20, 80],
    );
    assert.deepEqual(rulerMarks(10, 6), [0, 2, 4, 6, 8]);
    assert.deepEqual(rulerMarks(0.5, 6), [0, 0.1, 0.2, 0.3, 0.4]);
  });
});

describe("render requests", () => {
  test("a still takes the present moment and none of a video's keys", () => {
    const body = jobRequest(
      { ...defaultOutput, format: "jpg", loop: "pingpong", depth: "16", particles: 9 },
      "x",
      { scene: {} },
      3.5,
      "a.count",
    );
    assert.deepEqual(body, {
      name: "x",
      format: "jpg",
      width: 1920,
      height: 1080,
      quality: "good",
      start: 3.5,
      set: { "a.count": 9 },
      scene: {},
    });
  });

  test("a shell gives curl the body unchanged, whatever is in a name", () => {
    const body = { name: `it's "$HOME" \`id\` \\ \n!` };
    const script = `CAROM_TOKEN=t; curl() { printf '%s\\0' "$@"; }; ${asCurl("http://localhost/a b", body, true)}`;
    const words = execFileSync("sh", ["-c", script], { encoding: "utf8" }).split("\0");
    assert.deepEqual(words, [
      "http://localhost/a b",
      "-H",
      "Authorization: Bearer t",
      "-H",
      "Content-Type: application/json",
      "-d",
      JSON.stringify(body),
      "",
    ]);
  });
});
