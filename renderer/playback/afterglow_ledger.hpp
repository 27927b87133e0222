// Afterglow is made of the pictures at whole ticks, and forgets each after a while. This knows which of them the film
// holds, and whether they are what a replay would give.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include "protocol/base/playback_time.hpp"

namespace carom {

class AfterglowLedger {
 public:
  struct Plan {
    std::int64_t first_tick;  // The first that the film lacks.
    bool starts_afresh;       // What the film holds must go.
    bool may_rewind;          // It is worth taking the simulation back, if it has passed that tick.
  };

  void note_kept(std::int64_t tick) { last_tick_ = tick; }
  void note_spoilt() { last_tick_.reset(); }  // What the film holds cannot be shown at all.
  void note_edit() { is_stale_ = true; }      // It can, but a replay would give another.
  void note_seek() { was_sought_ = true; }

  // The simulation goes to `time` with no drawing. If that passes a tick, the glow misses it, as after a seek.
  void note_unseen_move(PlaybackTime time) {
    if (next_tick() * kTick < time) note_seek();
  }

  // For a picture in the tick `present`, with a glow that lasts for `memory` ticks. An edit during play lets the old
  // glow fade out, as going back would stall the picture. After a seek, or if there is `time_to_spare`, it is redone.
  Plan plan(std::int64_t present, std::int64_t memory, bool time_to_spare) {
    const bool redo = std::exchange(was_sought_, false) || time_to_spare;
    if (memory == 0 || last_tick_ > present || (redo && std::exchange(is_stale_, false))) last_tick_.reset();
    const std::int64_t first = memory == 0 ? present + 1 : std::max(present - memory, next_tick());
    if (last_tick_ != first - 1) last_tick_.reset();
    return {.first_tick = first, .starts_afresh = !last_tick_, .may_rewind = redo};
  }

 private:
  std::int64_t next_tick() const { return last_tick_.value_or(-1) + 1; }

  std::optional<std::int64_t> last_tick_;
  bool is_stale_ = false;
  bool was_sought_ = false;
};

}  // namespace carom
