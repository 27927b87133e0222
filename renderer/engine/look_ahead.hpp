// A simulation's state at the last whole tick, and a copy that has run on to a moment before the next. Only the copy
// sees such moments, so the frame rate never changes the physics.
#pragma once

#include <optional>
#include <utility>

namespace carom {

template <class State>
class LookAhead {
 public:
  explicit LookAhead(State state) : at_tick_(std::move(state)) {}

  State& at_tick() { return at_tick_; }
  const State& present() const { return is_ahead_ ? *ahead_ : at_tick_; }
  bool is_ahead() const { return is_ahead_; }

  // Gives the copy to run on. The first call after discard() makes it, in the last copy's memory.
  State& look() {
    if (!is_ahead_) ahead_ = at_tick_;
    is_ahead_ = true;
    return *ahead_;
  }

  void discard() { is_ahead_ = false; }

 private:
  State at_tick_;
  std::optional<State> ahead_;
  bool is_ahead_ = false;
};

}  // namespace carom
