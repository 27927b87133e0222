#include "renderer/playback/checkpoints.hpp"

#include <cmath>
#include <iterator>
#include <limits>
#include <utility>

namespace carom {

const Checkpoint* Checkpoints::at_or_before(std::int64_t tick) const {
  const auto after = kept_.upper_bound(tick);
  return after == kept_.begin() ? nullptr : &std::prev(after)->second;
}

void Checkpoints::drop_from(std::int64_t tick) {
  for (auto one = kept_.lower_bound(tick); one != kept_.end(); one = kept_.erase(one))
    bytes_ -= one->second.state.size();
}

void Checkpoints::keep(Checkpoint checkpoint) {
  constexpr std::size_t kMost = 64;
  const std::int64_t newest = checkpoint.tick;
  if (has(newest)) return;
  bytes_ += checkpoint.state.size();
  kept_.emplace(newest, std::move(checkpoint));
  while (kept_.size() > 1 && (kept_.size() > kMost || bytes_ > kMostBytes)) {
    // The checkpoint to drop is the one that leaves the smallest gap for its distance from the newest.
    auto least_missed = kept_.end();
    double least = std::numeric_limits<double>::infinity();
    for (auto one = kept_.begin(); one != kept_.end(); ++one) {
      if (one->first == newest) continue;
      const std::int64_t before = one == kept_.begin() ? 0 : std::prev(one)->first;
      const std::int64_t after = std::next(one) == kept_.end() ? one->first + kInterval : std::next(one)->first;
      const double missed = static_cast<double>(after - before) / std::sqrt(std::abs(one->first - newest));
      if (missed < least) least = missed, least_missed = one;
    }
    bytes_ -= least_missed->second.state.size();
    kept_.erase(least_missed);
  }
}

}  // namespace carom
