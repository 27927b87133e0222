// The studio on small screens: the picture keeps its share, and every control can be reached.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertAbove, eventually, useRig, type Visitor } from "./harness.ts";

const rig = useRig();

const screens = [
  { width: 360, height: 640 },
  { width: 390, height: 720 },
  { width: 750, height: 330 },
];
const rowHeight = 46;
const phone = { viewport: screens[0], isMobile: true, hasTouch: true };
const scenes = {
  billiards: {},
  discs: { simulation: undefined, groups: [{ count: 20 }] },
  balls: { simulation: undefined, groups: [{ count: 20 }] },
  emitters: { simulation: undefined, emitters: [{}] },
  mechanics: { simulation: undefined, particles: [{ velocity: [1, 0, 2] }] },
};

/** Scrolls to each control as a finger could, and lists those that a tap on their middle would still miss. */
const unreachable = (within: string) => `[...document.querySelectorAll("${within} :is(a, button, input, select)")]
  .filter((control) => control.getClientRects().length && !control.closest(".overlay, [aria-disabled=true], [inert]"))
  .filter((control) => {
    for (let parent = control.parentElement; parent; parent = parent.parentElement) {
      const [inner, outer, style] = [control.getBoundingClientRect(), parent.getBoundingClientRect(), getComputedStyle(parent)];
      if (style.overflowX === "auto") parent.scrollLeft += (inner.left + inner.right - outer.left - outer.right) / 2;
      if (style.overflowY === "auto") parent.scrollTop += (inner.top + inner.bottom - outer.top - outer.bottom) / 2;
    }
    const { x, y, width, height } = control.getBoundingClientRect();
    const hit = document.elementFromPoint(x + width / 2, y + height / 2);
    return !(control.closest("label") ?? control).contains(hit);
  })
  .map((control) => control.outerHTML)`;

async function assertUsable({ page }: Visitor, what: string): Promise<void> {
  const { width, height } = page.viewportSize() ?? screens[0];
  await eventually(async () => {
    // The Render tab shows the video's frame exactly, and a frame as wide as an upright phone is just under a third.
    const picture = await page.locator(what.endsWith("Render") ? ".room" : ".picture").boundingBox();
    assert.ok(picture && picture.width * picture.height >= (width * height) / 3, `${what}: ${JSON.stringify(picture)}`);
    assert.deepEqual(await page.evaluate(unreachable(".studio")), [], what);
  });
}

for (const [kind, scene] of Object.entries(scenes)) {
  test(`${kind} keeps a third of a phone's screen, with each tab and with plots`, async () => {
    const timeline = [{ type: "wait", duration: 2 }];
    const studio = await rig.studio({ scene: { kind, ...scene, timeline }, ...phone });
    const plots = studio.button(/Gravity and plots|Plots and events/);
    for (const screen of screens) {
      await studio.page.setViewportSize(screen);
      const what = `${screen.width}×${screen.height}`;
      for (const tab of ["Timeline", "Render", "Scene"]) {
        await studio.tab(tab);
        await assertUsable(studio, `${what}, ${tab}`);
        assertAbove((await studio.box(studio.page.getByRole("tabpanel"))).height, 3 * rowHeight);
      }
      if (kind === "billiards" || kind === "emitters") continue;
      await plots.click();
      await studio.page.locator(".instruments").waitFor();
      await assertUsable(studio, `${what}, plots`);
    }
  });
}

test("on a phone the whole menu is in reach, and the ruler's labels stay apart while recording", async () => {
  const studio = await rig.studio(phone);
  const { page } = studio;
  await studio.button("Record a performance").click();
  await studio.button("Pause").click();
  for (const screen of screens) {
    await page.setViewportSize(screen);
    await assertUsable(studio, "recording");
    const labels = await Promise.all((await page.locator(".ruler span:visible").all()).map((one) => studio.box(one)));
    for (const [i, label] of labels.slice(1).entries()) assertAbove(label.x, labels[i].x + labels[i].width);
    await studio.button("More").click();
    assert.deepEqual(await page.evaluate(unreachable("[role=menu]")), []);
    await page.keyboard.press("Escape");
  }
});

test("a long message stays within the picture, where it covers no control", async () => {
  const studio = await rig.studio();
  const misspelt = Object.fromEntries(Array.from({ length: 20 }, (_, i) => [`unheard_of_${i}`, 1]));
  await studio.drop("wrong.json", Buffer.from(JSON.stringify({ kind: "billiards", ...misspelt })));
  for (const screen of [{ width: 1280, height: 800 }, ...screens]) {
    await studio.page.setViewportSize(screen);
    const [notice, room] = await Promise.all(
      [".notice.bad", ".room"].map((one) => studio.box(studio.page.locator(one))),
    );
    assert.ok(notice.y >= room.y && notice.y + notice.height <= room.y + room.height, JSON.stringify(notice));
    await assertUsable(studio, "a message");
  }
});
