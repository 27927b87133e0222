// Decides when a playing session draws, and how far its time moves.
//
// Time keeps up with the clock: frames that the server or a link has no time for are dropped. The ticks of a dropped
// frame must still be simulated, though, so if those alone take too long, the scene slows down instead.
#pragma once

#include "server/runtime/event_loop.hpp"

namespace carom {

class FrameClock {
 public:
  struct Advance {
    int frames;  // How far time moves on.
    bool late;   // The server itself was too slow.
  };

  void set_fps(double fps) { period_ = as_duration(1 / fps); }
  Duration period() const { return period_; }
  Instant due() const { return due_; }
  double speed() const { return speed_; }  // Playback seconds in a real second, lately.

  void start(Instant now);
  void note_full_links() { waited_for_links_ = true; }

  // Counts time that the last advance has cost, and that a longer one would cost more of.
  void note_simulation(Duration cost) { simulation_ += cost; }

  // Must be called at or after the due time.
  Advance take(Instant now);

 private:
  int most_frames(Instant now);

  Duration period_ = as_duration(1.0 / 60);
  Instant due_, taken_at_, measured_since_;
  int last_frames_ = 0;
  Duration simulation_{}, lost_{};
  double seconds_a_frame_ = 0,
         other_seconds_ = 0;  // Running means of the simulation's cost, and of all else in a cycle.
  double speed_ = 1;
  bool waited_for_links_ = false;
};

}  // namespace carom
