#include "renderer/kinds/mechanics/label_placer.hpp"

#include <algorithm>
#include <limits>

namespace carom::mechanics {
namespace {

bool overlap(const Bounds& a, const Bounds& b) {
  return a.low.x < b.high.x && b.low.x < a.high.x && a.low.y < b.high.y && b.low.y < a.high.y;
}

// A segment misses a box if and only if one of the box's axes, or the segment's normal, separates them.
bool crosses(const Bounds& box, Point from, Point to) {
  const Point normal = left_of(to - from);
  return overlap(box, {glm::min(from, to), glm::max(from, to)}) &&
         std::abs(glm::dot(normal, box.center() - from)) < glm::dot(glm::abs(normal), box.extent() / 2.0);
}

}  // namespace

bool LabelPlacer::is_clear(Bounds bounds) const {
  return bounds.low.x >= 0 && bounds.low.y >= 0 && bounds.high.x <= frame_.x && bounds.high.y <= frame_.y &&
         std::ranges::none_of(reserved_, [&](const Bounds& other) { return overlap(bounds, other); });
}

std::optional<LabelPlacer::Placed> LabelPlacer::place(Point size, Point anchor, Point direction, double clearance) {
  // A half turn from `direction` costs 1. So a label goes right round its anchor before it moves away, and moves away
  // before it covers a line.
  constexpr int kRings = 4, kStepsPerHalfTurn = 8;
  constexpr double kRingCost = 1.1, kCrossingCost = 3;
  std::optional<Placed> best;
  double least = std::numeric_limits<double>::infinity();
  for (int ring = 0; ring < kRings; ++ring) {
    for (int i = 0; i < 2 * kStepsPerHalfTurn; ++i) {
      const int steps = (i + 1) / 2;
      double cost = ring * kRingCost + 1.0 * steps / kStepsPerHalfTurn;
      if (cost >= least) break;
      const Point way = rotated(direction, heading((i % 2 == 0 ? -kPi : kPi) * steps / kStepsPerHalfTurn));
      const Point center = anchor + way * (clearance + ring * size.y) + glm::clamp(1.6 * way, -1.0, 1.0) * size / 2.0;
      const Bounds bounds{center - size / 2.0, center + size / 2.0};
      if (!is_clear(bounds)) continue;
      for (const auto& [from, to] : lines_) cost += crosses(bounds, from, to) ? kCrossingCost : 0;
      if (cost >= least) continue;
      least = cost;
      best = {bounds, ring > 0};
    }
  }
  if (best) reserve(best->bounds);
  return best;
}

}  // namespace carom::mechanics
