import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import type { MechanicsScene } from "../../web-client/src/generated/protocol.ts";
import { project, type SpaceView } from "../../web-client/src/model/space.ts";
import { assertNear, eventually, useRig, type Visitor } from "./harness.ts";

const rig = useRig();

async function lab(scene: object): Promise<Visitor> {
  const body = { scene: { kind: "mechanics", ...scene }, paused: true, width: 320, height: 200, fps: 20 };
  const { id } = await rig.api("POST", "sessions", body);
  const studio = await rig.visit(`#/session/${id}`, { viewport: { width: 1100, height: 700 } });
  await studio.waitForPicture();
  return studio;
}

function lastView({ frames }: Visitor): SpaceView {
  const { view, width, height } = frames[frames.length - 1];
  return { ...(view as unknown as SpaceView), aspect: width / height };
}

const expectLab = <T>(studio: Visitor, read: (scene: MechanicsScene) => T, expected: T) =>
  studio.expectScene((scene) => read(scene as MechanicsScene), expected);

test("a particle is added, given a force and a pause event, and stops at the right moment", async () => {
  const studio = await lab({ particles: [] });
  await studio.button("Add particle").click();
  await expectLab(studio, ({ particles }) => particles.map(({ mode, id }) => [mode, id]), [["dynamic", 0]]);
  await studio.type("Position z", "15");
  await studio.type("Name", "=<b>Ball</b>");
  await studio.type("Velocity x", "10");
  await studio.type("Mass", "2.5");
  await studio.button("Add force").click();
  await studio.type("F1 x", "-0.2*vxx");
  await studio.page.getByText(/column 6: unknown name "vxx"/).waitFor();
  await studio.type("F1 x", "-0.2*vx");
  await studio.button("Add event").click();
  await studio.field("Pauses").check();
  await expectLab(studio, ({ particles }) => particles[0].events[0]?.actions, [{ type: "pause" }]);

  await studio.button("Play").click();
  const log = studio.page.getByRole("region", { name: "Events" });
  await log.getByText("1.749042 s =<b>Ball</b>: z == 0 at (16.3219, 0, 0)").waitFor();
  await studio.button("Play").waitFor();
  const { paused, time } = await studio.session();
  assert.equal(paused, true);
  assertNear(time, 1.749042, 1e-6);

  await eventually(async () => {
    const [download] = await Promise.all([studio.page.waitForEvent("download"), studio.button("Download CSV").click()]);
    const rows = readFileSync(await download.path(), "utf8")
      .trim()
      .split("\n");
    assert.match(rows[0], /^t,id,name,x,y,z,/);
    assert.match(rows[rows.length - 1], /^1\.74904\d*,0,'=<b>Ball<\/b>,16\.32189\d*,0,0,/);
  });

  await studio.button("Reset").click();
  await log.getByText("None has fired yet.").waitFor();
});

test("a click picks a particle, which can be followed, duplicated, and deleted with its spring", async () => {
  const studio = await lab({
    particles: [
      { name: "Left", position: [-5, 0, 2] },
      { name: "Right", position: [5, 0, 2] },
    ],
    interactions: [{ type: "spring", between: [0, 1], length: 10 }],
  });
  const seen = project(lastView(studio), [5, 0, 2]);
  await studio.page.mouse.click(...(await studio.place(studio.page.locator(".picture"), ...(seen?.place ?? []))));
  await eventually(async () => assert.equal(await studio.field("Name").inputValue(), "Right"));

  await studio.button("Follow Right").click();
  await eventually(() => assert.deepEqual(lastView(studio).target, [5, 0, 2]));
  await studio.button("Duplicate Right").click();
  await expectLab(studio, ({ particles }) => particles.map(({ id }) => id), [0, 1, 2]);
  await studio.button("Delete Right").click();
  await expectLab(
    studio,
    ({ particles, interactions, camera }) => [particles.map(({ id }) => id), interactions, camera.follow],
    [[0, 2], [], undefined],
  );
});

test("a lab file that is dropped on the page opens", async () => {
  const studio = await lab({});
  const file = JSON.stringify({ settings: { gravity: false }, particulas: [{ p0_fis: [1, 2, 3], isMassless: true }] });
  const dataTransfer = await studio.page.evaluateHandle((text) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text], "class.json"));
    return transfer;
  }, file);
  await studio.page.dispatchEvent("body", "drop", { dataTransfer });
  await expectLab(studio, ({ particles, world }) => [particles[0].position, world.gravity], [[1, 2, 3], 0]);
});
