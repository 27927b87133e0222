// Forms and buttons: an error submits nothing, a double click acts once, and a request that waits says so.
import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually, smallScene, useRig, type Visitor } from "./harness.ts";

const rig = useRig();

/** Collects the bodies of the page's requests of that method to a route. */
function spy({ page }: Visitor, method: string, route: string) {
  const bodies: Record<string, unknown>[] = [];
  page.on(
    "request",
    (sent) => sent.method() === method && sent.url().includes(route) && bodies.push(sent.postDataJSON()),
  );
  return bodies;
}

test("a render with an error in its form is not submitted, and a length is read as people write it", async () => {
  const studio = await rig.studio();
  const jobs = spy(studio, "POST", "/jobs");
  await studio.tab("Render");
  await studio.type("Pixels width", "32");
  await studio.type("Pixels height", "32");
  await studio.type("Frame rate", "5 fps");
  await studio.type("Length", "soon");
  await studio.button("Render video").click();
  await studio.field("Length").and(studio.page.locator(":focus")).waitFor();
  for (const [i, length] of ["2s", "0:03"].entries()) {
    await studio.type("Length", length);
    await studio.button("Render video").dblclick();
    await eventually(async () =>
      assert.equal(await studio.page.getByRole("link", { name: "Download" }).count(), i + 1),
    );
  }
  assert.deepEqual(
    jobs.map(({ duration, fps }) => [duration, fps]),
    [
      [2, 5],
      [3, 5],
    ],
  );
});

test("saving replaces another scene only by its own button, and says what became of the saved one", async () => {
  await rig.api("PUT", "scenes/taken", { ...smallScene, seed: 5 });
  const studio = await rig.studio({ scene: { seed: 6 } });
  const { page } = studio;
  const saves = spy(studio, "PUT", "/scenes/");
  await studio.button("Save").dblclick();
  await studio.type("Name", "..");
  await page.getByText("A name needs more than a dot or two.").waitFor();
  await studio.type("Name", "taken");
  await page.getByText("A saved scene has that name already.").waitFor();
  await page.keyboard.press("Enter");
  await studio.type("Name", "mine");
  await page.getByText("Saved as mine.").waitFor();
  assert.equal((await rig.api("GET", "scenes/taken")).seed, 5);

  await studio.type("Substeps", "2");
  await studio.button("Save").dblclick();
  await eventually(async () => assert.equal((await rig.api("GET", "scenes/mine")).simulation.substeps, 2));
  await eventually(async () => assert.equal(await studio.button("Save").isDisabled(), false));
  assert.equal(saves.length, 3);

  await rig.api("DELETE", "scenes/mine");
  await studio.button("Save").click();
  await page.getByText("The saved scene has been deleted").waitFor();
  await studio.field("Name").press("Enter");
  await eventually(() => rig.api("GET", "scenes/mine"));
});

test("a double click on Keep does not start another take", async () => {
  const studio = await rig.studio();
  const starts = spy(studio, "POST", "/recording");
  await studio.button("Record a performance").dblclick();
  await studio.button("Stop and keep the performance").dblclick({ delay: 150 });
  await studio.button("Record a performance").waitFor();
  assert.deepEqual([starts.length, (await studio.session()).recording], [2, false]);
});

test("while the server hangs, the studio says that an edit and a save are waiting", async () => {
  await rig.api("PUT", "scenes/patient", smallScene);
  const studio = await rig.visit("#/scene/patient", { reducedMotion: "reduce" });
  await studio.waitForPicture();
  const waiting = studio.page.getByText("Waiting for the server…");
  for (const act of [() => studio.type("Substeps", "2"), () => studio.page.keyboard.press("Control+s")]) {
    process.kill(rig.server.pid, "SIGSTOP");
    try {
      await act();
      await waiting.waitFor();
    } finally {
      process.kill(rig.server.pid, "SIGCONT");
    }
    await waiting.waitFor({ state: "detached" });
  }
  await eventually(async () => assert.equal((await rig.api("GET", "scenes/patient")).simulation.substeps, 2));
});
