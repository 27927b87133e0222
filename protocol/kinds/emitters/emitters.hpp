#pragma once

namespace carom {

// Lifespans are in seconds. Particles keep time on a clock that wraps around after about 2,000.
inline constexpr double kLongestLifespan = 600;

}  // namespace carom
