// Playback time, as a whole number. Ticks and the frames of every common rate fall on it exactly, so frame k has the
// same time whether it was played to, sought or resumed.
#pragma once

#include <chrono>
#include <cstdint>
#include <ratio>

namespace carom {

using PlaybackTime = std::chrono::duration<std::int64_t, std::ratio<1, 705'600'000>>;

inline constexpr int kTicksPerSecond = 60;
inline constexpr PlaybackTime kTick = PlaybackTime{std::chrono::seconds{1}} / kTicksPerSecond;

// The caller keeps `seconds` within the limits, far below the type's 400 years.
constexpr PlaybackTime from_seconds(double seconds) {
  return std::chrono::round<PlaybackTime>(std::chrono::duration<double>{seconds});
}

constexpr double to_seconds(PlaybackTime time) { return std::chrono::duration<double>{time}.count(); }

}  // namespace carom
