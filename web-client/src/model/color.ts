// Colours as sRGB triples from 0 to 1, and the OKLab space (Björn Ottosson, 2020) in which gradients blend.
import { clamp } from "./numbers";

export type Triple = [number, number, number];

export function triple(make: (channel: 0 | 1 | 2) => number): Triple {
  return [make(0), make(1), make(2)];
}

/** Reads #rrggbb, and ignores an alpha after it. */
export function fromHex(hex: string): Triple {
  return triple((i) => Number.parseInt(hex.slice(1 + 2 * i, 3 + 2 * i), 16) / 255);
}

export function toHex(rgb: Triple): string {
  const byte = (part: number) => Math.round(clamp(part, 0, 1) * 255);
  return `#${rgb.map((part) => byte(part).toString(16).padStart(2, "0")).join("")}`;
}

const toLinear = (part: number) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4);
const fromLinear = (part: number) => (part <= 0.0031308 ? part * 12.92 : 1.055 * part ** (1 / 2.4) - 0.055);

export function toOklab(rgb: Triple): Triple {
  const [r, g, b] = triple((i) => toLinear(rgb[i]));
  const l = Math.cbrt(0.4122214708 * r + 0.5363325363 * g + 0.0514459929 * b);
  const m = Math.cbrt(0.2119034982 * r + 0.6806995451 * g + 0.1073969566 * b);
  const s = Math.cbrt(0.0883024619 * r + 0.2817188376 * g + 0.6299787005 * b);
  return [
    0.2104542553 * l + 0.793617785 * m - 0.0040720468 * s,
    1.9779984951 * l - 2.428592205 * m + 0.4505937099 * s,
    0.0259040371 * l + 0.7827717662 * m - 0.808675766 * s,
  ];
}

/** The channels fall outside 0 to 1 for a colour that sRGB cannot show. */
export function fromOklab([lightness, a, b]: Triple): Triple {
  const l = (lightness + 0.3963377774 * a + 0.2158037573 * b) ** 3;
  const m = (lightness - 0.1055613458 * a - 0.0638541728 * b) ** 3;
  const s = (lightness - 0.0894841775 * a - 1.291485548 * b) ** 3;
  return [
    fromLinear(4.0767416621 * l - 3.3077115913 * m + 0.2309699292 * s),
    fromLinear(-1.2684380046 * l + 2.6097574011 * m - 0.3413193965 * s),
    fromLinear(-0.0041960863 * l - 0.7034186147 * m + 1.707614701 * s),
  ];
}

/** The colour of that lightness and hue (degrees), with as much of `chroma` as sRGB can show. */
export function fromOklch(lightness: number, chroma: number, hue: number): Triple {
  const angle = (hue * Math.PI) / 180;
  for (let c = chroma; ; c -= 0.005) {
    const rgb = fromOklab([lightness, c * Math.cos(angle), c * Math.sin(angle)]);
    if (c <= 0 || rgb.every((part) => part >= 0 && part <= 1)) return rgb;
  }
}
