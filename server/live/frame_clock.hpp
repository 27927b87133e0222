#pragma once

#include <algorithm>

#include "server/runtime/event_loop.hpp"

namespace carom {

// When a playing session draws, and how far its time moves.
//
// Frames that slow links had no room for are skipped, so the scene keeps its speed. Frames that the server was too
// slow to make are not: the scene slows down and never catches up, since catching up would be more work still.
class FrameClock {
 public:
  struct Advance {
    int frames;  // How far time moves on.
    bool late;   // The server itself was too slow.
  };

  void set_fps(double fps) { period_ = as_duration(1 / fps); }
  Duration period() const { return period_; }
  Instant due() const { return due_; }

  void start(Instant now) {
    due_ = now;
    waited_for_links_ = false;
  }

  void note_full_links() { waited_for_links_ = true; }

  // A long draw, such as the one after a far seek, is not the links' doing.
  void note_drawn(Instant now) { due_ = std::max(due_, now - std::chrono::milliseconds{100}); }

  // Must be called at or after the due time.
  Advance take(Instant now) {
    const Duration lateness = std::min<Duration>(now - due_, std::chrono::seconds{1});
    const Advance advance{.frames = waited_for_links_ ? 1 + static_cast<int>(lateness / period_) : 1,
                          .late = !waited_for_links_ && lateness > period_ / 2};
    due_ = std::max(due_ + advance.frames * period_, now);
    waited_for_links_ = false;
    return advance;
  }

 private:
  Duration period_ = as_duration(1.0 / 60);
  Instant due_;
  bool waited_for_links_ = false;
};

}  // namespace carom
