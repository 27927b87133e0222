// Making a scene from nothing: blank scenes, and adding things to them.
import assert from "node:assert/strict";
import { test } from "node:test";
import type { Json } from "../support/api.ts";
import { useRig } from "./harness.ts";

const rig = useRig();

test("the gallery has a blank scene for each kind", async () => {
  const studio = await rig.visit("#/");
  const links = studio.page.getByRole("link", { name: /^Blank scene/ });
  await links.first().waitFor();
  assert.deepEqual(
    (await links.evaluateAll((all) => all.map((link) => (link as HTMLAnchorElement).hash.split("/")[2]))).sort(),
    ["balls", "billiards", "discs", "emitters", "mechanics"],
  );
  await studio.page.getByRole("link", { name: "Blank scene: Mechanics" }).click();
  await studio.waitForPicture();
  const { name, particles, world }: Json = await studio.scene();
  assert.deepEqual([name || "", particles, world.friction, world.time_scale], ["", [], 0.2, 1]);
  assert.equal(await studio.page.getByRole("heading", { level: 1 }).innerText(), "Untitled");
});
