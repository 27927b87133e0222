#version 450
#extension GL_GOOGLE_include_directive : require
// The light that each cell gives to the bloom.
#include "film/gl/light.glsl"
#include "film/gl/pixels.glsl"

layout(binding = 2, rgba32f) uniform writeonly restrict image2D cells;
uniform ivec2 frame;
uniform int cell;
uniform float weight;
uniform float knee;

void main() {
  if (!is_within(own_pixel(), size)) return;
  ivec2 first = own_pixel() * cell, end = min(first + cell, frame);
  vec4 sum = vec4(0);
  for (int y = first.y; y < end.y; ++y) {
    for (int x = first.x; x < end.x; ++x) sum += with_afterglow(exposed_at(ivec2(x, y)), ivec2(x, y));
  }
  vec4 mean = sum / float(cell * cell);
  imageStore(cells, own_pixel(), mean * (weight / (1.0 + greatest_of(mean) / knee)));
}
