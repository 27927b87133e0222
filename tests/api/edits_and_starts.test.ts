// A live edit never leaves a scene that cannot start again.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { connect, type Json } from "../support/api.ts";
import { decode, folder } from "../support/command_line.ts";
import { startServer } from "../support/server.ts";

const server = await startServer();
const api = await connect(server.url);
after(() => server.stop());

async function running(scene: Json) {
  const session = (await api.post("sessions", { scene, width: 160, height: 90, paused: true })).expect(201);
  const path = `sessions/${session.id}`;
  (await api.post(`${path}/commands`, { type: "step", ticks: 3 })).expect(200);
  const present = async () => (await api.get(path)).expect(200);
  return {
    present,
    edit: (patch: Json) => api.patch(`${path}/scene`, patch),
    async resetAndSave() {
      (await api.post(`${path}/commands`, { type: "reset" })).expect(200);
      (await api.get(`${path}/frame.png`)).expect(200);
      (await api.put(`scenes/${session.id}`, (await present()).scene)).expect(201);
    },
  };
}

test("a ramp that leaves Pile's discs no room to start is refused by name, and fits beside fewer", async () => {
  const session = await running("pile");
  const before = await session.present();
  const { obstacles, groups } = before.scene;
  const withRamp = [...obstacles, { from: [1, 8], to: [12, 5.5], radius: 0.3 }];

  const [fault] = (await session.edit({ obstacles: withRamp })).expect(422).errors;
  assert.equal(fault.pointer, "/groups/0/count");
  const fitting = /with obstacles\.3 in the way: (\d+) would fit/.exec(fault.detail);
  assert.ok(fitting, fault.detail);
  assert.deepEqual(await session.present(), before);

  (await session.edit({ obstacles: [...obstacles, { from: [1, 3], to: [12, 1], radius: 0.3 }] })).expect(200);
  assert.equal((await session.present()).time, before.time);

  (await session.edit({ groups: [{ ...groups[0], count: Number(fitting[1]) }] })).expect(200);
  (await session.edit({ obstacles: withRamp })).expect(200);
  await session.resetAndSave();
});

for (const [kind, dimensions] of [
  ["discs", 2],
  ["balls", 3],
] as const) {
  const all = (value: number) => Array(dimensions).fill(value);
  // The region has 10 places along each side, and the group takes nine in ten.
  const group = { count: 0.9 * 10 ** dimensions, radius: 0.2, region: { max: all(4) } };
  const [far, near] = [all(8), all(2)];
  const scene = {
    kind,
    bodies: [{ position: far }, { position: all(7) }],
    obstacles: [{ from: all(6) }, { from: far }],
    groups: [group],
  };

  test(`${kind}: whatever takes a group's room is named`, async () => {
    const session = await running(scene);
    for (const [patch, name] of [
      [{ obstacles: [{ from: near, radius: 1.5 }, { from: far }] }, "obstacles.0"],
      [{ bodies: [{ position: far }, { position: near, radius: 1.5 }] }, "bodies.1"],
      [{ groups: [{ count: 1 }, { count: 1, radius: 1.5, region: { min: near, max: near } }, group] }, "groups.1"],
    ] as const) {
      const [fault] = (await session.edit(patch)).expect(422).errors;
      assert.ok(fault.detail.includes(`with ${name} in the way`), fault.detail);
    }
    const [fault] = (await session.edit({ groups: [{ ...group, count: 5000 }] })).expect(422).errors;
    assert.match(fault.detail, /do not fit in the region/);
    await session.resetAndSave();
  });
}

test("an edit of a group's gradient colours the running bodies as it would new ones", async () => {
  const coloured = (color: string) => ({
    groups: [
      { count: 20, color: "white" },
      {
        count: 50,
        gradient: {
          stops: [
            { at: 0, color: "red" },
            { at: 1, color },
          ],
        },
      },
    ],
  });
  const pictureAfter = async (start: string, edits: Json[]) => {
    const scene = { kind: "discs", bodies: [{}], ...coloured(start) };
    const path = `sessions/${(await api.post("sessions", { scene, width: 160, height: 90, paused: true })).expect(201).id}`;
    (await api.post(`${path}/commands`, { type: "step", ticks: 5 })).expect(200);
    for (const patch of edits) (await api.patch(`${path}/scene`, patch)).expect(200);
    writeFileSync(join(folder, "frame.png"), (await api.get(`${path}/frame.png`)).body);
    return decode("frame.png");
  };
  const edited = await pictureAfter("blue", [coloured("lime")]);
  assert.ok(edited.equals(await pictureAfter("lime", [])));
  assert.ok(!edited.equals(await pictureAfter("blue", [])));
});
