import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import type { MechanicsScene } from "../../web-client/src/generated/protocol.ts";
import { heightOf, project, type SpaceView } from "../../web-client/src/model/space.ts";
import { assertAbove, assertNear, eventually, useRig, type Visitor } from "./harness.ts";

const rig = useRig();
const viewport = { width: 1200, height: 760 };

async function open(scene: object | string): Promise<Visitor> {
  const { id } = await rig.api("POST", "sessions", { scene, paused: true, width: 320, height: 200, fps: 20 });
  const studio = await rig.visit(`#/session/${id}`, { viewport });
  await studio.waitForPicture();
  return studio;
}

const expectLab = <T>(studio: Visitor, read: (scene: MechanicsScene) => T, expected: T) =>
  studio.expectScene((scene) => read(scene as MechanicsScene), expected);

const seek = (studio: Visitor, time: number) =>
  rig.api("POST", `sessions/${studio.sessionId}/commands`, { type: "seek", time });

function lastView({ frames }: Visitor): SpaceView {
  const { view, width, height } = frames[frames.length - 1];
  return { ...(view as unknown as SpaceView), aspect: width / height };
}

/** The share of the first plot's width in which its line has ink. Its grid and numbers are grey. */
function plottedShare(studio: Visitor): Promise<number> {
  return studio.page
    .locator(".quantity-plot canvas")
    .first()
    .evaluate((canvas: HTMLCanvasElement) => {
      const { data, width } = (canvas.getContext("2d") as CanvasRenderingContext2D).getImageData(
        0,
        0,
        canvas.width,
        canvas.height,
      );
      const columns = new Set<number>();
      for (let i = 0; i < data.length; i += 4) if (Math.abs(data[i] - data[i + 2]) > 80) columns.add((i / 4) % width);
      return columns.size / (canvas.parentElement?.querySelector(".u-over")?.clientWidth ?? width);
    });
}

async function downloadedRows(studio: Visitor): Promise<Record<string, number>[]> {
  const { path } = await studio.download(() => studio.button("Download CSV").click());
  const [header, ...rows] = readFileSync(path, "utf8")
    .trim()
    .split("\n")
    .map((row) => row.split(","));
  return rows.map((row) => Object.fromEntries(header.map((key, i) => [key, Number(row[i])])));
}

test("from the blank scene, a driven pendulum is built, plotted, and rendered flat on white", async () => {
  // With reduced motion it opens paused, so a busy machine still sends frames of full size.
  const studio = await rig.visit("#/blank/mechanics", { viewport, reducedMotion: "reduce" });
  await studio.waitForPicture();
  await studio.choose("xz");
  await studio.button("Add pin").click();
  await expectLab(studio, ({ particles }) => particles.map(({ fixed, position }) => [fixed, position]), [
    [true, [0, 0, 2]],
  ]);
  await studio.button("Add particle").click();
  await studio.type("Name", "Bob");
  await studio.type("Position x", "0");
  await studio.type("Position z", "1");
  await studio.type("New parameter", "drive");
  await studio.button("Add force").click();
  await studio.type("F1 x", "drive*cos(3t) - 0.5*vx");
  await studio.section("Interactions");
  await studio.button("Add rod").click();
  await expectLab(studio, ({ interactions }) => interactions, [
    { type: "rod", between: [0, 1] },
  ] as MechanicsScene["interactions"]);
  const slider = studio.field("drive slider");
  await studio.drag(await studio.place(slider, 0.1), await studio.place(slider, 0.2));
  await eventually(async () => assertNear(((await studio.scene()) as MechanicsScene).parameters.drive, 1.8, 0.5));
  await studio.section("Look");
  await studio.type("Background", "white");
  await studio.field("First plot up").selectOption("x");

  // The plot and the CSV have the whole run, although no frame showed it.
  await seek(studio, 8);
  await eventually(async () => assertAbove(await plottedShare(studio), 0.97));
  await studio.page.reload();
  await eventually(async () => assertAbove(await plottedShare(studio), 0.97));
  const rows = await downloadedRows(studio);
  assert.equal(rows.length, 481);
  for (const { x, z, energy_less_work } of rows) {
    assertNear(Math.hypot(x, z - 2), 1, 1e-9);
    assertNear(energy_less_work, 9.80665, 1e-6);
  }
  assertAbove(Math.max(...rows.map(({ x }) => x)), 0.5);
  assertAbove(rows[480].total_work, 1);

  await studio.tab("Render");
  await studio.field("Format").selectOption("png");
  await studio.button("Render this moment").click();
  const { path } = await studio.download(() => studio.page.getByRole("link", { name: "Download" }).click());
  const gray = execFileSync("ffmpeg", "-v error -i - -vf scale=480:270 -f rawvideo -pix_fmt gray -".split(" "), {
    input: readFileSync(path),
  });
  const share = (test: (level: number) => boolean) => gray.filter(test).length / gray.length;
  assertAbove(
    share((level) => level === 255),
    0.6,
  );
  // A flat view's upright axis is one column of dark pixels.
  const columns = Array.from({ length: 480 }, (_, x) => gray.filter((level, i) => i % 480 === x && level < 200).length);
  assertAbove(Math.max(...columns), 220);
});

test("a parameter is renamed, given a range, animated and removed", async () => {
  const studio = await open("driven-oscillator");
  const formula = ({ particles }: MechanicsScene) => particles[1].forces[0][0];
  await studio.type("New parameter", "vx");
  await studio.page.getByText(/a parameter cannot be called "vx"/).waitFor();
  await studio.button("Edit omega").click();
  await studio.type("Rename", "drive");
  await studio.page.getByText("drive is already a parameter.").waitFor();
  await studio.type("Rename", "ω");
  await expectLab(studio, formula, "drive*cos(ω*t) - damping*vx");
  await studio.type("Range to", "9");
  await expectLab(studio, ({ sliders }) => sliders.ω, [0.5, 9]);
  await studio.button("Animate").click();
  await expectLab(studio, ({ timeline }) => timeline.map(({ path, to }) => [path, to]), [["parameters.ω", 9]]);
  await studio.tab("Scene");
  await studio.button("Edit ω").click();
  await studio.button("Remove").click();
  await expectLab(studio, (scene) => [formula(scene), scene.timeline], ["drive*cos((3)*t) - damping*vx", []]);
});

test("a flat view pans, zooms about the pointer, and has a handle that keeps the third coordinate", async () => {
  const studio = await open({
    kind: "mechanics",
    particles: [{ position: [1, 2, 7] }],
    world: { gravity: 0 },
    camera: { view: "xy", target: [0, 0, 0], distance: 16 },
  });
  const picture = studio.page.locator(".picture");
  const at = (x: number, y: number) => studio.place(picture, ...(project(lastView(studio), [x, y, 0])?.place ?? []));
  await studio.drag(await studio.place(studio.button("Handle of Start")), await at(-3, 1));
  await eventually(async () => {
    const [x, y, z] = ((await studio.scene()) as MechanicsScene).particles[0].position;
    assertNear(Math.hypot(x + 3, y - 1), 0, 0.1);
    assert.equal(z, 7);
  });

  await studio.drag(await at(2, -2), await at(0, -1));
  await eventually(() =>
    assertNear(Math.hypot(lastView(studio).target[0] - 2, lastView(studio).target[1] + 1), 0, 0.1),
  );
  const [before, height] = [await at(4, 1), heightOf(lastView(studio))];
  await studio.page.mouse.move(...before);
  await studio.page.getByText(/^x = [34][.\d]* m, y = [01][.\d]* m$/).waitFor();
  await studio.page.mouse.wheel(0, -300);
  await eventually(() => assertAbove(height / heightOf(lastView(studio)), 1.5));
  const after = await at(4, 1);
  assertNear(Math.hypot(after[0] - before[0], after[1] - before[1]), 0, 2);
});

test("an event sets a variable, and a stopped particle's reason outlasts a reload", async () => {
  const studio = await open({
    kind: "mechanics",
    particles: [{ name: "Ball", position: [0, 0, 9], velocity: [1, 0, 0] }],
  });
  await studio.button("Add event").click();
  await studio.type("When", "x == 0.5");
  await studio.field("Sets").selectOption("vx");
  await studio.type("New vx", "-2*vx");
  await studio.button("Add force").click();
  await studio.type("F1 y", "sqrt(1 - t)");
  await expectLab(studio, ({ particles }) => particles[0].forces[0][1], "sqrt(1 - t)");
  await seek(studio, 2);
  await studio.page.reload();
  await studio.page.locator(".dock").getByRole("status").filter({ hasText: "sqrt(1 - t)" }).waitFor();
  await studio.page.getByRole("region", { name: "Events" }).getByText("Ball: x == 0.5").waitFor();
  assertNear((await downloadedRows(studio)).at(-1)?.x ?? 0, -0.5, 0.01);
});
