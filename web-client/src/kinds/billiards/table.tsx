import { PolygonEditor } from "../../editors/polygon";
import type { FieldProps } from "../../inspector/binding";
import { type JsonObject, setAt } from "../../model/json";
import { round } from "../../model/numbers";
import { depthInside, innerCircle } from "../../model/polygon";
import type { Point } from "../../model/view";
import { notify } from "../../state/notices";
import { useSession } from "../../studio/context";

type Layout = {
  layout: string;
  center: Point;
  radius: number;
  x_min: number;
  x_max: number;
  y_min: number;
  y_max: number;
};

/** The keys that move a layout onto a table. None are needed if the table holds its middle and reaches its rim. */
function keysToFit(position: Layout, table: Point[]): JsonObject | undefined {
  const isBox = position.layout === "box";
  const [x, y] = isBox
    ? [(position.x_min + position.x_max) / 2, (position.y_min + position.y_max) / 2]
    : position.center;
  const reachesRim = isBox || table.some((vertex) => Math.hypot(vertex[0] - x, vertex[1] - y) > position.radius);
  if (depthInside(table, [x, y]) > 0 && reachesRim) return undefined;
  const { center, radius } = innerCircle(table);
  if (!isBox) return { center, radius: Math.min(radius, position.radius) };
  const edge = (axis: 0 | 1, side: number) => round(center[axis] + side * radius, 4);
  return { x_min: edge(0, -1), x_max: edge(0, 1), y_min: edge(1, -1), y_max: edge(1, 1) };
}

/** A table that is drawn away from the particles takes them along, as they cannot start outside it. */
export function TableEditor(props: FieldProps) {
  const session = useSession();
  const adopt = (vertices: Point[]) => {
    const [x, y] = session.get(["boundary", "center"]) as Point;
    const position = session.get(["position"]) as Layout;
    const keys = keysToFit(
      position,
      vertices.map((vertex) => [vertex[0] + x, vertex[1] + y]),
    );
    const scene = setAt(session.scene.value, props.path, vertices);
    session.set([], { ...scene, position: { ...position, ...keys } }, props.path);
    if (keys) notify({ text: "The particles were moved onto the new table." });
  };
  return <PolygonEditor {...props} onDrawn={adopt} />;
}
