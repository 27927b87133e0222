// How far bodies lie inside each other, found by a sweep that shares nothing with the solver.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "renderer/engine/readings.hpp"

namespace carom::testing {

inline double distance_between(const std::array<double, 3>& a, const std::array<double, 3>& b) {
  return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
}

inline double speed_of(const ParticleReading& body) { return distance_between(body.velocity, {}); }

// Over the pairs that overlap, as shares of the smaller radius.
struct Overlap {
  double mean = 0, deepest = 0;
};

inline Overlap overlap_of(std::vector<ParticleReading> bodies) {
  std::ranges::sort(bodies, {}, [](const ParticleReading& body) { return body.position[0] - body.radius; });
  Overlap overlap;
  double pairs = 0;
  for (auto body = bodies.begin(); body != bodies.end(); ++body) {
    const double right = body->position[0] + body->radius;
    for (auto other = body + 1; other != bodies.end() && other->position[0] - other->radius < right; ++other) {
      if (std::abs(body->position[1] - other->position[1]) > body->radius + other->radius) continue;
      const double depth = body->radius + other->radius - distance_between(body->position, other->position);
      if (depth <= 0) continue;
      const double share = depth / std::min(body->radius, other->radius);
      overlap.mean += (share - overlap.mean) / ++pairs;
      overlap.deepest = std::max(overlap.deepest, share);
    }
  }
  return overlap;
}

}  // namespace carom::testing
