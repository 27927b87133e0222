// How background work, such as a job or a thumbnail, gives way to live sessions.
//
//   BackgroundPace pace(live_priority);
//   for (each frame) {
//     draw_and_encode();
//     pace.yield_to_live(stop);
//   }
#pragma once

#include <atomic>
#include <stop_token>

#include "server/runtime/event_loop.hpp"

namespace carom {

class LivePriority {
 public:
  // A live session says that it wants more of the machine than it gets.
  void note_late_frame();
  bool is_pressed() const;

 private:
  std::atomic<Instant> pressed_until_{};
};

class BackgroundPace {
 public:
  explicit BackgroundPace(const LivePriority& priority) : priority_(priority) {}

  // While live sessions are short of time, rests in proportion to the work done since the last call, which leaves
  // them most of the machine and never starves the caller. Otherwise, or once stopped, it returns at once.
  // `elsewhere` is work that other threads have done for the caller, as the time that all the cores would need.
  void yield_to_live(const std::stop_token& stop = {}, Duration elsewhere = {});

 private:
  const LivePriority& priority_;
  Instant working_since_ = std::chrono::steady_clock::now();
};

}  // namespace carom
