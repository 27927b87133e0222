#include "server/live/fair_share.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <tuple>

namespace carom {
namespace {

// A session that nobody watches goes first, then the largest, and then the one that has been idle the longest.
std::optional<std::size_t> least_missed(std::span<const Holding> all,
                                        const std::function<bool(const Holding&)>& may_go) {
  const auto rank = [&](std::size_t i) { return std::tuple{all[i].is_watched, ~all[i].amount, all[i].last_used}; };
  std::optional<std::size_t> chosen;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (may_go(all[i]) && (!chosen || rank(i) < rank(*chosen))) chosen = i;
  }
  return chosen;
}

}  // namespace

std::optional<std::size_t> choose_to_put_away(std::span<const Holding> others, const Holding& wanted,
                                              std::size_t limit) {
  const auto is_own = [&](const Holding& one) { return one.party == wanted.party; };
  if (const auto own =
          least_missed(others, [&](const Holding& one) { return is_own(one) && one.is_kept && !one.is_watched; }))
    return own;

  std::map<std::string_view, std::size_t> totals{{wanted.party, wanted.amount}};
  for (const Holding& one : others) totals[one.party] += one.amount;
  const auto& [largest, most] = *std::ranges::max_element(totals, {}, [](const auto& total) { return total.second; });
  if (const std::size_t own = totals[wanted.party]; most > own && own <= limit / 2)
    return least_missed(others, [&, party = largest](const Holding& one) { return one.party == party; });

  if (!wanted.is_visit || wanted.amount > limit / 2) return std::nullopt;
  return least_missed(others, [&](const Holding& one) { return is_own(one) && one.amount > 2 * wanted.amount; });
}

std::shared_ptr<void> SharedLimit::take(const std::string& party) {
  const std::scoped_lock lock(mutex_);
  if (under_way_.size() >= limit_ && under_way_.contains(party)) return nullptr;
  return {this, [this, place = under_way_.emplace(party)](void*) {
            const std::scoped_lock again(mutex_);
            under_way_.erase(place);
          }};
}

}  // namespace carom
