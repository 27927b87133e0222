// A value goes where it was typed, refused text stays, and messages use the labels on screen.
import assert from "node:assert/strict";
import { test } from "node:test";
import type { Json } from "../support/api.ts";
import { eventually, useRig, type Visitor } from "./harness.ts";

const rig = useRig();

const stopsOf = (...colors: string[]) => colors.map((color, i) => ({ at: i / (colors.length - 1), color }));
const colors = ({ gradient }: Json) => gradient.stops.map(({ color }: Json) => color);
const stop = (studio: Visitor, number: number) => studio.button(new RegExp(`^Stop ${number},`));
const alerts = (studio: Visitor) => studio.page.locator(".panel").getByRole("alert").allInnerTexts();
const expectNotice = (studio: Visitor, text: RegExp) => studio.page.locator(".notice").getByText(text).waitFor();

test("text typed for one stop stays that stop's, whatever is clicked or focused next", async () => {
  const studio = await rig.studio({ scene: { gradient: { stops: stopsOf("#111111", "#222222", "#333333") } } });
  await studio.section("Gradient");
  await studio.field("Stop colour").fill("red");
  await stop(studio, 3).click();
  await studio.expectScene(colors, ["#ff0000", "#222222", "#333333"]);
  assert.equal(await studio.field("Stop colour").inputValue(), "#333333");

  // The typed position changes the order, and the stop that was clicked stays selected.
  await studio.field("Stop position").fill("0.25");
  await stop(studio, 2).click();
  await studio.expectScene(colors, ["#ff0000", "#333333", "#222222"]);
  assert.equal(await studio.field("Stop colour").inputValue(), "#222222");

  await stop(studio, 1).press("Enter");
  for (let i = 0; i < 4; i++) await studio.page.keyboard.press("Tab");
  await studio.page.keyboard.type("blue\n");
  await studio.expectScene(colors, ["#0000ff", "#333333", "#222222"]);

  await studio.field("Stop colour").fill("bleu");
  await stop(studio, 2).click();
  await expectNotice(studio, /^Gradient › Stop 1 › Colour: /);
  assert.deepEqual(await alerts(studio), []);
  await stop(studio, 1).click();
  assert.equal(await studio.field("Stop colour").inputValue(), "bleu");
  assert.equal((await alerts(studio)).length, 1);
});

test("a vertex keeps its typed position when another is clicked", async () => {
  const studio = await rig.studio({ scene: { boundary: { shape: "polygon" } } });
  await studio.section("Boundary");
  await studio.field("Position x").fill("0.5");
  await studio.button(/^Vertex 4,/).click();
  await studio.expectScene(
    ({ boundary }) => [boundary.vertices[0], boundary.vertices[3]],
    [
      [0.5, 0],
      [-0.55, 0],
    ],
  );
  assert.equal(await studio.field("Position x").inputValue(), "-0.55");
});

test("refused text outlasts other edits and tabs, until it is mended or taken back", async () => {
  const studio = await rig.studio({ scene: { position: { layout: "formula", formula: "x > 0" } } });
  await studio.section("Initial Position");
  const formula = studio.page.getByRole("textbox", { name: "Formula" });
  await formula.fill("x + q > 0");
  await studio.type("Centre x", "1e99");
  await studio.type("Centre y", "0.1");
  await studio.type("Radius", "wide");
  await studio.expectScene(({ position }) => position.center, [0, 0.1]);
  await studio.tab("Timeline");
  await studio.tab("Scene");
  const boxes = [formula, studio.field("Centre x"), studio.field("Centre y"), studio.field("Radius")];
  const state = () =>
    Promise.all(boxes.map(async (box) => `${await box.inputValue()} ${await box.getAttribute("aria-invalid")}`));
  assert.deepEqual(await state(), ["x + q > 0 true", "1e99 true", "0.1 false", "wide true"]);
  assert.equal((await alerts(studio)).length, 3);
  assert.equal(await studio.page.locator("mark").innerText(), "q");

  await formula.press("Escape");
  await studio.type("Centre x", "0.2");
  await studio.field("Radius slider").press("ArrowRight");
  await eventually(async () =>
    assert.deepEqual(await state(), ["x > 0 false", "0.2 false", "0.1 false", "0.26 false"]),
  );
  assert.deepEqual(await alerts(studio), []);
});

test("an animation follows its stop, and goes with it", async () => {
  const timeline = [{ type: "animate", at: 1, path: "gradient.stops.2.color", to: "#00ff00", duration: 2 }];
  const gradient = { stops: stopsOf("#111111", "#222222", "#333333") };
  const studio = await rig.studio({ scene: { gradient, timeline } });
  const expectPaths = (...paths: string[]) =>
    studio.expectScene((scene) => scene.timeline.map(({ path }) => path), paths);
  await studio.section("Gradient");
  await studio.button("Add stop").click();
  await expectPaths("gradient.stops.3.color");
  await studio.button("Delete stop").click();
  await expectPaths("gradient.stops.2.color");
  await studio.drag(await studio.place(stop(studio, 3)), await studio.place(studio.page.locator(".stops"), 0.25));
  await studio.expectScene(colors, ["#111111", "#333333", "#222222"]);
  await expectPaths("gradient.stops.1.color");
  await studio.sceneAfter(() => studio.button("Analogous").click());
  await stop(studio, 2).press("Delete");
  await expectPaths();
  await studio.button("Undo").click();
  await expectPaths("gradient.stops.1.color");
  assert.deepEqual(await alerts(studio), []);
});

test("an animation follows its body", async () => {
  const timeline = [{ type: "animate", at: 1, path: "bodies.1.radius", to: 1, duration: 2 }];
  const bodies = [2, 8].map((x) => ({ position: [x, 2], radius: 0.5 }));
  const studio = await rig.studio({ scene: { kind: "discs", simulation: undefined, bodies, timeline } });
  await studio.section("Bodies");
  await studio.button("Delete Body 1").click();
  await studio.expectScene(
    (scene: Json) => [scene.bodies[0].position, scene.timeline[0].path],
    [[8, 2], "bodies.0.radius"],
  );
});

test("moving one bar of the timeline leaves the next where it is, and a target has no reset", async () => {
  const timeline = [2, 4].map((to) => ({ type: "animate", path: "camera.zoom", to, duration: 5 }));
  const studio = await rig.studio({ scene: { timeline } });
  await studio.tab("Timeline");
  const [x, y] = await studio.place(studio.page.locator(".bar").first());
  await studio.drag([x, y], [x + (await studio.box(studio.page.locator(".lanes"))).width / 10, y]);
  await studio.expectScene((scene) => scene.timeline.map(({ at }) => at), [1, 5]);
  await studio.field("To").waitFor();
  assert.equal(await studio.button("Reset To").count(), 0);
  await studio.button("Add wait").click();
  await studio.expectScene((scene) => scene.timeline[2]?.at, 10);
});

test("a drag that leaves the curve's plot selects no text", async () => {
  const studio = await rig.studio({ scene: { gradient: { mode: "curve" } } });
  await studio.section("Gradient");
  const plot = studio.page.locator(".plot");
  await studio.drag(
    await studio.place(plot, 0.5, 0.9),
    await studio.place(plot, 0.4, 0),
    await studio.place(plot, 0.1, -0.9),
  );
  assert.equal(await studio.page.evaluate("String(getSelection())"), "");
  await studio.drag(await studio.place(studio.button(/^Point 2,/)), await studio.place(plot, 0.5, 0.5));
  await studio.expectScene(({ gradient }) => gradient.red[3].map((part) => part.toFixed(1)), ["0.5", "0.5"]);
});

test("no box cuts its number short", async () => {
  const emitters = [{ position: [12.345, -0.0625], speed: [0.125, 1234.5], size: [0.000125, 2], direction: -123.456 }];
  const studio = await rig.studio({ scene: { kind: "emitters", simulation: undefined, emitters } });
  assert.equal(await studio.field("Lifespan from").inputValue(), "2.13");
  const cut = await studio.page
    .locator("input.number")
    .evaluateAll((boxes: HTMLInputElement[]) =>
      boxes.filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.value),
    );
  assert.deepEqual(cut, []);
});

test("the faults of a file are told in the labels on screen", async () => {
  const scene = { kind: "mechanics", simulation: undefined, particles: [{}, {}] };
  const studio = await rig.studio({ scene: { ...scene, interactions: [{ type: "spring", between: [0, 1] }] } });
  await studio.drop(
    "wrong.json",
    Buffer.from('{"kind": "billiards", "gradient": {"stops": [{"at": 0, "color": "bleu"}]}}'),
  );
  await expectNotice(studio, /Gradient › Stop 1 › Colour: /);
  await studio.drop(
    "wrong.json",
    Buffer.from(JSON.stringify({ ...scene, interactions: [{ type: "spring", between: [0, 7] }] })),
  );
  await expectNotice(studio, /Interaction 1 › Between: /);
  await studio.drop("notes.txt", Buffer.from("hello there"));
  await expectNotice(studio, /notes\.txt.*not a scene/);
  await studio.drop("large.json", Buffer.from(JSON.stringify({ kind: "billiards", name: "x".repeat(9e6) })));
  await expectNotice(studio, /large\.json.*8 MiB/);
});
