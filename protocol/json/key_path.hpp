// Paths to a scene's keys, as `--set` and timelines write them: `simulation.particles`, `gradient.stops.0.color`.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace carom {

using KeyPath = std::vector<std::string>;

// Also reads `stops[0].color` and JSON pointers. Throws an Error with one fault, which has no pointer.
KeyPath split_path(std::string_view path);

std::string dotted(const KeyPath& path);

// Gives the place in a list that a step names, if it is a number.
std::optional<std::size_t> as_index(std::string_view step);

}  // namespace carom
