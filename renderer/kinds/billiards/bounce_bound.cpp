#include "renderer/kinds/billiards/bounce_bound.hpp"

#include <algorithm>

namespace carom::billiards {
namespace {

// Drops the repeats that clipping leaves, and points along a straight side.
Path true_corners(const Path& polygon, double reach) {
  Path distinct, corners;
  for (std::size_t i = 0; i < polygon.size(); ++i) {
    if (glm::distance(polygon[i], polygon[(i + 1) % polygon.size()]) > 1e-9 * reach) distinct.push_back(polygon[i]);
  }
  for (std::size_t i = 0, count = distinct.size(); i < count; ++i) {
    const Point before = distinct[i] - distinct[(i + count - 1) % count],
                after = distinct[(i + 1) % count] - distinct[i];
    if (cross(glm::normalize(before), glm::normalize(after)) > 1e-9) corners.push_back(distinct[i]);
  }
  return corners;
}

}  // namespace

BounceBound::BounceBound(const InitialState& initial) {
  const Table& table = initial.table();
  if (table.sides().empty()) {
    // A circle of the least radius of curvature, b² / a, rolls freely inside an ellipse, so no chord is shorter than
    // that circle's at the gliding angle.
    const Point axes = table.semi_axes();
    const double minor = std::min(axes.x, axes.y), major = std::max(axes.x, axes.y);
    stretch_ = 2 * minor * minor / major * Rules{initial.plan()}.gliding_angle();
    bounces_ = 1;
  } else {
    // A path that is too short to join two sides with no corner in common, or all three of a triangle, is in one wedge.
    // Unfolded it is a straight line, which crosses at most π / angle of the wedge's images, rounded up.
    const Path corners = true_corners(table.inside(), table.reach());
    const std::vector<HalfPlane> sides = sides_of(corners);
    stretch_ = table.mean_chord() / kPi;  // A triangle's is half its inradius.
    for (std::size_t side = 0, count = sides.size(); side < count; ++side) {
      for (std::size_t other = 2; other < count; ++other)
        stretch_ = std::min(stretch_, -sides[side].excess(corners[(side + other) % count]));
      const double angle =
          std::acos(std::clamp(-glm::dot(sides[side].normal, sides[(side + 1) % count].normal), -1.0, 1.0));
      bounces_ = std::max(bounces_, std::ceil(kPi / angle));
    }
  }
  stretch_ = std::max(stretch_ / initial.unit_length() * shared::kClockRate, 1e-9);
}

double BounceBound::within(std::int64_t counts_of_the_clock) const {
  constexpr double kForRounding = 2;
  return kForRounding * (bounces_ * (std::floor(static_cast<double>(counts_of_the_clock) / stretch_) + 1) + 1);
}

}  // namespace carom::billiards
