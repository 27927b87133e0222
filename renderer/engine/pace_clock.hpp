// Converts playback time to simulated time, at a pace that may change from one tick to the next.
#pragma once

#include <cmath>

#include "protocol/base/playback_time.hpp"

namespace carom {

// Simulated time is counted from the last change of pace, because a running sum would round differently when the same
// ticks are taken in other strides.
class PaceClock {
 public:
  explicit PaceClock(double tick_length = 0) : tick_length_(tick_length) {}

  double tick_length() const { return tick_length_; }  // Simulated time a tick.

  void set_pace(PlaybackTime from, double tick_length) {
    if (tick_length == tick_length_) return;
    simulated_then_ = simulated_at(from);
    since_ = from;
    tick_length_ = tick_length;
  }

  double simulated_at(PlaybackTime time) const {
    return simulated_then_ + static_cast<double>((time - since_).count()) / kTickCount * tick_length_;
  }

  PlaybackTime playback_at(double simulated) const {
    return since_ + PlaybackTime{std::llround((simulated - simulated_then_) / tick_length_ * kTickCount)};
  }

 private:
  static constexpr auto kTickCount = static_cast<double>(kTick.count());

  PlaybackTime since_{};
  double simulated_then_ = 0;
  double tick_length_;
};

}  // namespace carom
