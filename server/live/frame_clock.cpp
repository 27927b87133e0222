#include "server/live/frame_clock.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace carom {

using namespace std::chrono_literals;

void FrameClock::start(Instant now) {
  due_ = measured_since_ = now;
  last_frames_ = 0;
  lost_ = {};
  waited_for_links_ = false;
}

FrameClock::Advance FrameClock::take(Instant now) {
  constexpr Duration kMostDebt = 500ms;  // A hiccup is made up for, and a lasting shortfall is not.
  // A viewer that has stalled, or a machine that has slept, should not find the scene far ahead.
  due_ = std::max(due_, now - (waited_for_links_ ? 1s : 10s));
  const Duration lateness = now - due_;
  const Advance advance{.frames = std::min(1 + static_cast<int>(lateness / period_), most_frames(now)),
                        .late = !waited_for_links_ && lateness > period_ / 2};
  due_ += advance.frames * period_;
  lost_ += std::max(now - kMostDebt - due_, Duration{});
  due_ = std::max(due_, now - kMostDebt);
  if (const Duration span = now - measured_since_; span >= 1s) {
    speed_ = std::max(1 - in_seconds(std::exchange(lost_, {})) / in_seconds(span), 0.0);
    measured_since_ = now;
  }
  taken_at_ = now;
  last_frames_ = advance.frames;
  waited_for_links_ = false;
  return advance;
}

// If a playback second costs s seconds of simulation and a frame d seconds of all else, real time needs cycles of
// d / (1 − s), which grow without bound as s nears 1. So the simulation gets at most a fixed multiple of d.
int FrameClock::most_frames(Instant now) {
  constexpr double kMultiple = 6, kWeight = 0.25, kMost = 1e4;
  const double simulated = in_seconds(std::exchange(simulation_, {}));
  if (last_frames_ == 0) return 1;
  seconds_a_frame_ = std::lerp(seconds_a_frame_, simulated / last_frames_, kWeight);
  other_seconds_ = std::lerp(other_seconds_, std::max(in_seconds(now - taken_at_) - simulated, 0.0), kWeight);
  return static_cast<int>(std::clamp(kMultiple * other_seconds_ / std::max(seconds_a_frame_, 1e-9), 1.0, kMost));
}

}  // namespace carom
