#pragma once

#include <vector>

#include "renderer/kinds/bodies/body.hpp"

namespace carom::bodies {

// Puts bodies that are near in space near in memory, as the leaves of a k-d tree whose first cuts are those of Blocks.
// Returns each body's new index, by its old one.
template <int D>
std::vector<Index> sort_by_place(std::vector<Body<D>>& bodies);

}  // namespace carom::bodies
