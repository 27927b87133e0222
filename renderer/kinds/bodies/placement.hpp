// Finds places for a group's bodies where they overlap nothing.
#pragma once

#include <span>
#include <stop_token>

#include "renderer/kinds/bodies/surfaces.hpp"
#include "renderer/math/random.hpp"

namespace carom::bodies {

template <int D>
struct Placement {
  Vector<D> low, high;  // The region lies between these corners.
  double largest_radius;
  bool in_rows;
  std::uint64_t seed;
};

struct Fit {
  std::size_t count = 0;  // A group of this count is sure to fit.
  // If the group is too large, an empty region may yet hold it. Then one of these takes the last of the room that it
  // needs: an index among the earlier bodies, or among the obstacles.
  Index body = kNobody, obstacle = kNobody;
};

// Places the bodies from `first` on, around those before and the obstacles.
template <int D>
Fit place_group(std::span<Body<D>> bodies, std::size_t first, const Placement<D>& placement,
                const Surfaces<D>& surfaces, const std::stop_token& stop);

}  // namespace carom::bodies
