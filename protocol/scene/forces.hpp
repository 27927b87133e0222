#pragma once

#include <cstddef>

#include "protocol/schema/parameter.hpp"

namespace carom {

inline constexpr std::size_t kMaxForces = 32;

// The `forces` list of a world of 2 or 3 dimensions. renderer/math/forces.hpp evaluates it.
Parameter forces_section(std::size_t dimensions);

}  // namespace carom
