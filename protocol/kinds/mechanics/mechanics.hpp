#pragma once

#include <string_view>
#include <vector>

namespace carom {

// The variables of forces and events. A path has the first four.
inline const std::vector<std::string_view> kForceVariables = {"t", "x", "y", "z", "vx", "vy", "vz", "v", "m"};
inline const std::vector<std::string_view> kPathVariables = {"t", "x", "y", "z"};

inline constexpr double kFarthestValue = 1e30;  // Far beyond the galaxies, and far from overflow when squared.
inline constexpr double kLeastMass = 0.001;
inline constexpr double kLongestTrail = 300;  // Playback seconds.

}  // namespace carom
