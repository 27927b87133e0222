// Shares what a server has little of among those who use it, so that nobody can lock the others out.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>

#include "server/runtime/event_loop.hpp"

namespace carom {

// What one session holds of something: a place, or bytes of memory.
struct Holding {
  std::string party;  // An owner, or all the visitors of one link.
  bool is_visit = false;
  std::size_t amount = 0;
  bool is_watched = false, is_kept = false;
  Instant last_used;
};

// Which of the `others` is to be put away so that `wanted` can be had, if any should. In order of preference it is:
//   the party's own, if it is kept and nobody watches it;
//   one of the party that holds the most, if that is more than this party would, and this one wants at most half;
//   that of another visitor of the same link, if it is over twice as large.
std::optional<std::size_t> choose_to_put_away(std::span<const Holding> others, const Holding& wanted,
                                              std::size_t limit);

// A limit on things under way, which a party that has none under way may always pass.
class SharedLimit {
 public:
  explicit SharedLimit(std::size_t limit) : limit_(limit) {}

  // Gives something to hold for as long as the thing is under way, or null. It must not outlive the limit.
  std::shared_ptr<void> take(const std::string& party);

 private:
  const std::size_t limit_;
  std::mutex mutex_;
  std::multiset<std::string> under_way_;
};

}  // namespace carom
