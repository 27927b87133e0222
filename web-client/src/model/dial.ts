// A vector as a place on a round dial.
import { round } from "./numbers";
import type { Point } from "./view";

/**
 * The vector for a place on the dial, within `reach`. It snaps to the values that people aim for: none at all, a
 * length of `usual`, and the four straight directions.
 */
export function dialVector([x, y]: Point, reach: number, usual: number): Point {
  const [length, angle, quarter] = [Math.min(Math.hypot(x, y), reach), Math.atan2(y, x), Math.PI / 2];
  const snapped = length < reach / 10 ? 0 : Math.abs(length - usual) < reach / 12 ? usual : length;
  const straight = Math.round(angle / quarter) * quarter;
  const turn = Math.abs(angle - straight) < 0.09 ? straight : angle;
  return [round(snapped * Math.cos(turn), 2), round(snapped * Math.sin(turn), 2)];
}
