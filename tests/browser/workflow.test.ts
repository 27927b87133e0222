// Whole errands in the studio: from the gallery to a video, saving, sharing, and files in and out.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { assertAbove, eventually, smallScene, useRig } from "./harness.ts";

const rig = useRig();

test("from the gallery to a downloaded video of a recoloured star in a hand-drawn polygon", async () => {
  const studio = await rig.visit("/", { reducedMotion: "reduce" });
  const { page } = studio;
  const tile = page.getByRole("link", { name: /^Star\b/ }).first();
  await studio.expectThumbnail(tile);
  await tile.click();
  await studio.type("Particles", "4000");
  await studio.type("Particle size", "8");
  await studio.waitForPicture();

  await studio.section("Gradient");
  await studio.choose("Manual");
  await studio.button("Monochrome").click();
  for (const stop of [1, 2, 3, 4]) {
    await studio.button(new RegExp(`^Stop ${stop},`)).click();
    await studio.type("Stop colour", "lime");
  }
  await studio.section("Boundary");
  await studio.choose("Polygon");
  await studio.button("Draw a shape").click();
  const corners = [
    [0.5, 0.1],
    [0.9, 0.4],
    [0.75, 0.9],
    [0.25, 0.9],
    [0.1, 0.4],
  ];
  const [first, ...rest] = await Promise.all(corners.map(([u, v]) => studio.place(page.locator(".sketch"), u, v)));
  await studio.drag(first, ...rest);
  await studio.expectScene((scene) => scene.boundary.vertices.length, 5);

  await studio.tab("Render");
  await studio.type("Pixels width", "180");
  await studio.type("Pixels height", "320");
  await eventually(async () => {
    const { width, height } = await studio.picture();
    assert.equal((width / height).toFixed(2), "0.56");
  });
  await studio.type("Frame rate", "5000");
  await studio.button("Render video").click();
  await page
    .locator(".row", { has: studio.field("Frame rate") })
    .getByRole("alert")
    .waitFor();
  await studio.type("Frame rate", "12");
  await studio.type("Length", "1.5");
  await studio.type("Particles", "20k");
  await studio.button("Render video").click();

  await studio.button("Play").and(page.locator(".job button")).click();
  await eventually(async () =>
    assertAbove(await page.locator("video").evaluate((video: HTMLVideoElement) => video.currentTime), 0),
  );
  await page.keyboard.press("Escape");
  await studio.expectThumbnail(page.locator(".job"));
  const video = await studio.download(() => page.getByRole("link", { name: "Download" }).click());
  assert.match(video.name, /^star.*\.mp4$/i);
  const pixels = execFileSync("ffmpeg", ["-v", "error", "-i", video.path, "-f", "rawvideo", "-pix_fmt", "rgb24", "-"], {
    maxBuffer: 1e8,
  });
  assert.equal(pixels.length, 18 * 180 * 320 * 3);
  const total = (channel: number) => pixels.reduce((sum, value, i) => (i % 3 === channel ? sum + value : sum), 0);
  assert.ok(total(1) > 1.2 * total(0) && total(1) > 1.1 * total(2), "the star is green");

  // The video carries its scene, with the render's particle count.
  const [{ boundary }, previewId] = [await studio.scene(), studio.sessionId];
  await studio.drop("again.mp4", readFileSync(video.path));
  await eventually(() => assert.notEqual(studio.sessionId, previewId));
  await studio.expectScene(
    (scene) => [scene.simulation.particles, scene.position.layout, scene.boundary],
    [20_000, "star", boundary],
  );
});

test("a render shows its progress and can be cancelled, and its curl command works", async () => {
  const studio = await rig.studio({ scene: { name: "it's long" }, permissions: ["clipboard-read", "clipboard-write"] });
  await studio.tab("Render");
  await studio.field("Size").selectOption("HD 720p");
  await studio.type("Length", "600");
  await studio.button("Render video").click();
  const job = studio.page.locator(".job", { hasText: "it's long" });
  await job.getByText(/[1-9]\d* of 36000 frames/).waitFor();
  await studio.expectThumbnail(job);
  await studio.button("Cancel").click();
  await job.getByText("Cancelled").waitFor();
  await studio.button("Delete it's long").click();
  await job.waitFor({ state: "detached" });

  await studio.field("Format").selectOption("png");
  await studio.button("Copy as curl").click();
  await studio.button("Copy").click();
  await studio.button("Copied").waitFor();
  const command = String(await studio.page.evaluate("navigator.clipboard.readText()"));
  const { id, name } = JSON.parse(
    execFileSync("sh", ["-c", command], { encoding: "utf8", stdio: "pipe", env: { PATH: process.env.PATH } }),
  );
  assert.equal(name, "it's long");
  await eventually(async () => assert.equal((await rig.api("GET", `jobs/${id}`)).status, "succeeded"));
});

test("a session's link lets another join, and a saved scene's gives each visitor their own", async () => {
  const host = await rig.studio();
  await host.button("Share").click();
  const joinLink = await host.field("Link to this session").inputValue();
  await host.button("Save to get a link").click();
  await host.field("Name").fill("Première étude");
  await host.field("Name").press("Enter");
  const lastingLink = await host.field("Link to the saved scene").inputValue();
  await host.button("Close").click();

  const guest = await rig.visit("/");
  await guest.page.getByRole("link", { name: "Join 1 watching" }).click();
  assert.equal(guest.page.url(), joinLink);
  await guest.type("Particle size", "11");
  await eventually(async () => assert.equal(await host.field("Particle size").inputValue(), "11"));
  await host.page.getByText("2 watching").waitFor();

  await guest.page.goto(lastingLink);
  await guest.page.waitForURL((url) => url.hash.startsWith("#/session/") && url.href !== joinLink);
  await guest.expectScene((scene) => scene.simulation.particle_size, 6);
  await guest.type("Substeps", "3");
  await guest.page.keyboard.press("Control+s");
  const saved = async () => (await rig.api("GET", `scenes/${encodeURIComponent("Première étude")}`)).simulation;
  await eventually(async () => assert.equal((await saved()).substeps, 3));

  // The host's copy is now stale, so saving asks before it replaces the guest's work.
  await host.button("Save").click();
  await host.page.getByText("Someone has changed the saved scene").waitFor();
  assert.equal((await saved()).substeps, 3);
  await host.button("Replace").click();
  await eventually(async () => assert.equal((await saved()).particle_size, 11));

  await guest.page.getByRole("link", { name: "Gallery" }).click();
  await guest.expectThumbnail(guest.page.getByRole("region", { name: "Saved scenes" }));
  await guest.button("Delete Première étude").click();
  await guest.button("Delete").click();
  await eventually(async () => assert.deepEqual((await rig.api("GET", "scenes")).items, []));
});

test("a scene and a still go out and come back in, and a bad file is explained", async () => {
  const studio = await rig.studio({ scene: { name: "<b>kept</b>", seed: 7 } });
  const original = await studio.scene();
  const exported = await studio.download(() => studio.menu("Export the scene"));
  assert.deepEqual(JSON.parse(readFileSync(exported.path, "utf8")), original);
  const still = await studio.download(() => studio.menu("Download a still"));

  for (const { path } of [exported, still]) {
    const oldId = studio.sessionId;
    const [chooser] = await Promise.all([studio.page.waitForEvent("filechooser"), studio.menu("Import a file")]);
    await chooser.setFiles(path);
    await eventually(() => assert.notEqual(studio.sessionId, oldId));
    assert.deepEqual(await studio.scene(), original);
    assert.equal(await studio.page.getByRole("heading", { level: 1 }).innerText(), "<b>kept</b>");
  }

  await studio.drop("typo.json", Buffer.from(JSON.stringify({ ...smallScene, bounary: {} })));
  await studio.page.getByText(/Could not open typo\.json.*boundary/).waitFor();
  assert.deepEqual(await studio.scene(), original);
});

test("leaving ends one's own session, unless it has unsaved work", async () => {
  await rig.api("PUT", "scenes/sketch", smallScene);
  const studio = await rig.visit("#/scene/sketch");
  await studio.type("Substeps", "4");
  await studio.expectScene((scene) => scene.simulation.substeps, 4);
  await studio.page.getByRole("link", { name: "Gallery" }).click();
  await studio.page.getByRole("region", { name: "Unsaved work" }).getByRole("link").click();
  await studio.expectScene((scene) => [scene.simulation.substeps], [4]);
  assert.equal((await studio.session()).keep, true);
  await studio.button("Undo").click();
  await studio.page.getByText("Edited", { exact: true }).waitFor({ state: "detached" });
  await studio.page.getByRole("link", { name: "Gallery" }).click();
  await eventually(async () => assert.deepEqual((await rig.api("GET", "sessions")).items, []));
});
