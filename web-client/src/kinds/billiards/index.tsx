import { GradientEditor, GradientSwatch } from "../../editors/gradient";
import { rowField } from "../../inspector/field";
import type { Kind } from "../../inspector/kind";
import type { Point } from "../../model/view";
import { Segments } from "../../ui/inputs";
import { TableEditor } from "./table";

const { sin, cos, abs, sign, PI } = Math;

/** The outline through `steps` points of a curve over one turn, within a radius of 1 and with y up. */
function trace(point: (angle: number, step: number) => Point, steps = 96): string {
  const points = Array.from({ length: steps + 1 }, (_, i) => point((2 * PI * i) / steps, i));
  return `M${points.map(([x, y]) => `${(12 + 10 * x).toFixed(1)} ${(12 - 10 * y).toFixed(1)}`).join("L")}`;
}
const polar = (radius: (angle: number, step: number) => number, steps?: number) =>
  trace((a, i) => [radius(a, i) * sin(a), radius(a, i) * cos(a)], steps);
const circle = polar(() => 0.9);

/** Makes an editor that shows a choice as tiles, each with its outline on a grid of 24. */
const tileChoice = (glyphs: Record<string, string>) =>
  rowField<string>(
    ({ value, set }, { enum: options = [] }) => <Segments {...{ value, options, glyphs }} onChange={set} />,
    { wide: true },
  );

export const billiards: Kind = {
  countPath: "simulation.particles",
  summaries: { gradient: GradientSwatch },
  editors: {
    gradient: GradientEditor,
    "boundary.vertices": TableEditor,
    "boundary.shape": tileChoice({
      circle,
      ellipse: trace((a) => [cos(a), 0.68 * sin(a)]),
      triangle: "M12 4l9.5 16h-19z",
      hexagon: trace((a) => [cos(a), sin(a)], 6),
      polygon: "M4 9l9-6 8 6-3 11-11-1z",
    }),
    "position.layout": tileChoice({
      box: "M4 4h16v16H4z",
      circle,
      ring: circle + polar(() => 0.5),
      heart: trace((a) => [
        0.95 * sin(a) ** 3,
        (13 * cos(a) - 5 * cos(2 * a) - 2 * cos(3 * a) - cos(4 * a)) / 17 + 0.15,
      ]),
      infinity: trace((a) => [(1.1 * cos(a)) / (1 + sin(a) ** 2), (1.3 * sin(a) * cos(a)) / (1 + sin(a) ** 2)]),
      spiral: trace((a) => [(a / 2 / PI) * cos(2.6 * a), (a / 2 / PI) * sin(2.6 * a)]),
      star: polar((_, i) => (i % 2 ? 0.45 : 1.05), 10),
      lissajous: trace((a) => [0.9 * cos(3 * a), 0.9 * sin(2 * a)]),
      rose: polar((a) => cos(5 * a), 160),
      superellipse: trace((a) => [0.85 * sign(cos(a)) * abs(cos(a)) ** 0.5, 0.85 * sign(sin(a)) * abs(sin(a)) ** 0.5]),
      hypocycloid: trace((a) => [cos(a) ** 3, sin(a) ** 3]),
      epicycloid: trace((a) => [(6 * sin(a) - sin(6 * a)) / 7, (6 * cos(a) - cos(6 * a)) / 7]),
      formula: "M12 4c-3-1-4 1-4.5 4l-1.5 9c-.5 3-1.5 4-3.5 3M4.5 10h7M14 11l7 8M21 11l-7 8",
    }),
    "velocity.mode": tileChoice({
      uniform: "M4 7h16l-3-3m3 3-3 3M4 17h16l-3-3m3 3-3 3",
      out: "M12 9V3l-2 2m2-2 2 2M12 15v6l-2-2m2 2 2-2M9 12H3l2-2m-2 2 2 2M15 12h6l-2-2m2 2-2 2",
      in: "M12 3v6l-2-2m2 2 2-2M12 21v-6l-2 2m2-2 2 2M3 12h6l-2-2m2 2-2 2M21 12h-6l2-2m-2 2 2 2",
      cw: "M19 5v5h-5M18.5 10A7 7 0 1 0 18 15.5",
      ccw: "M5 5v5h5M5.5 10A7 7 0 1 1 6 15.5",
      random: "M10 10 4 4v3m0-3h3M14 9l7-2-2.5-1.5M21 7l-1.5 2.5M12 14l2 7 1.5-2.5M14 21l-2.5-1.5",
    }),
  },
};
