// What follows an edit of a list, and the labels that messages use.
import assert from "node:assert/strict";
import { test } from "node:test";
import type { Json } from "../../web-client/src/model/json.ts";
import { describeFault, describeFaultAmong } from "../../web-client/src/model/labels.ts";
import { listMoves, movedPath, repeatEdit } from "../../web-client/src/model/moves.ts";
import type { Parameter } from "../../web-client/src/model/schema.ts";
import { type Entry, pinned, renumbered, schedule } from "../../web-client/src/model/timeline.ts";

const [a, b, c] = [{ n: "a" }, { n: "b" }, { n: "c" }];

test("items are followed through insertions, removals, copies and edits", () => {
  const rows: [Json[], (number | undefined)[]][] = [
    [
      [a, { n: "new" }, b, c],
      [0, 2, 3],
    ],
    [
      [a, c],
      [0, undefined, 1],
    ],
    [
      [{ ...b }, { ...c }],
      [undefined, 0, 1],
    ],
    [
      [b, c, { n: "a, edited" }],
      [2, 0, 1],
    ],
    [
      [{ n: "x" }, { n: "y" }],
      [0, 1, undefined],
    ],
  ];
  for (const [list, expected] of rows) {
    const moves = listMoves({ list: [a, b, c] }, { list });
    assert.deepEqual(
      [0, 1, 2].map((i) => movedPath(moves, ["list", i, "n"])?.[1]),
      expected,
    );
  }
  assert.deepEqual(listMoves({ vector: [1, 2] }, { vector: [2, 1] }), []);
});

test("a list within a moved item is followed too", () => {
  const moves = listMoves({ outer: [{ inner: [a, b] }, c] }, { outer: [c, { inner: [b] }] });
  assert.deepEqual(movedPath(moves, ["outer", "0", "inner", "1", "n"]), ["outer", 1, "inner", 0, "n"]);
});

test("an edit is repeated in a recorded copy of its list", () => {
  const copy = [{ ...a, id: 7 }, b, { n: "c, as the take changed it" }, { n: "added in the take" }];
  const repeated = (after: Json[]) => JSON.parse(JSON.stringify(repeatEdit([a, b, c], after, copy)));
  assert.deepEqual(repeated([a, b, c, { n: "new" }]), [...copy, { n: "new" }]);
  assert.deepEqual(repeated([a, c]), [copy[0], copy[2], copy[3]]);
  assert.deepEqual(repeated([{ n: "x" }, b, { n: "y" }]), [{ n: "x", id: 7 }, ...copy.slice(1)]);
});

test("the timeline follows a removal, and keeps its timing", () => {
  const entries: Entry[] = [
    { type: "animate", path: "list.0.n", duration: 2 },
    { type: "animate", path: "list.2.n", duration: 1 },
    {
      type: "performance",
      at: 0,
      steps: [
        [1, { set: { "list.0.n": 1 } }],
        [2, { set: { "list.1.n": 2 } }],
        [3, { set: { list: [a, b] } }],
        [4, { set: { "list.1.n": 3 } }],
      ],
    },
  ];
  const [wait, animation, performance] = renumbered(entries, listMoves({ list: [a, b, c] }, { list: [b, c] }));
  assert.deepEqual([wait, animation.path], [{ type: "wait", duration: 2 }, "list.1.n"]);
  assert.deepEqual(
    performance.steps?.map(([tick, { set = {} }]) => `${tick} ${Object.keys(set)}`),
    ["2 list.0.n", "3 list", "4 list.1.n"],
  );
});

test("pinning one entry leaves the others where they were", () => {
  const entries: Entry[] = [5, 2, 1].map((duration) => ({ type: "wait", duration }));
  const starts = (index: number, at: number) => schedule(pinned(entries, index, at)).map(({ start }) => start);
  assert.deepEqual(
    [starts(0, 0.5), starts(1, 9)],
    [
      [0.5, 5, 7],
      [0, 9, 7],
    ],
  );
  assert.equal(pinned(entries, 1, 9)[0].at, undefined);
});

test("faults are told in the labels on screen, counted from 1", () => {
  const list = (title: string, items: Parameter): Parameter => ({ title, "x-type": "list", items });
  const item = (title: string, properties: Parameter["properties"]): Parameter => ({
    title,
    "x-type": "object",
    properties,
  });
  const table = item("", {
    gradient: item("Gradient", { stops: list("Stops", item("Stop", { color: { title: "Colour" } })) }),
    world: item("World", { size: { title: "Size", "x-type": "vector" }, x_max: { title: "Right edge" } }),
    links: list("Links", item("Link", { between: list("Between", { "x-type": "integer" }) })),
  });
  const scene = { links: [{}, { name: "Rope" }] };
  const rows = [
    ["/gradient/stops/2/color", "is bad", "Gradient › Stop 3 › Colour: is bad"],
    ["/links/0/between/1", "is bad", "Link 1 › Between: is bad"],
    ["/links/0/between/1", 'unknown name "v_x"', 'Link 1 › Between: unknown name "v_x"'],
    ["/world/X-Max", "unknown key", "World › X-Max: unknown key"],
    ["/links/1", "is bad", "Rope: is bad"],
    ["/world/size/1", "exceeds x_max", "World › Size y: exceeds x_max"],
    ["/world/size", "exceeds x_max", "World › Size: exceeds Right edge"],
    ["", 'use a larger world.size, not "world.size" or 0.5', 'use a larger World › Size, not "world.size" or 0.5'],
  ];
  for (const [pointer, detail, expected] of rows)
    assert.equal(describeFault(table, scene, { pointer, detail }), expected);
  const fault = { pointer: "/gradient/stops/2/color", detail: "is bad" };
  assert.equal(describeFault(table, scene, fault, ["gradient", "stops"]), "Stop 3 › Colour: is bad");
  assert.equal(describeFault(table, scene, fault, ["gradient", "stops", 2, "color"]), "is bad");
  assert.equal(describeFaultAmong([{}, table], { ...fault, pointer: `/scene${fault.pointer}` }), rows[0][2]);
});
