#include "server/runtime/live_priority.hpp"

#include <algorithm>
#include <thread>

namespace carom {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

void LivePriority::note_late_frame() { pressed_until_ = Clock::now() + 500ms; }

bool LivePriority::is_pressed() const { return Clock::now() < pressed_until_.load(); }

void BackgroundPace::yield_to_live(const std::stop_token& stop, Duration elsewhere) {
  constexpr int kRestPerWork = 4;
  const Instant now = Clock::now();
  // Work elsewhere goes on during the rest, so it needs one more share of it.
  const Instant rested = now + (now - working_since_) * kRestPerWork + elsewhere * (kRestPerWork + 1);
  while (priority_.is_pressed() && !stop.stop_requested() && Clock::now() < rested) {
    std::this_thread::sleep_until(std::min(rested, Clock::now() + 20ms));
  }
  working_since_ = Clock::now();
}

}  // namespace carom
