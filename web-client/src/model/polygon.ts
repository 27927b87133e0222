// Edits of a convex polygon that leave it convex.
import { splice } from "./json";
import { round } from "./numbers";
import { mix, type Point } from "./view";

export const minVertices = 3;
export const maxVertices = 64;

const snap = ([x, y]: Point): Point => [round(x, 4), round(y, 4)];
const around = (polygon: Point[], index: number) => polygon.at(index % polygon.length) as Point;
const distance = (a: Point, b: Point) => Math.hypot(b[0] - a[0], b[1] - a[1]);
const edgeLength = (polygon: Point[], edge: number) => distance(around(polygon, edge), around(polygon, edge + 1));

/** Twice the area of the triangle, positive if a, b, c turn left. */
function turn(a: Point, b: Point, c: Point): number {
  return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
}

const cornerTurn = (polygon: Point[], i: number) =>
  turn(around(polygon, i - 1), around(polygon, i), around(polygon, i + 1));

/** Returns 1 for a counter-clockwise polygon, and -1 for a clockwise one. */
function winding(polygon: Point[]): number {
  return Math.sign(polygon.reduce((area, vertex, i) => area + turn([0, 0], vertex, around(polygon, i + 1)), 0));
}

/** Every vertex is on the inner side of every edge. Checking only the corners would let a pentagram pass. */
export function isConvex(polygon: Point[], side = winding(polygon)): boolean {
  return (
    side !== 0 &&
    winding(polygon) === side &&
    polygon.every((a, i) => {
      const b = around(polygon, i + 1);
      return distance(a, b) > 0 && polygon.every((vertex) => side * turn(a, b, vertex) >= 0);
    })
  );
}

/**
 * Moves a vertex as near to `target` as convexity allows, so that it slides along a limit instead of sticking.
 *
 * With neighbours p and n, the vertex must stay outside the chord pn, and inside the lines of the edges that lead to p
 * and from n: three half-planes. The nearest point of their intersection is the target itself, its projection on one
 * line, or the crossing of two.
 */
export function moveVertex(polygon: Point[], index: number, target: Point): Point[] {
  const side = winding(polygon);
  const near = (offset: number) => around(polygon, index + offset);
  const margin = 0.0002; // Keeps a corner from going flat, where rounding could tip it over.
  const limit = (a: Point, b: Point) => {
    const scale = side / distance(a, b);
    const [nx, ny] = [(a[1] - b[1]) * scale, (b[0] - a[0]) * scale];
    return { nx, ny, offset: nx * a[0] + ny * a[1] + margin };
  };
  const limits = [limit(near(1), near(-1)), limit(near(-2), near(-1)), limit(near(1), near(2))];

  const candidates = [target];
  limits.forEach((a, i) => {
    const short = a.offset - a.nx * target[0] - a.ny * target[1];
    candidates.push([target[0] + a.nx * short, target[1] + a.ny * short]);
    for (const b of limits.slice(0, i)) {
      const det = a.nx * b.ny - a.ny * b.nx;
      if (Math.abs(det) < 1e-9) continue;
      candidates.push([(a.offset * b.ny - b.offset * a.ny) / det, (a.nx * b.offset - b.nx * a.offset) / det]);
    }
  });
  return (
    candidates
      .filter(([x, y]) => limits.every(({ nx, ny, offset }) => nx * x + ny * y >= offset - 1e-9))
      .sort((a, b) => distance(a, target) - distance(b, target))
      .map((point) => splice(polygon, index, 1, snap(point)))
      .find((moved) => isConvex(moved, side)) ?? polygon
  );
}

export function midpoint(polygon: Point[], edge: number): Point {
  return mix(around(polygon, edge), around(polygon, edge + 1), 0.5);
}

export function longestEdge(polygon: Point[]): number {
  const lengths = polygon.map((_, i) => edgeLength(polygon, i));
  return lengths.indexOf(Math.max(...lengths));
}

/** Adds a vertex after `edge`, bulging a little from its middle. The polygon is returned as it is if there is no room. */
export function addVertex(polygon: Point[], edge: number): Point[] {
  if (polygon.length >= maxVertices) return polygon;
  const [a, b, [x, y]] = [around(polygon, edge), around(polygon, edge + 1), midpoint(polygon, edge)];
  // This bulge puts the new vertex near the circle through its neighbours, which leaves room for more beside it.
  const exterior = (i: number) =>
    Math.asin(Math.min(1, Math.abs(cornerTurn(polygon, i)) / (edgeLength(polygon, i - 1) * edgeLength(polygon, i))));
  for (let bulge = Math.min(exterior(edge), exterior(edge + 1)) / 8; bulge > 1e-6; bulge /= 2) {
    const out = bulge * winding(polygon);
    const grown = splice(polygon, edge + 1, 0, snap([x + (b[1] - a[1]) * out, y - (b[0] - a[0]) * out]));
    if (isConvex(grown)) return grown;
  }
  return polygon;
}

export function removeVertex(polygon: Point[], index: number): Point[] {
  const rest = splice(polygon, index, 1);
  return rest.length >= minVertices && isConvex(rest) ? rest : polygon;
}

/** How far a point is inside a convex polygon, from its nearest edge. It is negative outside. */
export function depthInside(polygon: Point[], point: Point): number {
  const side = winding(polygon);
  const depths = polygon.map((a, i) => (side * turn(a, around(polygon, i + 1), point)) / edgeLength(polygon, i));
  return Math.min(...depths);
}

/** A circle well within a convex polygon, around the mean of its vertices. */
export function innerCircle(polygon: Point[]): { center: Point; radius: number } {
  const center = snap(polygon.reduce((mean, vertex, i) => mix(mean, vertex, 1 / (i + 1))));
  return { center, radius: round(0.6 * depthInside(polygon, center), 4) };
}

/** The convex hull of a freehand stroke, without corners whose triangle is smaller than `tolerance` squared. */
export function convexHull(stroke: Point[], tolerance: number): Point[] | undefined {
  const sorted = stroke.map(snap).sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  const chain = (points: Point[]) => {
    const kept: Point[] = [];
    for (const point of points) {
      while (kept.length >= 2 && turn(around(kept, -2), around(kept, -1), point) <= 0) kept.pop();
      kept.push(point);
    }
    return kept.slice(0, -1);
  };
  const hull = [...chain(sorted), ...chain([...sorted].reverse())];
  while (hull.length >= minVertices) {
    const areas = hull.map((_, i) => cornerTurn(hull, i) / 2);
    const least = Math.min(...areas);
    if (least >= tolerance ** 2 && hull.length <= maxVertices) return hull;
    hull.splice(areas.indexOf(least), 1);
  }
  return undefined;
}
