// The shapes of marks, in pixels, compiled as GLSL and as C++. `real` is a number, or a vector of them.
// However small a mark is, its light adds up to its area times its strength, so fine ones neither flicker nor vanish.

struct Paint {
  real red, green, blue;  // sRGB, from 0 to 1.
  real strength;
};

// A dot has strength × s² at a distance d, where s = (reach² - d²) / dot_edge(), held between 0 and 1.
// A bar has strength × (1 + slope × u) at u along it, and fades out over the last pixel of its reach and its span.
struct Mark {
  real x, y;
  real reach;  // The reach is from a dot's centre, or across from a bar's.
  Paint paint;
  real along_x, along_y, span, slope;
};

real dot_edge(real reach, real softness) {
  real crisp = min(reach, real(2.6f));
  return reach * (crisp + (reach - crisp) * softness);
}

// The integral of s² is π × (reach² - ⅔ edge).
Mark dot_mark(real x, real y, real radius, real softness, Paint paint) {
  real crisp = radius + 0.87f;
  real reach = max(crisp + max(radius * 1.73f - crisp, real(0)) * softness, real(1.5f));
  paint.strength = paint.strength * radius * radius / (reach * reach - dot_edge(reach, softness) * (2.0f / 3.0f));
  return Mark(x, y, reach, paint, real(0), real(0), real(0), real(0));
}

// A bar runs from (x, y), at full strength, by (dx, dy), to `end_share` of that. Bars laid end to end show no joints.
Mark bar_mark(real x, real y, real dx, real dy, real width, real end_share, Paint paint) {
  real nudged = dx + 1e-6f;  // The nudge gives a bar of no length a direction.
  real extent = max(sqrt(nudged * nudged + dy * dy), real(1e-9f));
  real drawn_extent = max(extent, real(1)), drawn_width = max(width, real(1));
  real mean = (1.0f + end_share) * 0.5f;
  paint.strength = paint.strength * mean * (extent * width) / (drawn_extent * drawn_width);
  return Mark(x + dx * 0.5f, y + dy * 0.5f, drawn_width * 0.5f + 0.5f, paint, nudged / extent, dy / extent,
              drawn_extent * 0.5f + 0.5f, (end_share - 1.0f) / (mean * drawn_extent));
}
