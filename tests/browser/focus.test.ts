// The keyboard's focus stays near where it was when its control goes away.
import assert from "node:assert/strict";
import { test } from "node:test";
import type { Locator } from "playwright-core";
import { eventually, smallScene, useRig } from "./harness.ts";

const token = "a-token-for-this-test";
const rig = useRig({ token });

const expectFocusIn = (part: Locator) =>
  eventually(async () => assert.ok(await part.evaluate((one) => one.matches(":focus-within")), `not in ${part}`));

test("the focus is never dropped to the page's body", async () => {
  await rig.api("PUT", "scenes/small", smallScene);
  const studio = await rig.visit(`#token=${token}`, { reducedMotion: "reduce" });
  const { page } = studio;
  await page.getByRole("region", { name: "Saved scenes" }).getByRole("link", { name: "small" }).press("Enter");
  await expectFocusIn(page.locator(".viewport"));

  await studio.type("Substeps", "3");
  await studio.expectScene((scene) => scene.simulation.substeps, 3);
  await studio.button("Undo").press("Enter");
  await eventually(async () => assert.equal(await studio.button("Undo").isDisabled(), true));
  await expectFocusIn(studio.button("Undo"));

  await studio.type("Substeps", "2");
  await studio.button("Reset Substeps").press("Enter");
  await expectFocusIn(page.locator(".row", { has: studio.field("Substeps") }).locator(".controls"));

  await studio.section("Boundary");
  await page.keyboard.press("Tab");
  await studio.choose("Polygon");
  await studio.button("Reset to hexagon").press("Control+z");
  await studio.button("Reset to hexagon").waitFor({ state: "detached" });
  await expectFocusIn(page.getByRole("region", { name: "Boundary" }));

  await studio.field("Substeps").fill("4");
  await page.keyboard.press("Control+s");
  await page.getByText("Saved as small.").waitFor();
  await expectFocusIn(studio.field("Substeps"));

  await studio.button("Share").press("Enter");
  await studio.button("New watch-only link").press("Enter");
  await studio.button("Revoke").press("Enter");
  await studio.button("Revoke").waitFor({ state: "detached" });
  await expectFocusIn(page.getByRole("dialog"));
  await page.keyboard.press("Escape");
  await expectFocusIn(studio.button("Share"));

  await page.getByRole("tab", { name: "Scene" }).press("p");
  await expectFocusIn(page.locator(".viewport"));
  await page.keyboard.press("g");
  await expectFocusIn(page.locator(".gallery"));
});
