// The light on the room's faces and on the balls.
#include <algorithm>
#include <cmath>

#include "renderer/engine/parallel.hpp"
#include "renderer/film/cpu/ordering.hpp"
#include "renderer/kinds/bodies/room.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "renderer/kinds/bodies/shadows.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "renderer/film/cpu/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace carom::bodies::HWY_NAMESPACE {
namespace {
using namespace carom::HWY_NAMESPACE::lanes;

// Rows of a face, from `top` to `bottom` and including both. Lengths here are in texels.
struct Strip {
  float* light;  // This points at the top row.
  int columns, stride, top, bottom;

  float* at(int x, int y) const { return light + static_cast<std::ptrdiff_t>(y - top) * stride + x; }
};

// Takes `blocked(squared distance)` of the light within `reach` of `center`.
template <class Blocked>
HWY_INLINE void darken(const Strip strip, glm::vec2 center, float reach, Blocked blocked) {
  center += 0.5F;  // The face has a border.
  const glm::vec2 first{0, strip.top}, last{strip.columns - 1, strip.bottom};
  const glm::ivec2 low = glm::clamp(center - reach + 1.0F, first, last), high = glm::clamp(center + reach, first, last);
  for (int x = low.x; x <= high.x; x += static_cast<int>(kLanes)) {
    const real across = counting_from(x) - center.x;
    for (int y = low.y; y <= high.y; ++y) {
      const float down = static_cast<float>(y) - center.y;
      const real squared = across * across + down * down;
      const real passed = 1.0F - select(squared < 0.999F * reach * reach, blocked(squared));
      store_unaligned(max(load_unaligned(strip.at(x, y)) * passed, 1e-3F), strip.at(x, y));
    }
  }
}

// The higher the sphere, the wider and fainter its shadow.
float blur_of(float height, float radius) { return 1 + 0.15F * radius + 0.03F * std::max(height - radius, 0.0F); }

HWY_FLATTEN void cast_shadow(const Strip& floor, glm::vec3 center, float radius, float alpha) {
  const float blur = blur_of(center.z, radius), reach = radius + blur;
  const float strength = std::min(1.0F, 2 * radius * radius / (reach * reach)) * alpha;
  const float sharpness = 0.5F / std::min(blur, reach / 2);
  darken(floor, glm::vec2{center}, reach, [&](real squared) HWY_ATTR {
    const real inside = min((reach - sqrt(squared)) * sharpness, 1.0F);
    return strength * inside * inside * (3.0F - inside - inside);
  });
}

// The light that reaches a sphere is read at four places.
using Samples = std::array<float, 4>;

// Reads the places that lie between two of the strip's rows. The others are for other strips.
void sample(const Strip& strip, int rows, glm::vec2 center, float radius, Samples& samples) {
  static constexpr float kAcross[] = {0.5F, -0.5F, 0, 0}, kDown[] = {0, 0, 0.5F, -0.5F};
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const glm::vec2 place = glm::clamp(center + glm::vec2{kAcross[i], kDown[i]} * radius + 0.5F, glm::vec2{0},
                                       glm::vec2{strip.columns - 2, rows - 2});
    const glm::ivec2 texel = place;
    if (texel.y < strip.top || texel.y >= strip.bottom) continue;
    const glm::vec2 share = place - glm::vec2{texel};
    const float *above = strip.at(texel.x, texel.y), *below = above + strip.stride;
    samples[i] = glm::mix(glm::mix(above[0], above[1], share.x), glm::mix(below[0], below[1], share.x), share.y);
  }
}

// From the top down, each sphere takes the light that has got this far, and then blocks its part of it.
void cast_shadows_on(const Strip& strip, int rows, float texels_per_unit, std::span<const Sphere> spheres,
                     std::span<Samples> samples) {
  Ordering order;
  for (std::uint32_t i = 0; i < spheres.size(); ++i) {
    const glm::vec3 center = spheres[i].center * texels_per_unit;
    const float radius = spheres[i].radius * texels_per_unit, reach = radius + blur_of(center.z, radius) + 1;
    const bool is_near =
        center.y + reach >= static_cast<float>(strip.top) && center.y - reach <= static_cast<float>(strip.bottom);
    if (is_near || spheres[i].sweep != glm::vec3{}) order.add(-spheres[i].center.z, i);
  }
  order.sort();
  for (std::size_t place = 0; place < order.size(); ++place) {
    const Sphere& sphere = spheres[order[place]];
    const glm::vec3 center = sphere.center * texels_per_unit;
    const float radius = sphere.radius * texels_per_unit;
    if (sphere.sweep != glm::vec3{}) {
      const int steps = 1 + static_cast<int>(std::min(glm::length(sphere.sweep) / sphere.radius, 64.0F));
      const glm::vec3 step = sphere.sweep * (texels_per_unit / static_cast<float>(steps));
      for (int i = 0; i < steps; ++i) cast_shadow(strip, center + step * (static_cast<float>(i) + 0.5F), radius, 0.7F);
      continue;
    }
    sample(strip, rows, glm::vec2{center}, radius, samples[order[place]]);
    cast_shadow(strip, center, radius, sphere.color.alpha);
  }
}

// Threads take strips of the floor. Each works on a copy, with the next strip's first row too, so none waits for
// another.
void cast_shadows(Room::Face& floor, float texels_per_unit, std::span<Sphere> spheres) {
  constexpr int kRows = 32;
  std::vector<Samples> samples(spheres.size(), {1, 1, 1, 1});
  parallel_for((floor.rows + kRows - 1) / kRows, [&](std::size_t index) {
    const int top = static_cast<int>(index) * kRows;
    std::vector<float> light(static_cast<std::size_t>(kRows + 1) * floor.stride, 1);
    cast_shadows_on({light.data(), floor.columns, floor.stride, top, std::min(top + kRows, floor.rows - 1)}, floor.rows,
                    texels_per_unit, spheres, samples);
    std::copy_n(light.begin(), std::min(kRows, floor.rows - top) * floor.stride, &floor.light[top * floor.stride]);
  });
  for (std::size_t i = 0; i < spheres.size(); ++i) {
    const float light = (samples[i][0] + samples[i][1] + samples[i][2] + samples[i][3]) / 4;
    spheres[i].sunlight = 0.45F + 0.55F * light;
    spheres[i].skylight = 0.8F + 0.2F * light;
  }
}

// A sphere of radius r, h above a plane and d from a point on it, hides h·r² / d³ of that point's sky. It is faded out
// within three radii, so that the work is bounded.
HWY_FLATTEN void shade_contacts(const Strip& face, int axis, float plane, float texels_per_unit,
                                std::span<const Sphere> spheres) {
  for (const Sphere& sphere : spheres) {
    const glm::vec3 center = sphere.center * texels_per_unit;
    const float radius = sphere.radius * texels_per_unit, reach = 3 * radius,
                height = std::abs(center[axis] - plane * texels_per_unit);
    if (height >= reach || sphere.sweep != glm::vec3{}) continue;
    darken(face, {center[(axis + 1) % 3], center[(axis + 2) % 3]}, std::sqrt(reach * reach - height * height),
           [&](real across) HWY_ATTR {
             const real squared = max(across + height * height, radius * radius);
             return 0.85F * height * radius * radius / (squared * sqrt(squared)) *
                    (1.0F - squared * (1 / (reach * reach)));
           });
  }
}

// Corners get less of the sky, and no shadow is black.
void add_skylight(Room::Face& face) {
  const auto open = [](int texel, int count) {
    return 1 - 0.3F * std::exp(static_cast<float>(-std::min(texel, count - 1 - texel)) / 24);
  };
  std::vector<float> across(face.stride);
  for (int x = 0; x < face.columns; ++x) across[x] = open(x, face.columns);
  for (int y = 0; y < face.rows; ++y) {
    const real down = open(y, face.rows);
    for (int x = 0; x < face.columns; x += static_cast<int>(kLanes)) {
      float* light = &face.light[y * face.stride + x];
      store_unaligned((0.3F + 0.7F * load_unaligned(light)) * load_unaligned(&across[x]) * down, light);
    }
  }
}

}  // namespace

void light_face(Room::Face& face, int index, Place size, float texels_per_unit, std::span<Sphere> spheres) {
  const int axis = index / 2;
  face.columns = static_cast<int>(size[(axis + 1) % 3] * texels_per_unit) + 3;
  face.rows = static_cast<int>(size[(axis + 2) % 3] * texels_per_unit) + 3;
  face.stride = face.columns + 8;
  face.light.assign(static_cast<std::size_t>(face.stride) * face.rows, 1);
  if (index == Room::kFloor && !spheres.empty()) cast_shadows(face, texels_per_unit, spheres);
  add_skylight(face);
  shade_contacts({face.light.data(), face.columns, face.stride, 0, face.rows - 1}, axis,
                 index % 2 == 0 ? 0 : static_cast<float>(size[axis]), texels_per_unit, spheres);
}

}  // namespace carom::bodies::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace carom::bodies {

HWY_EXPORT(light_face);

void Room::light(Place size, Place eye, std::span<Sphere> spheres, bool shadows) {
  constexpr double kTexels = 320;  // The longest side has so many.
  size_ = size;
  texels_per_unit_ = static_cast<float>(kTexels / std::max({size.x, size.y, size.z}));
  // Only the floor writes to the spheres, and only to members that the other faces do not read.
  parallel_for(faces_.size(), [&](std::size_t index) {
    if (index != kFloor && !(clearance(static_cast<int>(index), eye) > 0)) return;
    HWY_DYNAMIC_DISPATCH(light_face)(faces_[index], static_cast<int>(index), size, texels_per_unit_,
                                     shadows ? spheres : std::span<Sphere>{});
  });
}

}  // namespace carom::bodies
#endif
