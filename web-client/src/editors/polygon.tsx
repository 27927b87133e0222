// A convex polygon whose vertices are relative to a sibling `center`: handles on the picture, and numbers in the panel.
import { useEffect, useState } from "preact/hooks";
import { type FieldProps, useField } from "../inspector/binding";
import { VectorField } from "../inspector/field";
import {
  addVertex,
  convexHull,
  longestEdge,
  maxVertices,
  midpoint,
  minVertices,
  moveVertex,
  removeVertex,
} from "../model/polygon";
import { type Point, toScreen, toWorld, type View } from "../model/view";
import { notify } from "../state/notices";
import { select, selectedIn } from "../state/selection";
import { useSession } from "../studio/context";
import { OnPicture } from "../studio/picture";
import { Button } from "../ui/button";
import { drag, percent, placeIn } from "../ui/drag";
import { Handle, Outline } from "../ui/handle";
import { Select } from "../ui/inputs";
import { ErrorText, Row } from "../ui/row";

interface Props extends FieldProps {
  /** Takes a shape that was drawn freehand. */
  onDrawn(vertices: Point[]): void;
}

export function PolygonEditor({ onDrawn, ...props }: Props) {
  const { path, parameter } = props;
  const { value: polygon, read, set, row } = useField<Point[]>(props);
  const center = (useSession().get([...path.slice(0, -1), "center"]) ?? [0, 0]) as Point;
  const [isDrawing, setDrawing] = useState(false);
  const selected = Math.min(selectedIn(path) ?? 0, polygon.length - 1);
  const choose = (index: number) => select(path, index);
  useEffect(() => {
    const leave = ({ key }: KeyboardEvent) => key === "Escape" && setDrawing(false);
    addEventListener("keydown", leave);
    return () => removeEventListener("keydown", leave);
  }, []);

  const add = (edge: number) => {
    const grown = addVertex(polygon, edge);
    if (grown === polygon) return notify({ text: "That edge is too flat for another vertex." });
    set(grown);
    choose(edge + 1);
  };
  const drawn = (shape: Point[] | undefined) => {
    if (!shape) return notify({ text: "Hold the pointer down and draw a loop." });
    onDrawn(shape);
    setDrawing(false);
  };

  return (
    <div class="editor">
      <OnPicture>
        {(world) => {
          // With the view moved by the centre, vertices need no conversion of their own.
          const view: View = { ...world, center: [world.center[0] - center[0], world.center[1] - center[1]] };
          return isDrawing ? (
            <Sketch view={view} onDrawn={drawn} />
          ) : (
            <Vertices {...{ view, read, selected, set }} select={choose} />
          );
        }}
      </OnPicture>
      <p class="hint">
        {isDrawing
          ? "Draw a loop on the picture. The walls wrap around it. Escape cancels."
          : "Drag the vertices on the picture, or an edge’s middle to add one."}
      </p>
      <div class="actions">
        <Button icon="pen" aria-pressed={isDrawing} onClick={() => setDrawing(!isDrawing)}>
          Draw a shape
        </Button>
        <Button icon="reset" disabled={!row.onReset} onClick={row.onReset}>
          Reset to hexagon
        </Button>
      </div>
      <Row label="Vertex" help="The vertex whose position is shown below.">
        <Select
          value={String(selected)}
          options={polygon.map((_, i) => String(i))}
          describe={(i) => `${Number(i) + 1} of ${polygon.length}`}
          onChange={(i) => choose(Number(i))}
        />
        <Button
          icon="plus"
          label="Add vertex"
          disabled={polygon.length >= maxVertices}
          onClick={() => add(longestEdge(polygon))}
        />
        <Button
          icon="trash"
          label="Delete vertex"
          disabled={polygon.length <= minVertices}
          onClick={() => set(removeVertex(polygon, selected))}
        />
      </Row>
      <VectorField
        path={[...path, selected]}
        parameter={{
          ...parameter.items,
          title: "Position",
          description: "The selected vertex, measured from the middle.",
        }}
      />
      <ErrorText error={row.error} />
    </div>
  );
}

const pathThrough = (view: View, points: Point[]) => `M${points.map((point) => toScreen(view, point)).join("L")}`;

interface VerticesProps {
  view: View;
  read(): Point[];
  selected: number;
  select(index: number): void;
  set(polygon: Point[]): void;
}

/** A drag applies on release. Until then the camera, which frames the walls, would shift under the pointer. */
function Vertices({ view, read, selected, select, set }: VerticesProps) {
  const [dragged, setDragged] = useState<Point[]>();
  const polygon = read();
  const shown = dragged ?? polygon;
  /** `prepare` may add the vertex. It runs on the present polygon, as the press itself may have applied a typed position. */
  const pull = (event: PointerEvent, area: Element, index: number, prepare = (same: Point[]) => same) => {
    let target: Point | undefined;
    const result = () => (target ? moveVertex(prepare(read()), index, target) : prepare(read()));
    setDragged(result());
    const move = (place: Point) => {
      target = toWorld(view, place);
      setDragged(result());
    };
    drag(event, area, move, (completed) => {
      if (completed && result() !== read()) {
        set(result());
        select(index);
      }
      setDragged(undefined);
    });
  };
  const edges = dragged || polygon.length >= maxVertices ? [] : polygon;
  return (
    <div class="layer">
      <Outline path={`${pathThrough(view, shown)}z`} />
      {edges.map((_, edge) => {
        const [u, v] = toScreen(view, midpoint(polygon, edge));
        const split = (event: PointerEvent) => {
          const grow = (present: Point[]) => addVertex(present, edge);
          if (event.button === 0 && grow(polygon) !== polygon)
            pull(event, (event.target as Element).parentElement as Element, edge + 1, grow);
        };
        return (
          <span
            key={edge}
            class="handle midpoint"
            title="Add a vertex"
            style={{ left: percent(u), top: percent(v) }}
            onPointerDown={split}
          />
        );
      })}
      {shown.map(([x, y], i) => (
        <Handle
          key={i}
          class="vertex"
          label={`Vertex ${i + 1}, at ${x}, ${y}`}
          place={toScreen(view, [x, y])}
          selected={i === selected}
          onSelect={() => select(i)}
          onPress={(event, area) => event.button === 0 && pull(event, area, i)}
          onArrow={([dx, dy]) =>
            set(moveVertex(polygon, i, [x + (dx * view.height) / 200, y + (dy * view.height) / 200]))
          }
          onDelete={() => set(removeVertex(polygon, i))}
        />
      ))}
    </div>
  );
}

function Sketch({ view, onDrawn }: { view: View; onDrawn(shape: Point[] | undefined): void }) {
  const [stroke, setStroke] = useState<Point[]>([]);
  const begin = (event: PointerEvent) => {
    const area = event.currentTarget as Element;
    const points = [toWorld(view, placeIn(area, event))];
    const extend = (place: Point) => {
      points.push(toWorld(view, place));
      setStroke([...points]);
    };
    drag(event, area, extend, (completed) => {
      setStroke([]);
      if (completed) onDrawn(convexHull(points, Math.min(view.width, view.height) / 16));
    });
  };
  return (
    <div class="layer sketch" onPointerDown={begin}>
      {stroke.length > 0 && <Outline path={pathThrough(view, stroke)} />}
    </div>
  );
}
