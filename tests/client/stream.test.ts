// The client's side of the stream: reading frames, and pacing changes.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import type { Command } from "../../web-client/src/generated/protocol.ts";
import { diff, type JsonObject } from "../../web-client/src/model/json.ts";
import { avcCodec, parseFrame } from "../../web-client/src/net/frame.ts";
import { type Change, maxWaitMs, Outbox, withChanges } from "../../web-client/src/net/outbox.ts";

const edit = (key: string, value: number, slow = false): Change => ({
  key,
  slow,
  body: { type: "patch", patch: { [key]: value } },
});
const bodies = (changes: Change[]) =>
  changes.map(({ body }) => (body.type === "patch" ? body.patch : "command" in body && body.command));

test("a frame splits into its header and its picture", () => {
  const header = Buffer.from('{"frame":7,"note":"é"}');
  const frame = parseFrame(Uint8Array.from([header.length, 0, 0, 0, ...header, 0xff, 0xd8]).buffer);
  assert.deepEqual([frame.header, [...frame.picture]], [{ frame: 7, note: "é" }, [0xff, 0xd8]]);
});

test("the codec's name comes from the SPS, wherever that is", () => {
  assert.equal(avcCodec(Uint8Array.of(0, 0, 0, 1, 0x09, 0x10, 0, 0, 1, 0x67, 0x42, 0xc0, 0x0b)), "avc1.42c00b");
  assert.equal(avcCodec(Uint8Array.of(0, 0, 0, 1, 0x41, 0x67, 0x42, 0xc0, 0x2a)), undefined);
});

test("a burst of slider moves sends only a few, and then the last", () => {
  const outbox = new Outbox();
  const sent = [];
  for (let value = 1; value <= 100; value++) {
    outbox.add(edit("zoom", value));
    sent.push(...outbox.take(0));
  }
  assert.deepEqual(
    sent.map(({ seq }) => seq),
    [1, 2, 3, 4, 5, 6],
  );
  assert.ok(!outbox.show(6));
  assert.deepEqual(bodies(outbox.take(0)), [{ zoom: 100 }]);
  assert.ok(outbox.show(7));
});

test("a restart waits for the last one's picture, though not for ever, and nothing overtakes it", () => {
  const outbox = new Outbox([edit("count", 1, true), edit("seed", 2, true), edit("zoom", 3)]);
  assert.deepEqual(bodies(outbox.take(0)), [{ count: 1 }]);
  assert.deepEqual(outbox.take(0), []);
  outbox.show(1);
  assert.deepEqual(bodies(outbox.take(0)), [{ seed: 2 }, { zoom: 3 }]);
  assert.equal(outbox.unconfirmed.length, 3, "a frame opens the window, but only a state confirms");
  outbox.add(edit("count", 2, true));
  assert.deepEqual([outbox.take(maxWaitMs - 1).length, outbox.take(maxWaitMs).length], [0, 1]);
});

test("a refusal takes back that change alone", () => {
  const outbox = new Outbox([edit("a", 1), edit("b", 2)]);
  outbox.take(0);
  assert.equal(outbox.refuse(1)?.key, "a");
  assert.deepEqual(bodies(outbox.unconfirmed), [{ b: 2 }]);
});

test("a new connection repeats patches from seq 1, but not a command that may have arrived", () => {
  const outbox = new Outbox([
    edit("a", 1),
    { key: "step", body: { type: "command", command: { type: "step" } } },
    edit("b", 2),
  ]);
  outbox.take(0);
  outbox.confirm(1);
  outbox.add(edit("c", 3));
  outbox.restart({ a: 1 }, 0);
  const sent = outbox.take(0);
  assert.deepEqual(
    [bodies(sent), sent.map(({ seq }) => seq)],
    [
      [{ b: 2 }, { c: 3 }],
      [1, 2],
    ],
  );
});

test("a new connection repeats just those additions that the server has not counted", () => {
  const add = (x: number) => ({ type: "add", body: { position: [x, 0] } }) as Command;
  const outbox = new Outbox([1, 2].map((x) => ({ key: `add ${x}`, body: { type: "command", command: add(x) } })));
  outbox.take(0);
  outbox.restart({}, 1);
  assert.deepEqual(bodies(outbox.take(0)), [add(2)]);
});

describe("edits made offline", () => {
  /** Edits `base` into each of `steps` in turn, and delivers those edits to a server that has `theirs`. */
  function deliver(base: JsonObject, steps: JsonObject[], theirs: JsonObject) {
    const changes = steps.map((after, i): Change => {
      const before = steps[i - 1] ?? base;
      return { key: "/list", inverse: diff(after, before), body: { type: "patch", patch: diff(before, after) } };
    });
    const outbox = new Outbox(changes);
    const conflicts = outbox.restart(theirs, 0);
    return [withChanges(theirs, outbox.unconfirmed).list, conflicts];
  }
  const list = (...xs: number[]) => ({ list: xs.map((x) => ({ x })) });

  test("keep what others did to other items of a list, or added to it", () => {
    assert.deepEqual(deliver(list(1, 2), [list(5, 2)], list(1, 7)), [list(5, 7).list, false]);
    assert.deepEqual(deliver(list(1), [list(1, 2), list(1, 3)], list(1, 9)), [list(1, 3, 9).list, false]);
    assert.deepEqual(deliver({ list: [0, 0] }, [{ list: [1, 0] }], { list: [0, 2] }), [[1, 2], false]);
  });

  test("are not done twice, nor taken for another's, if they had arrived", () => {
    assert.deepEqual(deliver(list(1), [list(1, 2)], { list: [{ x: 1 }, { x: 2, id: 1 }] }), [
      [{ x: 1 }, { x: 2, id: 1 }],
      false,
    ]);
    assert.deepEqual(deliver(list(1), [list(2), list(3), list(4)], list(3)), [list(4).list, false]);
  });

  test("win where both changed the same thing, and say so", () => {
    assert.deepEqual(deliver(list(1, 2), [list(5, 2)], list(6, 7)), [list(5, 7).list, true]);
    assert.deepEqual(deliver(list(1, 2), [list(1, 5)], list(2)), [list(1, 5).list, true]);
  });
});
