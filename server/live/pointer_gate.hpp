// Thins out a viewer's pointer moves. While the session has yet to answer one, only the newest of those after it is
// kept, so a fast mouse cannot fill a slow scene's queue. Presses and releases are never dropped, nor reordered.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <utility>

#include "server/live/session_state.hpp"

namespace carom {

class PointerGate {
 public:
  using Pass = std::function<void(std::int64_t seq, SessionChange change)>;

  explicit PointerGate(Pass pass) : pass_(std::move(pass)) {}

  // Takes each of the viewer's changes, in order. `is_busy` says whether an earlier one awaits its answer.
  void take(std::int64_t seq, SessionChange change, bool is_busy) {
    if (const Command* command = change.command(Command::Type::pointer)) {
      const State next{.is_present = (*command)["position"].is_set() || (*command)["screen"].is_set(),
                       .is_down = (*command)["down"].flag()};
      if (std::exchange(state_, next) == next && is_busy) {
        held_.emplace(seq, std::move(change));
        return;
      }
    }
    open();
    pass_(seq, std::move(change));
  }

  // Passes on the move that is held, if there is one.
  void open() {
    if (auto move = std::exchange(held_, std::nullopt)) pass_(move->first, std::move(move->second));
  }

  // Whether the viewer left its pointer in the world.
  bool is_present() const { return state_.is_present; }

 private:
  struct State {
    bool is_present = false, is_down = false;
    bool operator==(const State&) const = default;
  };

  Pass pass_;
  State state_;
  std::optional<std::pair<std::int64_t, SessionChange>> held_;
};

}  // namespace carom
