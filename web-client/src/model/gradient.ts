// The three kinds of gradient: their colours, for previews, and the edits that keep them valid.
import type { BilliardsGradient, BilliardsStop } from "../generated/protocol";
import { fromHex, fromOklab, type Triple, toOklab, triple } from "./color";
import { splice } from "./json";
import { clamp, round } from "./numbers";
import { mix, type Point } from "./view";

export type Stop = Pick<BilliardsStop, "at" | "color">;
export type Cosine = Pick<BilliardsGradient, "a" | "b" | "c" | "d">;
/** Cubic Bézier segments end to end: anchor, handle, handle, anchor, and so on. */
export type Curve = Point[];

export const channels = ["red", "green", "blue"] as const;

/** The colour at `t`. The stops must be in order, with colours in hex. */
export function sampleStops(stops: Stop[], t: number): Triple {
  const left = stops.findLast((stop) => stop.at <= t) ?? stops[0];
  const right = stops.find((stop) => stop.at > t) ?? left;
  if (!left || !right) return [0, 0, 0];
  const share = right.at > left.at ? (t - left.at) / (right.at - left.at) : 0;
  const [from, to] = [toOklab(fromHex(left.color)), toOklab(fromHex(right.color))];
  return fromOklab(triple((i) => from[i] + (to[i] - from[i]) * share));
}

export const inOrder = (stops: Stop[]) => [...stops].sort((a, b) => a.at - b.at);

/** The middle of the widest gap between neighbouring places along 0 to 1. */
export function widestGap(places: number[]): number {
  const edges = [0, ...places, 1];
  const gaps = edges.slice(1).map((end, i) => ({ end, width: end - (edges[i] ?? 0) }));
  const widest = gaps.reduce((best, gap) => (gap.width > best.width ? gap : best));
  return widest.end - widest.width / 2;
}

export function sampleCosine({ a, b, c, d }: Cosine, t: number): Triple {
  return triple((i) => clamp(a[i] + b[i] * Math.cos(2 * Math.PI * (c[i] * t + d[i])), 0, 1));
}

export const isAnchor = (index: number) => index % 3 === 0;

/** De Casteljau's construction: the seven points of the two halves of the segment at `start`, cut where it meets x. */
function cut(curve: Curve, x: number) {
  let start = 0;
  while (start + 4 < curve.length && (curve[start + 3] as Point)[0] < x) start += 3;
  const [p0, p1, p2, p3] = curve.slice(start, start + 4) as [Point, Point, Point, Point];
  const halves = (s: number) => {
    const [a, b, c] = [mix(p0, p1, s), mix(p1, p2, s), mix(p2, p3, s)];
    const [d, e] = [mix(a, b, s), mix(b, c, s)];
    return [p0, a, d, mix(d, e, s), e, c, p3] as const;
  };
  // x never falls along a segment whose handles lie within it, so bisection finds the place.
  let s = 0.5;
  for (let step = 0.25; step > 1e-6; step /= 2) s += halves(s)[3][0] < x ? step : -step;
  return { start, points: halves(s) };
}

export function sampleCurve(curve: Curve, x: number): number {
  return clamp(cut(curve, x).points[3][1], 0, 1);
}

/** Rounds the points, and holds each within the square and each handle within its segment. */
function constrain(curve: Curve): Curve {
  return curve.map(([x, y], i) => {
    const start = i - (i % 3);
    const [low, high] = isAnchor(i) ? [0, 1] : [curve[start]?.[0] ?? 0, curve[start + 3]?.[0] ?? 1];
    return [round(clamp(x, low, high), 3), round(clamp(y, 0, 1), 3)];
  });
}

/** An anchor takes its handles along and stays between its neighbours. The two at the ends move only up and down. */
export function moveCurvePoint(curve: Curve, index: number, to: Point): Curve {
  if (!isAnchor(index)) return constrain(splice(curve, index, 1, to));
  const [from, before, after] = [curve[index] as Point, curve[index - 3], curve[index + 3]];
  const dx = before && after ? clamp(to[0], before[0], after[0]) - from[0] : 0;
  const dy = clamp(to[1], 0, 1) - from[1];
  return constrain(curve.map(([x, y], i) => (Math.abs(i - index) <= 1 ? [x + dx, y + dy] : [x, y])));
}

/** Adds an anchor at x without changing the curve's shape. */
export function addAnchor(curve: Curve, x: number): { curve: Curve; index: number } {
  const { start, points } = cut(curve, x);
  return { curve: constrain(splice(curve, start, 4, ...points)), index: start + 3 };
}

export function canRemoveAnchor(curve: Curve, index: number): boolean {
  return isAnchor(index) && index > 0 && index < curve.length - 1;
}

export function removeAnchor(curve: Curve, index: number): Curve {
  return canRemoveAnchor(curve, index) ? splice(curve, index - 1, 3) : curve;
}
