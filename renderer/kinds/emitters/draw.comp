#version 450
#extension GL_GOOGLE_include_directive : require
// Draws the particles, or their trails. The groups along y share out the pieces of a trail, and the rows of each mark.
#include "kinds/emitters/page.glsl"
#include "film/gl/marks.glsl"

layout(std430, binding = 4) readonly restrict buffer Viewing { Lens lens; };
uniform bool trails;
uniform uint slices;

Paint palette_at(float place) {
  vec4 color = unpackUnorm4x8(style.palette[int(place * 255.0 + 0.5)]);
  return Paint(color.r, color.g, color.b, color.a);
}

#include "kinds/emitters/looks.glsl"

Mark mark_of(Mote mote, Sight sight) {
  if (trails) {
    uint piece = own_group().y / slices;
    Motion from = sight.motion, to = sight.motion;
    for (uint i = 0u; i <= piece; ++i) {
      from = to;
      to = retraced(mote, sight, from, i);
    }
    return trail_mark(sight, from, to, piece);
  }
  if (style.form == kCircle) return circle_mark(sight, softness);
  return style.form == kSpark ? spark_mark(sight) : confetti_mark(mote, sight);
}

void main() {
  Mark mark = Mark(0.0, 0.0, 0.0, Paint(0.0, 0.0, 0.0, 0.0), 0.0, 0.0, 0.0, 0.0);
  if (is_living(own_group().x, lens.clock)) {
    Mote mote = mote_of(particles[index_in(own_group().x)], lens.clock);
    mark = mark_of(mote, sight_of(mote));
  }
  draw(mark, int(own_group().y % slices), int(slices));
}
