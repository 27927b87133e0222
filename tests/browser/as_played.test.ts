// The run on screen is what the studio renders, saves, records and undoes.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { eventually, smallBox, useRig, type Visitor } from "./harness.ts";

const rig = useRig();

/** The pixels of a picture, or of each frame of a video. */
const pixelsOf = (file: Buffer) =>
  execFileSync("ffmpeg", ["-v", "error", "-i", "-", "-f", "rawvideo", "-pix_fmt", "rgb24", "-"], {
    input: file,
    maxBuffer: 1e8,
  });

async function advance(studio: Visitor, ticks: number): Promise<void> {
  const { time } = await rig.api("POST", `sessions/${studio.sessionId}/commands`, { type: "step", ticks });
  await eventually(() => assert.equal(studio.frames.at(-1)?.time, time));
}

/** A paused box in which gravity was turned and a disc added, each some way into the run. */
async function playedBox(): Promise<Visitor> {
  const studio = await rig.studio({ scene: smallBox });
  await advance(studio, 20);
  await studio.sceneAfter(() => studio.type("Gravity x", "7"));
  await advance(studio, 20);
  await studio.addBody();
  await studio.expectBodies(6);
  await advance(studio, 21);
  return studio;
}

/** Presses a render button, and gives the job once it has succeeded. */
async function render(studio: Visitor, button: string) {
  const [answer] = await Promise.all([
    studio.page.waitForResponse((response) => response.request().method() === "POST"),
    studio.button(button).click(),
  ]);
  const { id } = await answer.json();
  return eventually(async () => {
    const job = await rig.api("GET", `jobs/${id}`);
    assert.equal(job.status, "succeeded");
    return job;
  });
}

const timelineOf = (scene: { timeline: { type: string }[] }) => scene.timeline.map(({ type }) => type);
const undo = (studio: Visitor) => studio.page.getByRole("banner").getByRole("button", { name: "Undo" }).click();

test("a still is the picture on screen, and dropped on the page it opens at its moment", async () => {
  const studio = await playedBox();
  await studio.tab("Render");
  await studio.field("Format").selectOption("png");
  await studio.type("Pixels width", "320");
  await studio.type("Pixels height", "180");
  await render(studio, "Render this moment");
  const still = readFileSync(
    (await studio.download(() => studio.page.getByRole("link", { name: "Download" }).first().click())).path,
  );
  const assertShowsStill = () =>
    eventually(async () => {
      await rig.api("PATCH", `sessions/${studio.sessionId}`, { width: 320, height: 180 });
      assert.ok(pixelsOf(await studio.sessionFile("frame.png")).equals(pixelsOf(still)), "the pictures differ");
    });
  await assertShowsStill();

  const firstId = studio.sessionId;
  await studio.drop("still.png", still);
  await eventually(() => assert.notEqual(studio.sessionId, firstId));
  await eventually(async () => assert.equal(await studio.page.getByRole("timer").innerText(), "0:01.02"));
  await assertShowsStill();
});

test("a video from the start is offered both ways, and one from now goes on from the screen", async () => {
  const studio = await playedBox();
  await studio.tab("Render");
  for (const [name, text] of Object.entries({ "Pixels width": "64", "Pixels height": "36", Length: "0.1" }))
    await studio.type(name, text);
  const summary = ({ request: { scene, start } }: Awaited<ReturnType<typeof render>>) => [
    scene.world.gravity[0],
    timelineOf(scene),
    start,
  ];
  assert.deepEqual(summary(await render(studio, "Render video")), [7, [], 0]);
  assert.deepEqual(summary(await render(studio, "Render as played")), [0, ["performance"], 0]);
  await studio.button("Now").click();
  assert.deepEqual(summary(await render(studio, "Render video")), [0, ["performance"], 61 / 60]);
});

test("Save and Export ask before they drop what was added by hand", async () => {
  const studio = await playedBox();
  const onScreen = String(await studio.sessionFile("state.csv"));
  await studio.menu("Export the scene");
  const exported = await studio.download(() => studio.button("As played").click());
  assert.deepEqual(timelineOf(JSON.parse(readFileSync(exported.path, "utf8"))), ["performance"]);

  await studio.button("Save").click();
  await studio.choose("Settings only");
  await studio.type("Name", "box");
  await studio.page.getByText("Saved as box.").waitFor();
  assert.deepEqual(timelineOf(await rig.api("GET", "scenes/box")), []);
  await studio.page.keyboard.press("Control+s");
  await studio.field("Name").press("Enter");
  await eventually(async () => assert.deepEqual(timelineOf(await rig.api("GET", "scenes/box")), ["performance"]));

  const reopened = await rig.visit("#/scene/box", { reducedMotion: "reduce" });
  await reopened.waitForPicture();
  await advance(reopened, 61);
  assert.equal(String(await reopened.sessionFile("state.csv")), onScreen);
});

test("Undo takes back the last thing done, be it a body, a reset, a take or a whole drag", async () => {
  const studio = await playedBox();
  const { page } = studio;
  const toastUndo = page.locator(".notice").getByRole("button", { name: "Undo" });
  await studio.button("Reset").click();
  await studio.expectBodies(5);
  await toastUndo.click();
  await studio.expectBodies(6);
  await page.keyboard.press("Control+z");
  await studio.expectBodies(5);
  await page.keyboard.press("Control+Shift+z");
  await studio.expectBodies(6);

  for (const ending of ["Discard the recording", "Stop and keep the performance"]) {
    await studio.button("Record a performance").click();
    await studio.button("Pause").click();
    await studio.expectBodies(6);
    await studio.sceneAfter(() => studio.type("Gravity x", "-3"));
    await studio.button(ending).click();
    await toastUndo.waitFor();
    if (ending.startsWith("Stop")) await toastUndo.click();
    await studio.expectScene((scene) => [scene.world.gravity[0], scene.timeline], [7, []]);
  }

  const [slider, before] = [studio.field("Friction slider"), await studio.scene()];
  await studio.sceneAfter(async () => studio.drag(await studio.place(slider, 0.3), await studio.place(slider, 0.9)));
  await undo(studio);
  await studio.expectScene((scene) => scene, before);
});

test("leaving during a take asks first, and Save keeps the take with its true start", async () => {
  const studio = await rig.studio({ scene: smallBox });
  const { page, sessionId } = studio;
  await studio.button("Record a performance").click();
  await studio.button("Pause").click();
  await advance(studio, 5);
  await studio.sceneAfter(() => studio.type("Gravity x", "4"));

  await page.getByRole("link", { name: "Gallery" }).click();
  await studio.button("Stay").click();
  assert.equal(studio.sessionId, sessionId);
  const [question] = await Promise.all([page.waitForEvent("dialog"), page.close({ runBeforeUnload: true })]);
  await question.dismiss();

  await studio.button("Save").click();
  await studio.type("Name", "take");
  const saved = await eventually(() => rig.api("GET", "scenes/take"));
  assert.deepEqual([saved.world.gravity[0], timelineOf(saved)], [0, ["performance"]]);

  await studio.button("Record a performance").click();
  await studio.button("Pause").click();
  await studio.addBody();
  await page.getByRole("link", { name: "Gallery" }).click();
  await studio.button("Keep and leave").click();
  await page.getByRole("region", { name: "Unsaved work" }).getByRole("link", { name: "take" }).click();
  await studio.expectScene(timelineOf, ["performance", "performance"]);
});

test("a simulation that cannot keep real time says so", async () => {
  const studio = await rig.studio({
    scene: { ...smallBox, groups: [{ count: 3000, radius: 0.08 }], world: { time_scale: 100 } },
  });
  const notice = studio.page.getByText(/Slowed to \d+% of real time/);
  await studio.button("Play").click();
  await notice.waitFor();
  await studio.button("Pause").click();
  await notice.waitFor({ state: "detached" });
});
