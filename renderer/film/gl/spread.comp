#version 450
#extension GL_GOOGLE_include_directive : require
// Convolves the points with the kernel's disc, or adds some rows of it to those before.
#include "film/gl/pixels.glsl"

layout(binding = 0, rgba32f) uniform readonly restrict image2D points;
layout(binding = 2, rgba32f) uniform restrict image2D discs;
uniform int margin;
uniform int reach, first_row, last_row;
uniform float radius;

void main() {
  if (!is_within(own_pixel(), size)) return;
  vec4 sum = first_row > -reach ? imageLoad(discs, own_pixel()) : vec4(0);
  for (int dy = first_row; dy <= last_row; ++dy) {
    for (int dx = -reach; dx <= reach; ++dx) {
      float weight = min(radius + 0.5 - length(vec2(dx, dy)), 1.0);
      if (weight > 0.0) sum += weight * imageLoad(points, own_pixel() + margin + ivec2(dx, dy));
    }
  }
  imageStore(discs, own_pixel(), sum);
}
