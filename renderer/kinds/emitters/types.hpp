// The emitters' data, which is declared once, in the part of GLSL that is valid C++.
#pragma once

#include <cmath>
#include <cstdint>

#include "protocol/json/value.hpp"

namespace carom::emitters {

using uint = std::uint32_t;

#include "renderer/kinds/emitters/types.glsl"

// The clock, before it is cut down to 32 bits.
inline std::int64_t clock_at(double seconds) { return std::llround(seconds * kClockRate); }

// A scene's range: a number, or [low, high].
struct Interval {
  double low = 0, high = 0;

  static Interval of(Value range) {
    if (range.is_number()) return {range.number(), range.number()};
    return {range[std::size_t{0}].number(), range[1].number()};
  }

  double at(double rank) const { return low + (high - low) * rank; }
  Range range() const { return {static_cast<float>(low), static_cast<float>(high - low)}; }
};

}  // namespace carom::emitters
