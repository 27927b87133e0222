// What changes as a lab runs. It is plain data, so a copy can look ahead and a checkpoint can hold its bytes.
#pragma once

#include <array>
#include <vector>

#include "renderer/kinds/mechanics/model.hpp"

namespace carom::mechanics {

struct Motion {
  Place position{}, velocity{}, acceleration{};
};

struct Particle {
  Motion motion;
  double born = 0;  // The time from which the particle's own t counts.
  Color color;
  bool grounded = false;
  bool stopped = false;  // A stopped particle stays where it was, and exerts no forces.
};

// How one particle's event stands.
struct Watch {
  Formula::Verdict verdict;
  bool spent = false;
};

// Both lists are in the model's order.
struct State {
  std::vector<Particle> particles;
  std::vector<Watch> watches;
};

// A stretch of simulated time. `end` is given, since start + length may round to just before a moment that matters.
struct Interval {
  double start, length, end;

  Interval first(double part) const { return part >= length ? *this : Interval{start, part, start + part}; }
  Interval after(double part) const { return {first(part).end, length - part, end}; }
};

inline bool is_finite(Place a) { return std::isfinite(a.x) && std::isfinite(a.y) && std::isfinite(a.z); }

inline bool is_finite(const Motion& motion) {
  return is_finite(motion.position) && is_finite(motion.velocity) && is_finite(motion.acceleration);
}

inline std::array<double, kVariables> variables_of(double own_time, Place r, Place v, double mass) {
  return {own_time, r.x, r.y, r.z, v.x, v.y, v.z, glm::length(v), mass};
}

}  // namespace carom::mechanics
