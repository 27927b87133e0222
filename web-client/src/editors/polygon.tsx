// A convex polygon whose vertices are relative to a sibling `center`: handles on the picture, and numbers in the panel.
import { useState } from "preact/hooks";
import { type FieldProps, useField } from "../inspector/binding";
import { splice } from "../model/json";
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
import { useSession } from "../studio/context";
import { OnPicture } from "../studio/picture";
import { Button } from "../ui/button";
import { drag, percent, placeIn } from "../ui/drag";
import { Handle } from "../ui/handle";
import { NumberInput, Select } from "../ui/inputs";
import { Row } from "../ui/row";

export function PolygonEditor(props: FieldProps) {
  const { value: polygon, set, row } = useField<Point[]>(props);
  const center = (useSession().get([...props.path.slice(0, -1), "center"]) ?? [0, 0]) as Point;
  const [chosen, select] = useState(0);
  const [isDrawing, setDrawing] = useState(false);
  const selected = Math.min(chosen, polygon.length - 1);
  const vertex = polygon[selected] as Point;

  const add = (edge: number) => {
    const grown = addVertex(polygon, edge);
    if (grown === polygon) notify({ text: "That edge is too flat for another vertex." });
    else select(edge + 1);
    set(grown);
  };
  const drawn = (shape: Point[] | undefined) => {
    if (!shape) return notify({ text: "Hold the pointer down and draw a loop." });
    set(shape);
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
            <Vertices {...{ view, polygon, selected, select, set }} />
          );
        }}
      </OnPicture>
      <p class="hint">
        {isDrawing
          ? "Draw a loop on the picture. The walls wrap around it."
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
          onChange={(i) => select(Number(i))}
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
      <Row {...row} label="Position" onReset={undefined}>
        {["x", "y"].map((axis, i) => (
          <NumberInput
            key={`${axis} ${selected}`}
            label={axis}
            prefix={axis}
            value={vertex[i]}
            onChange={(part = 0) => set(splice(polygon, selected, 1, splice(vertex, i, 1, part) as Point))}
          />
        ))}
      </Row>
    </div>
  );
}

function Outline({ view, points, open }: { view: View; points: Point[]; open?: boolean }) {
  return (
    <svg viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden="true">
      <path
        class="outline"
        d={points.length ? `M${points.map((point) => toScreen(view, point)).join("L")}${open ? "" : "z"}` : ""}
      />
    </svg>
  );
}

interface VerticesProps {
  view: View;
  polygon: Point[];
  selected: number;
  select(index: number): void;
  set(polygon: Point[]): void;
}

/** A drag applies on release. Until then the camera, which frames the walls, would shift under the pointer. */
function Vertices({ view, polygon, selected, select, set }: VerticesProps) {
  const [dragged, setDragged] = useState<Point[]>();
  const shown = dragged ?? polygon;
  const pull = (event: PointerEvent, area: Element, start: Point[], index: number) => {
    let moved = start;
    select(index);
    setDragged(start);
    const move = (place: Point) => {
      moved = moveVertex(start, index, toWorld(view, place));
      setDragged(moved);
    };
    drag(event, area, move, (completed) => {
      if (completed) set(moved);
      setDragged(undefined);
    });
  };
  const edges = dragged || polygon.length >= maxVertices ? [] : polygon;
  return (
    <div class="layer">
      <Outline view={view} points={shown} />
      {edges.map((_, edge) => {
        const [u, v] = toScreen(view, midpoint(polygon, edge));
        const split = (event: PointerEvent) => {
          const grown = addVertex(polygon, edge);
          if (event.button === 0 && grown !== polygon)
            pull(event, (event.target as Element).parentElement as Element, grown, edge + 1);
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
          onPress={(event, area) => event.button === 0 && pull(event, area, polygon, i)}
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
      <Outline view={view} points={stroke} open />
    </div>
  );
}
