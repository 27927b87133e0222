// Numbers as people type them into boxes that have units.
import assert from "node:assert/strict";
import { test } from "node:test";
import { parseQuantity } from "../../web-client/src/model/quantity.ts";

test("a time is read in its usual spellings", () => {
  const seconds = { "2": 2, "2s": 2, " 2 S ": 2, "0:02": 2, "1:30.5": 90.5, "1:00:00": 3600, "2m": 120, "1e2s": 100 };
  const worded = { "1 min 30 s": 90, "500ms": 0.5, "1.5 hours": 5400, "-1 s": -1, "2k": 2000 };
  for (const [text, value] of Object.entries({ ...seconds, ...worded }))
    assert.equal(parseQuantity(text, "s"), value, text);
  for (const text of ["", "s", "0:75", "1,5s", "2 weeks", "1.2.3s"])
    assert.equal(parseQuantity(text, "s"), undefined, text);
});

test("a box's own unit is never taken for a multiplier", () => {
  assert.deepEqual(
    [parseQuantity("5m", "m"), parseQuantity("5M", "m"), parseQuantity("5m"), parseQuantity("30 fps", "fps")],
    [5, 5e6, 5e6, 30],
  );
});
