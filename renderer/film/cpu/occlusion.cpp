#include "renderer/film/cpu/occlusion.hpp"

#include <algorithm>
#include <cmath>

namespace carom {
namespace {

RowMask bits_between(int first, int end) { return end > first ? ~RowMask{0} >> (64 - (end - first)) << first : 0; }

bool is_sphere(const Listed& listed) { return listed.shape->form == Shape::Form::sphere; }

// Measures from the eye to the centre, in the world. All that is seen of a sphere is nearer than that.
float distance_of(const Shape& sphere) { return glm::length(sphere.a) * sphere.radius; }

// A sphere shows as an ellipse with a soft edge. It lies within the outer circle, and hides the inner one.
class Outline {
 public:
  Outline(const Scenery& scenery, const Shape& sphere, const Rect& tile) {
    constexpr float kWidest = 1e5F;  // Past so many pixels, rounding would blur the circles.
    const float squared_depth = sphere.a.z * sphere.a.z - 1, scale = scenery.focal_length / squared_depth;
    const float depth = std::sqrt(squared_depth), edge = 0.6F * glm::length(sphere.a) / depth;
    const float outer = std::sqrt(glm::dot(sphere.a, sphere.a) - 1) * scale + edge;
    if (sphere.c != glm::vec3{} || !(outer > 0 && outer < kWidest)) return;
    center_ = glm::vec2{sphere.a} * (sphere.a.z * scale) + glm::vec2{scenery.size.width, scenery.size.height} / 2.0F -
              glm::vec2{tile.left, tile.top};
    outer_ = outer;
    inner_ = sphere.paint[3] == 1 ? std::max(depth * scale - edge, 0.0F) : 0;
  }

  RowMask outer(int row) const { return row_of(row, outer_); }
  RowMask inner(int row) const { return row_of(row, inner_); }

 private:
  RowMask row_of(int row, float radius) const {
    const float down = static_cast<float>(row) + 0.5F - center_.y;
    const float half = std::sqrt(std::max(radius * radius - down * down, 0.0F));
    const auto pixel = [](float x) { return static_cast<int>(std::min(std::max(x + 0.5F, 0.0F), 64.0F)); };
    return bits_between(pixel(center_.x - half), pixel(center_.x + half));
  }

  // A capsule, or a sphere that all but touches the eye, may be anywhere in its box and hides nothing.
  glm::vec2 center_{};
  float outer_ = 1e3F, inner_ = 0;
};

}  // namespace

// Spheres are taken from near to far. One that overlaps another may poke out of it, so a sphere starts to hide only
// once all that are left lie wholly beyond its centre.
Occlusion::Occlusion(const Scenery& scenery, std::span<Listed> shapes, const Rect& tile)
    : scenery_(scenery), tile_(tile), seen_(shapes) {
  if (std::ranges::none_of(shapes, is_sphere)) return;
  std::vector<float> nearest_so_far(shapes.size());
  float nearest = INFINITY;
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    const Shape& shape = *shapes[i].shape;
    if (is_sphere(shapes[i]) && shape.c == glm::vec3{}) nearest = std::min(nearest, distance_of(shape) - shape.radius);
    nearest_so_far[i] = nearest;
  }

  // Shapes that are kept gather at the list's end, and those from `covering` on have begun to hide.
  std::size_t kept = shapes.size(), covering = kept;
  const auto cover_before = [&](float distance) {
    for (; covering > kept; --covering) {
      const Listed& next = shapes[covering - 1];
      if (!is_sphere(next)) continue;
      if (distance_of(*next.shape) > distance) return;
      cover(next);
    }
  };
  for (std::size_t i = shapes.size(); i-- > 0;) {
    if (is_sphere(shapes[i])) {
      // A capsule's ends are not where its centre is, so nothing is known to lie before it.
      if (shapes[i].shape->c == glm::vec3{}) cover_before(nearest_so_far[i]);
      if (!look_at(shapes[i])) continue;
    }
    shapes[--kept] = shapes[i];
  }
  cover_before(INFINITY);
  seen_ = shapes.subspan(kept);
}

// Notes the sphere's rows, unless none of it can be seen.
bool Occlusion::look_at(Listed& sphere) {
  const Rect box = sphere.shape->box.within(tile_);
  const RowMask columns = bits_between(box.left - tile_.left, box.right - tile_.left);
  const int top = box.top - tile_.top, bottom = box.bottom - tile_.top;
  const RowMask can_hide = sphere.shape->c == glm::vec3{} ? ~RowMask{0} : 0;
  RowMask always_hidden = can_hide;
  for (int y = top; y < bottom; ++y) always_hidden &= hidden_[y];
  if ((columns & ~always_hidden) == 0) return false;

  const Outline outline(scenery_, *sphere.shape, tile_);
  std::array<Row, Canvas::kTile> rows;
  RowMask any_seen = 0;
  for (int y = top; y < bottom; ++y) {
    const RowMask open = columns & ~(hidden_[y] & can_hide);
    rows[y] = open != 0 ? Row{open & outline.outer(y), outline.inner(y)} : Row{};
    any_seen |= rows[y].seen;
  }
  if (any_seen == 0) return false;
  sphere.first_row = rows_.size();
  rows_.insert(rows_.end(), rows.begin() + top, rows.begin() + bottom);
  return true;
}

void Occlusion::cover(const Listed& sphere) {
  const Rect box = sphere.shape->box.within(tile_);
  const Row* row = rows_of(sphere);
  for (int y = box.top; y < box.bottom; ++y) hidden_[y - tile_.top] |= row++->covered;
}

}  // namespace carom
