// Tracks which ticks a film's afterglow holds, and whether their pictures are those that a replay would give.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

namespace carom {

class AfterglowLedger {
 public:
  struct Plan {
    std::int64_t first_tick;  // The first tick that the film lacks.
    bool starts_afresh;       // The film must first forget what it holds.
  };

  std::int64_t next_tick() const { return last_tick_.value_or(-1) + 1; }
  void note_kept(std::int64_t tick) { last_tick_ = tick; }
  void invalidate() { last_tick_.reset(); }

  // After an edit the afterglow can still be shown, but differs from a replay's.
  void note_edit() { is_stale_ = true; }

  // Plans a picture in the tick `present`, with a glow that lasts for `memory` ticks. A stale glow is left to fade out
  // unless `redo` is set, since going back would stall a picture that plays.
  Plan plan(std::int64_t present, std::int64_t memory, bool redo) {
    if (memory == 0 || last_tick_ > present || (redo && std::exchange(is_stale_, false))) last_tick_.reset();
    const std::int64_t first = memory == 0 ? present + 1 : std::max(present - memory, next_tick());
    if (last_tick_ != first - 1) last_tick_.reset();
    return {.first_tick = first, .starts_afresh = !last_tick_};
  }

 private:
  std::optional<std::int64_t> last_tick_;
  bool is_stale_ = false;
};

}  // namespace carom
