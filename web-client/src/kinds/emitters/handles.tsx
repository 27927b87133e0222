// Emitters and forces on the picture. Those that act everywhere stand in a row along the top, gravity and wind as arrows.
import { reveal } from "../../inspector/list";
import { round } from "../../model/numbers";
import { humanize } from "../../model/schema";
import { degree } from "../../model/space";
import { type Point, toScreen, toWorld, type View } from "../../model/view";
import { roundToView } from "../../state/camera";
import { useSession } from "../../studio/context";
import { drag, placeIn } from "../../ui/drag";
import { Caption, Handle, Outline, withinFrame } from "../../ui/handle";
import { isPlaced, isUniform, type List, type Part, partsOf } from "./parts";

export interface Which {
  list: List;
  index: number;
}

interface Props {
  view: View;
  selection: Which | undefined;
  remove(which: Which): void;
}

/** An arrow is this share of the picture's height long at 1 m/s², and grows with the root, so weak ones can be grasped. */
const arrowUnit = 0.035;

const heading = (angle: number, length: number): Point => [
  length * Math.cos(angle * degree),
  length * Math.sin(angle * degree),
];
const plus = (a: Point, b: Point, times = 1): Point => [a[0] + b[0] * times, a[1] + b[1] * times];

export function Handles(props: Props) {
  const session = useSession();
  const [emitters, forces] = [partsOf(session, "emitters"), partsOf(session, "forces")];
  const globalForces = forces.filter((force) => !isPlaced(force));
  const handle = (list: List) => (part: Part, index: number) => {
    const own = { ...props, part, which: { list, index } };
    return isPlaced(part) ? (
      <PointHandle key={`${list} ${index}`} {...own} />
    ) : (
      <GlobalForceHandle
        key={`${list} ${index}`}
        {...own}
        anchor={[(globalForces.indexOf(part) + 1) / Math.max(11, globalForces.length + 1), 0.12]}
      />
    );
  };
  return (
    <div class="layer emitter-handles">
      {emitters.map(handle("emitters"))}
      {forces.map(handle("forces"))}
    </div>
  );
}

type PartProps = Props & { part: Part; which: Which };

function PointHandle(props: PartProps) {
  const { view, part, which } = props;
  const session = useSession();
  const { position = [0, 0], shape, length = 0, angle = 0, radius = 0, direction = 90 } = part;
  const move = (by: Point) =>
    session.set([which.list, which.index, "position"], roundToView(plus(position, by), view.height));
  const trace = (...points: Point[]) => `M${points.map((point) => toScreen(view, plus(position, point))).join("L")}`;
  const outline = [
    (part.type || shape === "circle") && trace(...Array.from({ length: 73 }, (_, i) => heading(5 * i, radius))),
    shape === "line" && trace(heading(angle, -length / 2), heading(angle, length / 2)),
    !part.type && trace([0, 0], heading(direction, view.height / 16)),
  ];
  const place = withinFrame(toScreen(view, position));
  return (
    <CaptionedHandle {...props} place={place} outline={outline.filter(Boolean).join("")} move={move}>
      {part.type ? humanize(part.type) : `Emitter ${which.index + 1}`}
    </CaptionedHandle>
  );
}

function GlobalForceHandle(props: PartProps & { anchor: Point }) {
  const { view, part, which, anchor } = props;
  const session = useSession();
  const unit = arrowUnit * view.height;
  const vector = (isUniform(part) && part.vector) || ([0, 0] as Point);
  const arrow = plus([0, 0], vector, unit / Math.sqrt(Math.hypot(...vector) || 1));
  const tip = toScreen(view, plus(toWorld(view, anchor), arrow));
  const move = (by: Point) => {
    const moved = plus(arrow, by);
    session.set(
      ["forces", which.index, "vector"],
      moved.map((side) => round((side * Math.hypot(...moved)) / unit ** 2, 2)),
    );
  };
  return (
    <CaptionedHandle {...props} place={tip} outline={`M${anchor}L${tip}`} move={isUniform(part) ? move : undefined}>
      {humanize(part.type ?? "")}
    </CaptionedHandle>
  );
}

interface CaptionedHandleProps extends PartProps {
  place: Point;
  outline: string;
  /** Moves the part by a distance in the world, counted from where the press began. */
  move?(by: Point): void;
  children: string;
}

function CaptionedHandle({ view, which, selection, remove, place, outline, move, children }: CaptionedHandleProps) {
  const selected = selection?.list === which.list && selection.index === which.index;
  const number = which.index + 1;
  const press = (event: PointerEvent, area: HTMLElement) => {
    const from = toWorld(view, placeIn(area, event));
    if (move) drag(event, area, (to) => move(plus(toWorld(view, to), from, -1)));
  };
  const classes = `${which.list} ${selected ? "selected" : ""}`;
  return (
    <>
      <Outline class={`outline ${classes}`} path={outline} />
      <Handle
        class={`${which.list} ${move ? "" : "fixed"}`}
        label={which.list === "forces" ? `Handle of force ${number}` : `Handle of emitter ${number}`}
        {...{ place, selected }}
        onSelect={() => reveal([which.list], which.index)}
        onPress={press}
        onArrow={(step) => move?.(plus([0, 0], step, view.height / 200))}
        onDelete={() => remove(which)}
      />
      <Caption place={place} class={classes}>
        {children}
      </Caption>
    </>
  );
}
