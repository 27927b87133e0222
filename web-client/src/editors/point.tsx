// A point of the world, as numbers in the panel and as a handle on the picture, in 2D or 3D.
import type { ComponentType } from "preact";
import { useState } from "preact/hooks";
import { type FieldProps, useField } from "../inspector/binding";
import { VectorField } from "../inspector/field";
import { describePath } from "../model/labels";
import type { Point } from "../model/view";
import type { LiveSession } from "../state/live-session";
import { useSession } from "../studio/context";
import { Overlay } from "../studio/picture";
import { drag, placeIn } from "../ui/drag";
import { Caption, Handle, withinFrame } from "../ui/handle";

interface Options {
  /** The point that the key stands for while it is unset. Without this, an unset key has no handle. */
  unset?(session: LiveSession): number[];
  /** Brings a dragged point to where it may lie. */
  confine?(session: LiveSession, point: number[]): number[];
}

/** Makes an editor whose handle shows for as long as its numbers do. In 3D it moves parallel to the picture. */
export function pointField({ unset, confine }: Options = {}): ComponentType<FieldProps> {
  return function PointField(props) {
    const session = useSession();
    const { value, set } = useField<number[] | undefined>(props);
    const label = describePath(session.schema.value, session.scene.value, props.path);
    const point = value ?? unset?.(session);
    return (
      <>
        <VectorField {...props} unset={point} />
        {point && <PointHandle label={label} point={point} set={(to) => set(confine?.(session, to) ?? to)} />}
      </>
    );
  };
}

interface HandleProps {
  label: string;
  point: number[];
  set(point: number[]): void;
  /** Sets the point only at the end of a drag, for a scene whose framing would move under the pointer. */
  onRelease?: boolean;
}

export function PointHandle({ label, point, set, onRelease }: HandleProps) {
  const { camera } = useSession();
  const [dragged, setDragged] = useState<number[]>();
  const truePlace = camera.placeOf(dragged ?? point);
  if (!truePlace) return null;
  const [u, v] = withinFrame(truePlace);
  const moveBy = ([du, dv]: Point, put = set) => {
    const moved = camera.pointAt([truePlace[0] + du, truePlace[1] + dv], point);
    if (moved) put(moved);
  };
  const press = (event: PointerEvent, area: Element) => {
    const from = placeIn(area, event);
    const [du, dv] = [u - truePlace[0] - from[0], v - truePlace[1] - from[1]];
    let last: number[] | undefined;
    const hold = (moved: number[]) => {
      last = moved;
      setDragged(moved);
    };
    drag(
      event,
      area,
      (to) => moveBy([to[0] + du, to[1] + dv], onRelease ? hold : set),
      (completed) => {
        if (last && completed) set(last);
        setDragged(undefined);
      },
    );
  };
  return (
    <Overlay>
      <div class="layer point-handle">
        <Handle
          label={`Handle of ${label}`}
          place={[u, v]}
          selected
          onPress={press}
          onArrow={([right, up]) => moveBy([right / 200, -up / 200])}
        />
        <Caption place={[u, v]}>{label}</Caption>
      </div>
    </Overlay>
  );
}

/**
 * A point in view for something new: the first along a spiral from the picture's middle that is clear of those that are
 * taken, so that no handle hides another. `confine` brings a point to where it may lie, and `isPreferred` breaks ties.
 */
export function freePoint(
  { camera }: LiveSession,
  taken: number[][],
  confine = (point: number[]) => point,
  isPreferred = (_point: number[]) => true,
): number[] {
  const places = taken.map((point) => camera.placeOf(point));
  const goldenAngle = 2.4;
  const spiral = Array.from({ length: 24 }, (_, i) => {
    const [turn, reach] = [goldenAngle * i, 0.075 * Math.sqrt(i)];
    return confine(camera.pointAt([0.5 + 0.7 * reach * Math.sin(turn), 0.5 - reach * Math.cos(turn)]) ?? [0, 0]);
  });
  const isClear = (point: number[]) => {
    const [u, v] = camera.placeOf(point) ?? [0, 0];
    return places.every((place) => !place || Math.hypot(place[0] - u, place[1] - v) > 0.12);
  };
  const clear = spiral.filter(isClear);
  return clear.find(isPreferred) ?? clear[0] ?? (spiral[taken.length % spiral.length] as number[]);
}
