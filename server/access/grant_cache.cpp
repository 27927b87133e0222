#include "server/access/grant_cache.hpp"

#include <utility>

#include "server/runtime/log.hpp"

namespace carom {

GrantCache::GrantCache(GrantStore& grant_store) : store(grant_store) {
  read();
  thread_ = std::jthread([this](const std::stop_token& stop) { follow(stop); });
}

std::shared_ptr<const Caller> GrantCache::find(const std::string& hash) const {
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(hash);
  return found == entries_.end() || found->second.caller->has_expired() ? nullptr : found->second.caller;
}

bool GrantCache::has_admin() const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(entries_, [](const auto& entry) {
    return entry.second.caller->role == Role::admin && !entry.second.caller->has_expired();
  });
}

// However many wait, one reading answers them all.
void GrantCache::catch_up() {
  constexpr std::chrono::seconds kPatience{3};
  std::unique_lock lock(mutex_);
  const std::uint64_t ticket = ++asked_;
  changed_.notify_all();
  if (!changed_.wait_for(lock, kPatience, [&] { return answered_ >= ticket; })) is_behind_ = true;
}

bool GrantCache::is_behind() const {
  const std::scoped_lock lock(mutex_);
  return is_behind_;
}

void GrantCache::follow(const std::stop_token& stop) {
  for (bool was_failing = false;;) {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, stop, kInterval, [&] { return asked_ > answered_; });
    if (stop.stop_requested()) return;
    const std::uint64_t ticket = asked_;
    lock.unlock();

    bool is_failing = false;
    try {
      read();
    } catch (...) {
      is_failing = true;
      const Error error = as_error(std::current_exception());
      if (!was_failing) log_error(std::string("only tokens and links that are known already work: ") + error.what());
    }
    if (std::exchange(was_failing, is_failing) && !is_failing) log_info("tokens and links can be read again");
    end_expired();

    lock.lock();
    is_behind_ = is_failing;
    answered_ = ticket;
    changed_.notify_all();
  }
}

void GrantCache::read() {
  const GrantStore::Revision revision = store.revision();
  if (revision == revision_) return;
  adopt(store.all());
  logins.set_ended(store.ended_logins());
  // If the store changed between the two, what was adopted is of no revision, and it is read again.
  revision_ = store.revision() == revision ? std::optional{revision} : std::nullopt;
}

void GrantCache::adopt(std::vector<Grant> grants) {
  std::map<std::string, Entry> next;
  for (Grant& grant : grants) {
    if (!grant.link) first_token_.request_stop();
    if (const auto known = entries_.find(grant.hash); known != entries_.end()) {
      next.insert(*known);
    } else {
      Entry& entry = next[grant.hash];
      entry.caller = std::make_shared<Caller>(Caller{std::move(grant), entry.revoke.get_token()});
    }
  }
  {
    const std::scoped_lock lock(mutex_);
    entries_.swap(next);
  }
  for (auto& [hash, former] : next) {
    if (!entries_.contains(hash)) former.revoke.request_stop();
  }
}

void GrantCache::end_expired() {
  for (auto& [hash, entry] : entries_) {
    if (entry.caller->has_expired()) entry.revoke.request_stop();
  }
}

}  // namespace carom
