// Controls show the value in force, say when the timeline holds it, and take no edit that would do nothing.
import assert from "node:assert/strict";
import { test } from "node:test";
import type { Json } from "../support/api.ts";
import { assertAbove, eventually, useRig, type Visitor } from "./harness.ts";

const rig = useRig();

const open = (scene: object) => rig.studio({ scene, viewport: { width: 1280, height: 800 } });
const seek = (studio: Visitor, time: number) =>
  rig.api("POST", `sessions/${studio.sessionId}/commands`, { type: "seek", time });
const expectBox = (studio: Visitor, name: string, text: string, isEditable: boolean) =>
  eventually(async () =>
    assert.deepEqual(
      [await studio.field(name).inputValue(), await studio.field(name).isEditable()],
      [text, isEditable],
    ),
  );
const performance = (tick: number, set: object) => [
  { type: "performance", duration: 3, steps: [[tick, { type: "edit", set }]] },
];

test("an animated zoom reads true, refuses the wheel, and is changed at its start", async () => {
  const timeline = [{ type: "animate", path: "camera.zoom", to: 3, duration: 8, easing: "LINEAR" }];
  const studio = await open({ timeline });
  await studio.section("Camera");
  await seek(studio, 4);
  await studio.button(/^200%/).waitFor();
  await expectBox(studio, "Zoom", "2", false);
  await studio.page.getByText("Held by the timeline").waitFor();

  const picture = studio.page.locator(".picture");
  await studio.page.mouse.move(...(await studio.place(picture, 0.7)));
  await studio.page.mouse.wheel(0, -300);
  await studio.page.getByText(/Go back to the start to change it/).waitFor();
  assert.ok(!studio.sent.some(({ type }) => type === "patch"), "the wheel made an edit");
  // The centre is not animated, so a drag still pans.
  const { camera } = await studio.sceneAfter(async () =>
    studio.drag(await studio.place(picture), await studio.place(picture, 0.6)),
  );
  assert.equal(camera.zoom, 1);

  await studio.button(/^Go to the start/).click();
  await expectBox(studio, "Zoom", "1", true);
  await studio.type("Zoom", "0.5");
  await studio.expectScene((scene) => scene.camera.zoom, 0.5);
  await studio.button("Entry 1").click();
  await expectBox(studio, "To", "3", true);
});

test("gravity that a performance turned is shown as it is, and locked", async () => {
  const timeline = performance(30, { "world.gravity": [4, 0] });
  const studio = await open({ kind: "discs", simulation: undefined, timeline });
  await studio.page.getByText("The timeline takes over at 0.5 s").waitFor();
  await expectBox(studio, "Gravity y", "-9.81", true);
  await seek(studio, 1);
  await expectBox(studio, "Gravity x", "4", false);
  assert.match(await studio.page.locator(".gravity").innerText(), /4 m\/s²[\s\S]*Held by the timeline/);
  await expectBox(studio, "Friction", "0.1", true);
});

test("an emitter that a performance added is listed, and one added at the start goes on beside it", async () => {
  const timeline = performance(30, { emitters: [{ id: 0, position: [2, 2] }] });
  const studio = await open({ kind: "emitters", simulation: undefined, timeline });
  await seek(studio, 1);
  await expectBox(studio, "Position x", "2", false);
  assert.equal(await studio.page.locator(".card-summary").first().innerText(), "1");
  assert.ok(await studio.button("Add emitter").isDisabled());
  await studio.button("Place an emitter").click();
  await studio.page
    .locator(".notice")
    .getByText(/^The timeline holds Emitters here/)
    .waitFor();

  await studio.button(/^Go to the start/).click();
  await eventually(async () => assert.equal(await studio.page.locator(".card-summary").first().innerText(), "0"));
  await studio.button("Place an emitter").click();
  await studio.type("Position x", "14");
  await studio.expectScene((scene: Json) => scene.emitters[0]?.position[0], 14);
  await seek(studio, 2.9);
  await studio.button("Handle of emitter 2").waitFor();
  const csv = await (await fetch(`${rig.server.url}/api/v1/sessions/${studio.sessionId}/state.csv`)).text();
  const xs = csv
    .trim()
    .split("\n")
    .slice(1)
    .map((row) => Number(row.split(",")[2]));
  assertAbove(xs.filter((x) => x < 6).length, 500);
  assertAbove(xs.filter((x) => x > 10).length, 500);
});
