#pragma once

#include <cstdint>

namespace carom {

// Random numbers that depend on a seed and an id alone, so particles can be made in any order, on any thread.
// It is the SplitMix64 generator, started from a hash of the two.
class Random {
 public:
  Random(std::uint64_t seed, std::uint64_t id) : state_(mix(mix(seed + kGoldenRatio) ^ id)) {}

  std::uint64_t bits() { return mix(state_ += kGoldenRatio); }

  // Gives a number from 0 up to, but not including, 1.
  double unit() { return static_cast<double>(static_cast<std::int64_t>(bits() >> 11)) * 0x1p-53; }

 private:
  static constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;

  static std::uint64_t mix(std::uint64_t value) {
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
    value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
    return value ^ (value >> 31);
  }

  std::uint64_t state_;
};

}  // namespace carom
