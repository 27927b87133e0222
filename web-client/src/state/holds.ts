// The keys that the timeline holds at the present time, and their values in force.
import { computed, type ReadonlySignal, signal } from "@preact/signals";
import { getAt, type Json, type JsonObject, type Path, setAt, startsWith } from "../model/json";
import { type Entry, type Held, takeovers } from "../model/timeline";

export class Holds {
  /** The server's list for the frame on screen. */
  readonly reported = signal<Held[]>([]);

  private readonly timeline = computed(() => (this.session.scene.value.timeline ?? []) as Entry[]);
  private readonly isAtStart = computed(() => this.session.time.value === 0);
  /** At time 0, an animation that sets off from the scene's own value leaves that value free to edit. */
  private readonly held = computed(() =>
    this.reported.value.filter(({ entry }) => {
      const { type, keys, duration } = this.timeline.value[entry] ?? {};
      return type && !(this.isAtStart.value && type === "animate" && (keys?.[0]?.[0] ?? duration) !== 0);
    }),
  );
  /** Values change with every frame. These do not, so a control that is not held is not drawn again. */
  private readonly holderText = computed(() =>
    JSON.stringify(this.held.value.map(({ path, entry }) => ({ path: path.split("."), entry }))),
  );
  private readonly holders = computed<{ path: Path; entry: number }[]>(() => JSON.parse(this.holderText.value));
  private readonly sceneInForce = computed(() =>
    this.held.value.reduce((scene, { path, value }) => {
      const keys = path.split(".");
      // The item may have been removed by an edit that the frame does not show yet.
      return getAt(scene, keys.slice(0, -1)) ? setAt(scene, keys, value) : scene;
    }, this.session.scene.value),
  );
  readonly takeovers = computed(() => takeovers(this.timeline.value));

  constructor(private readonly session: { scene: ReadonlySignal<JsonObject>; time: ReadonlySignal<number> }) {}

  /** The index of the entry that holds this key, or something that it lies in. */
  holderOf(path: Path): number | undefined {
    return this.holders.value.findLast((holder) => startsWith(path, holder.path))?.entry;
  }

  /** The value to show: the scene's, with the timeline's in every part that it holds. */
  inForce(path: Path): Json | undefined {
    const isTouched = this.holders.value.some(
      (holder) => startsWith(path, holder.path) || startsWith(holder.path, path),
    );
    return getAt((isTouched ? this.sceneInForce : this.session.scene).value, path);
  }

  /** The value to build an edit on. Parts that are held keep the scene's own values, so that the edit leaves them alone. */
  editable(path: Path): Json | undefined {
    return this.holderOf(path) === undefined ? getAt(this.session.scene.value, path) : this.inForce(path);
  }
}
