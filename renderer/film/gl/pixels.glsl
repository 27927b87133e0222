// Shaders that run once for each pixel of an image include this.
#include "engine/gl/groups.glsl"

layout(local_size_x = 16, local_size_y = 16) in;

uniform ivec2 size;

ivec2 own_pixel() { return ivec2(own_group() * 16u + gl_LocalInvocationID.xy); }
bool is_within(ivec2 pixel, ivec2 bounds) { return all(lessThan(uvec2(pixel), uvec2(bounds))); }
