#version 450
#extension GL_GOOGLE_include_directive : require
// Converts a picture to Frame::Layout::yuv420, 2x2 pixels at a time, to the very bytes that encode/yuv.cpp gives.
#include "film/gl/pixels.glsl"

layout(binding = 0, rgba8ui) uniform readonly restrict uimage2D picture;
layout(binding = 2, r8ui) uniform writeonly restrict uimage2D planes;
uniform ivec4 luma, blueness, redness;

// `sum` is of 2^pooled pixels.
uvec4 sample_of(ivec4 row, ivec3 sum, int pooled) {
  return uvec4((row.r * sum.r + row.g * sum.g + row.b * sum.b + ((2 * row.a + 1) << (15 + pooled))) >> (16 + pooled));
}

void main() {
  ivec2 block = own_pixel();
  if (!is_within(block, size)) return;
  ivec3 pool = ivec3(0);
  for (int corner = 0; corner < 4; ++corner) {
    ivec2 pixel = 2 * block + ivec2(corner & 1, corner >> 1);
    ivec3 color = ivec3(imageLoad(picture, pixel).rgb);
    imageStore(planes, pixel, sample_of(luma, color, 0));
    pool += color;
  }
  imageStore(planes, block + ivec2(0, 2 * size.y), sample_of(blueness, pool, 2));
  imageStore(planes, block + ivec2(size.x, 2 * size.y), sample_of(redness, pool, 2));
}
