#version 450
#extension GL_GOOGLE_include_directive : require
// Draws the particles, or their trails. The groups along y share out the pieces of a trail, and the rows of each mark.
#include "kinds/emitters/page.glsl"
#include "film/gl/marks.glsl"

layout(std430, binding = 4) readonly restrict buffer Params { DrawParams params; };
uniform bool trails;
uniform uint slices;

Paint palette_at(float place) {
  vec4 color = unpackUnorm4x8(style.palette[int(place * 255.0 + 0.5)]);
  return Paint(color.r, color.g, color.b, color.a);
}

#include "kinds/emitters/appearance.glsl"

Mark mark_of(ParticleState state, Appearance look) {
  if (trails) {
    uint piece = own_group().y / slices;
    Motion from = look.motion, to = look.motion;
    for (uint i = 0u; i <= piece; ++i) {
      from = to;
      to = retraced(state, look, from, i);
    }
    return trail_mark(look, from, to, piece);
  }
  if (style.form == kCircle) return circle_mark(look, softness);
  return style.form == kSpark ? spark_mark(look) : confetti_mark(state, look);
}

void main() {
  Mark mark = Mark(0.0, 0.0, 0.0, Paint(0.0, 0.0, 0.0, 0.0), 0.0, 0.0, 0.0, 0.0);
  if (is_living(own_group().x, params.clock)) {
    ParticleState state = state_of(particles[index_in(own_group().x)], params.clock);
    mark = mark_of(state, appearance_of(state));
  }
  draw(mark, int(own_group().y % slices), int(slices));
}
