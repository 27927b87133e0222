// Share links and roles, as their holders see them.
import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually, smallScene, useRig, type Visitor } from "./harness.ts";

const rig = useRig({ token: "a-token-for-this-test" });
const tokenFor = async (name: string, terms = {}) => (await rig.api("POST", "tokens", { name, ...terms })).token;

async function newLink(host: Visitor, button: string, label: string): Promise<string> {
  await host.button(button).click();
  return host.field(label).inputValue();
}

test("links let guests watch, steer or have their own copy, with no log-in, until they are revoked", async () => {
  const token = await tokenFor("ada");
  await rig.api("PUT", "scenes/lesson?owner=ada", smallScene);
  const host = await rig.visit(`#token=${token}`, { reducedMotion: "reduce" });
  await host.page.getByRole("link", { name: "lesson" }).click();
  await host.waitForPicture();
  await host.button("Share").click();
  const watchLink = await newLink(host, "New watch-only link", "Watch-only link");
  const steerLink = await newLink(host, "New steering link", "Steering link");
  await host.page.getByLabel("visitors at a time").fill("1");
  const classLink = await newLink(host, "New link", "Link for 1 at a time");
  const before = await host.session();

  const asked: string[] = [];
  const guest = await rig.visit(watchLink, {
    viewport: { width: 500, height: 400 },
    reducedMotion: "reduce",
    prepare: async (page) => page.on("request", (sent) => asked.push(`${sent.method()} ${sent.url().split("#")[0]}`)),
  });
  const { page } = guest;
  await page.getByText("Watching only").waitFor();
  await page.getByRole("heading", { name: "lesson" }).waitFor();
  await guest.waitForPicture();
  await page.keyboard.press("Space");
  await guest.drag([200, 200], [300, 250]);
  assert.equal(await page.getByRole("tab").count(), 0);
  assert.deepEqual(
    guest.sent.filter(({ type }) => type === "patch" || type === "command"),
    [],
  );
  assert.deepEqual({ ...(await host.session()), viewers: 1 }, before);
  const secret = watchLink.split("#/link/")[1];
  assert.deepEqual(
    [page.url(), ...asked].filter((text) => text.includes(secret) || text.startsWith("PATCH")),
    [],
  );

  await host.page
    .getByRole("listitem")
    .filter({ hasText: "Watch-only" })
    .getByRole("button", { name: "Revoke" })
    .click();
  await page.getByText("This link no longer works").waitFor();

  await page.setViewportSize({ width: 900, height: 560 });
  await page.goto(steerLink);
  await guest.type("Particle size", "11");
  await host.expectScene((scene) => scene.simulation.particle_size, 11);
  assert.deepEqual(await page.getByRole("tab").allInnerTexts(), ["Scene", "Timeline"]);
  assert.equal(await guest.button("Save").count(), 0);

  await page.goto(classLink);
  await page.getByText("Your own copy").waitFor();
  await guest.type("Substeps", "3");
  await guest.expectScene(({ simulation }) => [simulation.particle_size, simulation.substeps], [6, 3]);
  assert.notEqual(guest.sessionId, host.sessionId);
  const late = await rig.visit(classLink);
  await late.page.getByText("this link is full").waitFor();

  await rig.api("DELETE", "tokens/ada");
  await host.page.getByText("Your token no longer works").waitFor();
  await page.getByText("This link no longer works").waitFor();
  await host.type("Token", await tokenFor("ada"));
  await eventually(async () => assert.equal(await host.field("Particle size").inputValue(), "11"));
});

test("a viewer is told who they are, and offered only sessions to watch", async () => {
  await rig.api("POST", "sessions", { scene: smallScene, paused: true, width: 320, height: 200 });
  const token = await tokenFor("wall", { role: "viewer", owner: "admin" });
  const { page } = await rig.visit(`#/link/${token}`);
  await page.getByText("This is not a whole share link").waitFor();
  assert.equal(new URL(page.url()).search, "");
  await page.goto(`${rig.server.url}/#token=${token}`);
  assert.equal(await page.getByTitle("Signed in as wall").innerText(), "wall viewer");
  await page.getByRole("region", { name: "Running now" }).waitFor();
  assert.deepEqual(await page.getByRole("button").allInnerTexts(), ["Sign out"]);
  await page.getByRole("link").click();
  await page.getByText("Paused by the host").waitFor();
});
