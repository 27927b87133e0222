// Sine and cosine without a branch or a table, so that a loop over them becomes vector code. They are within about one
// unit in the last place.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>

namespace carom::formula {

// Beyond this angle, whole quarter turns can no longer be taken off exactly.
inline constexpr double kLargestQuickAngle = 1e6;

// sin(angle + quarters × π/2), for an angle up to kLargestQuickAngle.
[[gnu::always_inline]] inline double quick_sine(double angle, std::uint64_t quarters) {
  // π/2 in three parts. The first two have 33 bits, so their products with a count of 20 bits are exact.
  constexpr double kQuarter[] = {0x1.921fb544p+0, 0x1.0b4611a6p-34, 0x1.3198a2e037073p-69};
  constexpr double kRounder = 0x1.8p52;  // Adding it leaves the nearest whole number in the low bits.
  constexpr auto kTaylor = [] {          // ±1/n!, enough for angles up to π/4.
    std::array<double, 18> terms{};
    double factorial = 1;
    for (int n = 1; n < 18; ++n) terms[n] = (n / 2 % 2 == 0 ? 1 : -1) / (factorial *= n);
    return terms;
  }();

  const double shifted = angle * (2 * std::numbers::inv_pi) + kRounder, count = shifted - kRounder;
  const double rest = angle - count * kQuarter[0] - count * kQuarter[1] - count * kQuarter[2], squared = rest * rest;
  double odd = kTaylor[17], even = kTaylor[16];
#pragma GCC unroll 7
  for (int n = 14; n >= 2; n -= 2) {
    odd = odd * squared + kTaylor[n + 1];
    even = even * squared + kTaylor[n];
  }
  const std::uint64_t quadrant = std::bit_cast<std::uint64_t>(shifted) + quarters, is_cosine = -(quadrant & 1);
  const auto sine = std::bit_cast<std::uint64_t>(rest + rest * squared * odd);
  const auto cosine = std::bit_cast<std::uint64_t>(1 + squared * even);
  return std::bit_cast<double>(((cosine & is_cosine) | (sine & ~is_cosine)) ^ (quadrant & 2) << 62);
}

inline double sine(double angle) {
  return std::abs(angle) <= kLargestQuickAngle ? quick_sine(angle, 0) : std::sin(angle);
}

inline double cosine(double angle) {
  return std::abs(angle) <= kLargestQuickAngle ? quick_sine(angle, 1) : std::cos(angle);
}

}  // namespace carom::formula
