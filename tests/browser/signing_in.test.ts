// Signing in and out, in a browser with several tabs.
import assert from "node:assert/strict";
import { test } from "node:test";
import { smallScene, useRig } from "./harness.ts";

const token = "a-token-for-this-test";
const rig = useRig({ token });

test("a token pasted into an open tab signs in and leaves the address, and a wrong one is refused", async () => {
  const { page } = await rig.visit("/");
  const paste = (text: string) => page.goto(`${rig.server.url}/#token=${text}`);
  const refusal = page.getByText("That is not this server’s token.");
  await page.getByText("Enter your token").waitFor();
  await paste("wrong");
  await refusal.waitFor();
  await page.getByRole("button", { name: "Dismiss" }).click();
  await paste(token);
  await page.getByRole("button", { name: "Sign out" }).waitFor();
  assert.equal(new URL(page.url()).hash, "#/");

  await paste("wrong");
  await refusal.waitFor();
  assert.equal(await page.getByRole("button", { name: "Sign out" }).count(), 1);
});

test("signing out in one tab ends the others, and signing in brings their work back", async () => {
  await rig.api("PUT", "scenes/small", smallScene);
  const gallery = await rig.visit(`#token=${token}`, { reducedMotion: "reduce" });
  await gallery.button("Sign out").waitFor();
  const studio = await gallery.newTab("#/scene/small");
  const socket = await studio.page.waitForEvent("websocket");
  await studio.type("Substeps", "3");
  await studio.expectScene((scene) => scene.simulation.substeps, 3);

  const cookie = (await gallery.page.context().cookies()).map(({ name, value }) => `${name}=${value}`).join("; ");
  await Promise.all([socket.waitForEvent("close"), gallery.button("Sign out").click()]);
  await studio.page.getByText("Enter your token").waitFor();
  assert.equal((await fetch(`${rig.server.url}/api/v1/me`, { headers: { cookie } })).status, 401);
  await gallery.type("Token", token);
  await studio.waitForPicture();
  assert.equal(await studio.field("Substeps").inputValue(), "3");
});
