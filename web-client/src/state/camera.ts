// Moving a scene's camera. In 2D a gesture moves the frame on the canvas at once, and the server's frames catch up.
import { computed, type ReadonlySignal, signal } from "@preact/signals";
import { equal, type Json, type JsonObject, type Path } from "../model/json";
import { clamp, round } from "../model/numbers";
import { type Parameter, parameterAt } from "../model/schema";
import { pointUnder, project, type SpaceView, targetAfterMove, type Vector } from "../model/space";
import { moveView, type Point, toScreen, toWorld, type View } from "../model/view";
import type { FrameHeader } from "../net/types";
import type { Holds } from "./holds";

/** Rounds a point to the digits that make a difference in a picture `height` metres tall. */
export function roundToView(point: number[], height: number): number[] {
  return point.map((part) => round(part, clamp(Math.ceil(4 - Math.log10(height)), 0, 15)));
}

/** The part of a session that its camera reads and edits. */
interface EditableScene {
  schema: ReadonlySignal<Parameter>;
  holds: Holds;
  get(path: Path): Json | undefined;
  set(path: Path, value: Json | undefined): void;
}

export class Camera {
  /** Where the gestures so far have led, until a frame shows it. */
  private readonly ahead = signal<View | undefined>(undefined);
  private readonly framed = signal<View | undefined>(undefined);
  /** What the user sees of a 2D scene. It changes only when the view does, not with every frame. */
  readonly view = computed(() => this.ahead.value ?? this.framed.value);
  /** What the user sees of a 3D scene. */
  readonly space = signal<SpaceView | undefined>(undefined);
  readonly zoom = computed(() => Number(this.settings.zoom ?? 1));
  readonly canMove = computed(() => Boolean(this.space.value ?? (this.limits("zoom") && this.framed.value)));

  /** The CSS transform that puts the last frame where it belongs in the present view. */
  readonly transform = computed(() => {
    const [want, have] = [this.ahead.value, this.framed.value];
    if (!want || !have) return "";
    const [x, y] = [(have.center[0] - want.center[0]) / want.width, (want.center[1] - have.center[1]) / want.height];
    return `translate(${x * 100}%, ${y * 100}%) scale(${have.width / want.width})`;
  });

  constructor(private readonly session: EditableScene) {}

  get canOrbit(): boolean {
    return this.space.value !== undefined && !this.space.value.flat;
  }

  /** The point of the world under a place in the picture. In 3D it is as far ahead as `near`, or else the target. */
  pointAt(place: Point, near?: number[]): number[] | undefined {
    const [view, space] = [this.view.value, this.space.value];
    if (space)
      return roundToView(pointUnder(space, place, near && project(space, near as Vector)?.depth), space.distance);
    return view && roundToView(toWorld(view, place), view.height);
  }

  /** Where a point of the world shows in the picture. A point behind the eye has no place. */
  placeOf(point: number[]): Point | undefined {
    const [view, space] = [this.view.value, this.space.value];
    return space ? project(space, point as Vector)?.place : view && toScreen(view, point as Point);
  }

  /** Magnifies by `factor`, and takes what is at `from` on the picture to `to`. */
  move(from: Point, to: Point, factor = 1): void {
    const [view, space] = [this.view.value, this.space.value];
    const fixedAngles = space?.flat && { yaw: space.yaw, pitch: space.pitch };
    if (space) this.moveInSpace({ ...space, ...this.settings, ...fixedAngles }, from, to, factor);
    else if (view && this.canMove.value) this.moveInPlane(view, from, to, factor);
  }

  /** Takes the eye around the target, by degrees to its right and up. */
  orbit(right: number, up: number): void {
    if (!this.canOrbit) return;
    const { yaw = 0, pitch = 0 } = { ...this.space.value, ...this.settings };
    const turned = Object.entries({ yaw: yaw + right, pitch: pitch + up }).filter(
      ([key]) => (key === "yaw" ? right : up) !== 0,
    );
    // A drag is never quite straight, so while the timeline holds one angle it turns the other.
    const free = turned.filter(([key]) => !this.isHeld(key));
    this.change(
      Object.fromEntries(
        (free.length > 0 ? free : turned).map(([key, angle]) => [key, this.within(key, round(angle, 2))]),
      ),
    );
  }

  zoomBy(factor: number): void {
    this.move([0.5, 0.5], [0.5, 0.5], factor);
  }

  fit(): void {
    this.change(this.space.value ? { target: undefined, distance: undefined } : { zoom: 1, center: undefined });
  }

  /** Adopts a frame's view. A frame that `isCurrent` shows every gesture made so far. */
  follow({ view, width, height }: FrameHeader, isCurrent: boolean): void {
    const plane = view && "center" in view ? view : undefined;
    const space = view && "target" in view ? { ...view, aspect: width / height } : undefined;
    if (!equal(plane, this.framed.value)) this.framed.value = plane;
    if (!equal(space, this.space.value)) this.space.value = space;
    if (isCurrent) this.settle();
  }

  settle(): void {
    this.ahead.value = undefined;
  }

  /** The values in force, which may be ahead of the last frame's. */
  private get settings(): JsonObject {
    return (this.session.holds.inForce(["camera"]) ?? {}) as JsonObject;
  }

  private limits(key: string) {
    return parameterAt(this.session.schema.value, ["camera", key]);
  }

  private within(key: string, value: number): number {
    const limits = this.limits(key);
    return clamp(value, limits?.minimum ?? 0.01, limits?.maximum ?? 1e4);
  }

  /** Sets keys of the camera, and returns whether any changed. If the timeline holds one of them, none does. */
  private change(keys: JsonObject): boolean {
    const changed = Object.entries(keys).filter(([key, value]) => !equal(value, this.settings[key]));
    const held = changed.find(([key]) => this.isHeld(key));
    // The session refuses an edit of a held key, and says why.
    if (held) this.session.set(["camera", held[0]], held[1]);
    else
      this.session.set(["camera"], { ...(this.session.get(["camera"]) as JsonObject), ...Object.fromEntries(changed) });
    return changed.length > 0 && !held;
  }

  private isHeld(key: string): boolean {
    return this.session.holds.holderOf(["camera", key]) !== undefined;
  }

  // In 2D and 3D, a zoom about the middle leaves an automatic centre automatic. While the timeline holds the centre,
  // every zoom is about the middle.
  private moveInPlane(view: View, from: Point, to: Point, factor: number): void {
    const zoom =
      factor === 1 ? this.zoom.value : this.within("zoom", Number((this.zoom.value * factor).toPrecision(5)));
    const next = moveView(view, from, to, zoom / this.zoom.value);
    if (factor !== 1 && this.isHeld("center")) next.center = view.center;
    const center = equal(next.center, view.center) ? this.settings.center : roundToView(next.center, next.height);
    if (this.change({ zoom, center })) this.ahead.value = next;
  }

  private moveInSpace(view: SpaceView, from: Point, to: Point, factor: number): void {
    const distance = this.within("distance", Number((view.distance / factor).toPrecision(5)));
    const target = roundToView(targetAfterMove(view, from, to, distance), distance);
    this.change({
      ...(factor !== 1 && { distance }),
      ...([...from, ...to].some((part) => part !== 0.5) && { target }),
    });
  }
}
