#version 450
#extension GL_GOOGLE_include_directive : require
// One direction of a separable blur. All is dark beyond the edges.
#include "film/gl/pixels.glsl"

layout(binding = 0, rgba32f) uniform readonly restrict image2D source;
layout(binding = 2, rgba32f) uniform restrict image2D target;
layout(std430, binding = 5) readonly restrict buffer Kernel { float weights[]; };
uniform int reach;
uniform ivec2 direction;
uniform bool add;

void main() {
  if (!is_within(own_pixel(), size)) return;
  vec4 sum = add ? imageLoad(target, own_pixel()) : vec4(0);
  for (int offset = -reach; offset <= reach; ++offset) {
    ivec2 pixel = own_pixel() + offset * direction;
    if (is_within(pixel, size)) sum += weights[abs(offset)] * imageLoad(source, pixel);
  }
  imageStore(target, own_pixel(), sum);
}
