#version 450
#extension GL_GOOGLE_include_directive : require
// Takes the exposure as the afterglow's next tick.
#include "film/gl/light.glsl"
#include "film/gl/pixels.glsl"

uniform float ceiling;

void main() {
  if (!is_within(own_pixel(), size)) return;
  vec4 light = exposed_at(own_pixel());
  imageStore(afterglow, own_pixel(), with_afterglow(light * (ceiling / max(greatest_of(light), ceiling)), own_pixel()));
}
