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

// Places the bodies from `first` on, around those before. Returns how many fit: a group of that count is sure to.
template <int D>
std::size_t place_group(std::span<Body<D>> bodies, std::size_t first, const Placement<D>& placement,
                        const Surfaces<D>& surfaces, const std::stop_token& stop);

}  // namespace carom::bodies
