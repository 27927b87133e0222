// Adds a mark's light to its pixels. film/ink.hpp and film/marks.glsl explain the numbers.
//
// A group's particles were born together, and crowd the same pixels for as long as they are near their source. So the
// light in a window around one of them is added up in shared memory first. Which one changes no sum.
#include "film/marks.glsl"
#include "film/gl/sums.glsl"

uniform bool dots;
uniform bool covers;
uniform float softness;
uniform float gain;

const int kWindow = 32;
const uint kWindowWords = uint(kWindow * kWindow * 4);

shared uint window[kWindowWords];
shared uint window_center;  // The pixel is packed as x + 65536 y.

void add_to_part(ivec2 pixel, uint part, uint amount, bool is_near, uint first_word) {
  if (!is_near) {
    add_to_sum(pixel, part, amount);
  } else if (amount != 0u && atomicAdd(window[first_word + part], amount) > ~amount) {
    carry(pixel, part);
  }
}

void add_to_pixel(ivec2 pixel, uvec4 light, ivec2 window_corner) {
  uvec2 inside = uvec2(pixel - window_corner);
  bool is_near = all(lessThan(inside, uvec2(kWindow)));
  uint first = 4u * (inside.y * uint(kWindow) + inside.x);
  // The loop is unrolled because llvmpipe would count its iterations.
  add_to_part(pixel, 0u, light.r, is_near, first);
  add_to_part(pixel, 1u, light.g, is_near, first);
  add_to_part(pixel, 2u, light.b, is_near, first);
  add_to_part(pixel, 3u, light.a, is_near, first);
}

float share_at(Mark mark, vec2 offset) {
  if (dots) {
    float share = clamp((mark.reach * mark.reach - dot(offset, offset)) / dot_edge(mark.reach, softness), 0.0, 1.0);
    return share * share;
  }
  float u = dot(offset, vec2(mark.along_x, mark.along_y)), v = dot(offset, vec2(-mark.along_y, mark.along_x));
  return clamp(mark.span - abs(u), 0.0, 1.0) * clamp(mark.reach - abs(v), 0.0, 1.0) * max(1.0 + mark.slope * u, 0.0);
}

vec2 extent_of(Mark mark) {
  vec2 along = abs(vec2(mark.along_x, mark.along_y));
  return dots ? vec2(mark.reach) : along * mark.span + along.yx * mark.reach;
}

void draw_rows(Mark mark, int slice, int slices, ivec2 window_corner) {
  const float kSteps = 262144.0, kMostOpacity = 0.99;
  vec2 center = vec2(mark.x, mark.y), along = abs(vec2(mark.along_x, mark.along_y)), extent = extent_of(mark);
  vec3 color = floor(vec3(mark.paint.red, mark.paint.green, mark.paint.blue) * 255.0 + 0.5) / 255.0;
  vec4 light = vec4(color * color * gain, covers ? 1.0 : 0.0) * kSteps;
  vec2 low = max(center - extent + 0.5, 0.0), high = min(center + extent + 0.5, vec2(canvas.x, band_end));
  bool slanted = !dots && mark.reach < along.y * extent.x;
  for (int y = int(low.y) + slice; y < int(high.y); y += slices) {
    if (y < band_top) continue;
    float down = float(y) + 0.5 - center.y, left = low.x, right = high.x;
    if (slanted) {
      float middle = center.x + 0.5 + down * mark.along_x / mark.along_y;
      left = clamp(middle - mark.reach / along.y, left, right);
      right = clamp(middle + mark.reach / along.y, left, right);
    }
    for (int x = int(left); x < int(right); ++x) {
      float amount = share_at(mark, vec2(float(x) + 0.5 - center.x, down)) * mark.paint.strength;
      if (covers) amount = min(amount, kMostOpacity) / (1.0 - min(amount, kMostOpacity));
      add_to_pixel(ivec2(x, y), uvec4(min(light * amount + 0.5, 4e9)), window_corner);
    }
  }
}

// The whole group must call it, once. It draws one in every `slices` of the mark's rows: large marks are shared among
// invocations, which keeps a device busy and each invocation short.
void draw(Mark mark, int slice, int slices) {
  vec2 center = vec2(mark.x, mark.y), extent = extent_of(mark);
  bool seen = mark.paint.strength > 0.0 && all(lessThan(center - extent, vec2(canvas.x, band_end))) &&
              all(greaterThan(center + extent, vec2(0, band_top)));
  for (uint word = gl_LocalInvocationIndex; word < kWindowWords; word += kGroup) window[word] = 0u;
  if (seen) {
    uvec2 pixel = uvec2(clamp(center, vec2(0), vec2(canvas)));
    atomicExchange(window_center, pixel.x | pixel.y << 16);
  }
  sync_group();

  // If no mark is seen this is anywhere, and the window stays empty.
  ivec2 corner = ivec2(window_center & 0xffffu, window_center >> 16) - kWindow / 2;
  if (seen) draw_rows(mark, slice, slices, corner);
  sync_group();

  for (uint word = gl_LocalInvocationIndex; word < kWindowWords; word += kGroup) {
    int pixel = int(word / 4u);
    add_to_sum(corner + ivec2(pixel % kWindow, pixel / kWindow), word % 4u, window[word]);
  }
}
