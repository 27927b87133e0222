// The last exposure and its afterglow.
layout(binding = 0, rgba32f) uniform readonly image2D exposure;
layout(binding = 1, rgba32f) uniform image2D afterglow;

uniform int margin;
uniform bool has_afterglow;
uniform float fade;
uniform float fade_floor;

float greatest_of(vec4 light) { return max(max(light.r, light.g), max(light.b, light.a)); }

vec4 exposed_at(ivec2 pixel) { return imageLoad(exposure, pixel + margin); }

vec4 with_afterglow(vec4 light, ivec2 pixel) {
  return has_afterglow ? max(light, (imageLoad(afterglow, pixel) + fade_floor) * fade - fade_floor) : light;
}
