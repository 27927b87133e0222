// The emitters' data, which is declared once, in the part of GLSL that is valid C++.
#pragma once

#include <cmath>
#include <cstdint>

namespace carom::emitters {

using uint = std::uint32_t;

#include "renderer/kinds/emitters/types.glsl"

// The clock, before it is cut down to 32 bits.
inline std::int64_t clock_at(double seconds) { return std::llround(seconds * kClockRate); }

}  // namespace carom::emitters
