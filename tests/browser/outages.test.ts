// Nothing is lost when the server is killed, a tab is closed, or a link is opened again.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { eventually, smallBox, smallScene, useRig, type Visitor } from "./harness.ts";

const token = "a-token-for-this-test";
const rig = useRig({ token });
const still = { reducedMotion: "reduce" } as const;

async function openSaved(name: string, scene: object): Promise<Visitor> {
  await rig.api("PUT", `scenes/${name}`, scene);
  const studio = await rig.visit(`#token=${token}`, still);
  await studio.page.getByRole("region", { name: "Saved scenes" }).getByRole("link", { name }).click();
  await studio.waitForPicture();
  return studio;
}

async function follow(link: { token: string }): Promise<Visitor> {
  const guest = await rig.visit(`#/link/${link.token}`, still);
  await guest.waitForPicture();
  return guest;
}

const seesOutage = ({ page }: Visitor) => page.getByText("Reconnecting").waitFor();
const unsavedWork = ({ page }: Visitor) => page.getByRole("region", { name: "Unsaved work" });

test("a take, a steering link, and what host and guest do meanwhile all outlast a restart", async () => {
  const host = await openSaved("box", smallBox);
  const id = host.sessionId;
  const guest = await follow(await rig.api("POST", `sessions/${id}/links`, { kind: "steer" }));
  await host.button("Record a performance").click();
  await host.button("Pause").click();
  await host.addBody(0.3);
  await host.expectBodies(6);

  await rig.outage(async () => {
    await Promise.all([host, guest].map(seesOutage));
    await host.addBody(0.7);
    await guest.type("Gravity x", "2");
    await host.type("Gravity y", "-1");
    await guest.page.goto("about:blank");
  });
  await host.expectBodies(7);
  await host.expectScene((scene) => scene.world.gravity, [0, -1]);
  await guest.page.goBack();
  await host.expectScene((scene) => scene.world.gravity, [2, -1]);
  assert.deepEqual([host.sessionId, (await host.session()).recording], [id, true]);
  await guest.page.getByRole("heading", { name: "box" }).waitFor();
});

test("edits from two tabs that were closed in an outage are listed under Unsaved work, and both arrive", async () => {
  const first = await openSaved("twice", smallScene);
  const second = await first.newTab();
  await second.waitForPicture();
  await rig.outage(async () => {
    await Promise.all([first, second].map(seesOutage));
    await first.type("Particle size", "9");
    await second.type("Substeps", "2");
    for (const { page } of [first, second]) await page.goto("about:blank");
  });
  await first.page.goto(rig.server.url);
  await unsavedWork(first).getByRole("link", { name: "twice" }).click();
  await first.expectScene(({ simulation }) => [simulation.particle_size, simulation.substeps], [9, 2]);
});

test("an edit from an outage that replaces another's offers to bring that back", async () => {
  const studio = await openSaved("rivals", smallScene);
  const id = studio.sessionId;
  await rig.outage(async () => {
    await seesOutage(studio);
    await studio.type("Substeps", "2");
    await studio.page.goto("about:blank");
  });
  await rig.api("PATCH", `sessions/${id}/scene`, { simulation: { substeps: 5 } });
  await studio.page.goBack();
  await studio.expectScene((scene) => scene.simulation.substeps, 2);
  await studio.page.locator(".notice", { hasText: "made elsewhere" }).getByRole("button", { name: "Undo" }).click();
  await studio.expectScene((scene) => scene.simulation.substeps, 5);
});

test("a body added by hand is unsaved work", async () => {
  const studio = await openSaved("handmade", smallBox);
  await studio.addBody();
  await studio.expectBodies(6);
  await studio.page.getByRole("link", { name: "Gallery" }).click();
  await unsavedWork(studio).waitFor();
  await rig.outage();
  await unsavedWork(studio).getByRole("link", { name: "handmade" }).click();
  await studio.expectBodies(6);
});

test("a visitor who opens a link again has their copy and their place, and can take it away in the end", async () => {
  await rig.api("PUT", "scenes/lesson", smallScene);
  const link = await rig.api("POST", "scenes/lesson/links", { visitors: 1 });
  const closed = await follow(link);
  await closed.sceneAfter(() => closed.type("Substeps", "3"));
  const id = closed.sessionId;
  await closed.page.goto("about:blank");

  const visitor = await closed.newTab(`#/link/${link.token}`);
  await visitor.waitForPicture();
  assert.deepEqual([visitor.sessionId, await visitor.field("Substeps").inputValue()], [id, "3"]);
  await visitor.menu("Start afresh");
  await visitor.button("Start afresh").click();
  await eventually(async () => assert.equal(await visitor.field("Substeps").inputValue(), "1"));

  await visitor.sceneAfter(() => visitor.type("Substeps", "4"));
  await rig.api("DELETE", `links/${link.id}`);
  const { path } = await visitor.download(() => unsavedWork(visitor).getByRole("button").click());
  assert.equal(JSON.parse(readFileSync(path, "utf8")).simulation.substeps, 4);
});
