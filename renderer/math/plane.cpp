#include "renderer/math/plane.hpp"

#include <algorithm>

namespace carom {
namespace {

Point after(const Path& polygon, std::size_t i) { return polygon[i + 1 == polygon.size() ? 0 : i + 1]; }

}  // namespace

Path path_of(spec::List<spec::Vector> list) {
  Path path;
  for (const spec::Vector point : list) path.push_back(point_of(point));
  return path;
}

Bounds bounds_of(const Path& polygon) {
  Bounds bounds{polygon.front(), polygon.front()};
  for (Point point : polygon) bounds = {glm::min(bounds.low, point), glm::max(bounds.high, point)};
  return bounds;
}

double signed_area(const Path& polygon) {
  double twice = 0;
  for (std::size_t i = 1; i + 1 < polygon.size(); ++i)
    twice += cross(polygon[i] - polygon[0], polygon[i + 1] - polygon[0]);
  return twice / 2;
}

double perimeter(const Path& polygon) {
  double length = 0;
  for (std::size_t i = 0; i < polygon.size(); ++i) length += glm::distance(polygon[i], after(polygon, i));
  return length;
}

std::vector<HalfPlane> sides_of(const Path& counter_clockwise) {
  std::vector<HalfPlane> sides;
  for (std::size_t i = 0; i < counter_clockwise.size(); ++i) {
    const Point normal = -left_of(glm::normalize(after(counter_clockwise, i) - counter_clockwise[i]));
    sides.push_back({normal, glm::dot(normal, counter_clockwise[i])});
  }
  return sides;
}

Path clipped(Path polygon, const std::vector<HalfPlane>& sides) {
  Path kept;
  for (const HalfPlane& side : sides) {
    if (polygon.empty()) break;
    if (std::ranges::all_of(polygon, [&](Point point) { return side.excess(point) <= 0; })) continue;
    kept.clear();
    for (std::size_t i = 0; i < polygon.size(); ++i) {
      const Point from = polygon[i], to = after(polygon, i);
      const double at_from = side.excess(from), at_to = side.excess(to);
      if (at_from <= 0) kept.push_back(from);
      if ((at_from <= 0) != (at_to <= 0)) kept.push_back(from + (to - from) * (at_from / (at_from - at_to)));
    }
    polygon.swap(kept);
  }
  return polygon;
}

}  // namespace carom
