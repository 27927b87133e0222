// Holds all of a server's sessions, and decides which of them run and which are put away in the store.
#pragma once

#include <condition_variable>
#include <list>
#include <memory>
#include <mutex>
#include <string_view>
#include <thread>
#include <vector>

#include "server/live/fair_share.hpp"
#include "server/live/session.hpp"

namespace carom {

class GrantCache;

struct SessionLimits {
  std::size_t count;
  std::chrono::seconds timeout;  // A session with no viewer and no request for this long stops running.
};

// Any thread may use it, but those calls that may wake a session wait for the store.
class Sessions {
 public:
  // The sessions that this server held when it last stopped run again. `is_shared` says whether other servers may take
  // sessions from the store.
  Sessions(const LiveContext& context, GrantCache& grants, SessionLimits limits, bool is_shared);
  Sessions(const Sessions&) = delete;
  Sessions& operator=(const Sessions&) = delete;
  ~Sessions();

  const SessionLimits& limits() const { return limits_; }

  // Throws `too_many` if there is no room for it on the server, or within its starter's limits.
  std::shared_ptr<Session> create(const Scene& scene, SessionState state, std::shared_ptr<const Caller> starter);

  // Wakes the session if it is put away, and may then throw as create() does. Throws `not_found`, also for a session
  // that is not the caller's to reach.
  std::shared_ptr<Session> find(const std::string& id, const Caller& caller);
  void remove(const std::string& id, const Caller& caller);  // Needs no room to wake it.
  bool exists(const std::string& id);

  std::vector<std::shared_ptr<Session>> list() const;  // Gives those that run, oldest first.

 private:
  struct Entry {
    bool is_running() const { return !session || !session->is_closed(); }

    std::string id;
    std::shared_ptr<const Caller> starter;
    std::size_t bytes = 0;
    std::shared_ptr<Session> session;  // Null while it opens. A closed one stays until the store has its last write.
  };
  using Entries = std::list<Entry>;

  std::shared_ptr<Session> settled(const std::string& id, std::unique_lock<std::mutex>& lock);
  std::shared_ptr<const Caller> starter_of(const SessionRecord& record) const;
  std::shared_ptr<Session> wake(const std::string& id, const Caller* caller);
  std::shared_ptr<Session> open(SessionRecord record, std::shared_ptr<const Caller> starter,
                                const std::function<SessionState(SessionRecord&)>& load);
  void reserve(const std::string& id, std::size_t bytes);

  // These three need the mutex held.
  void make_place(const Entry& entry);
  bool make_room(const Entry& entry, std::size_t limit, const std::function<std::size_t(const Entry&)>& amount_of);
  void sweep();

  void keep_house(const std::stop_token& stop);
  void check_holdings();

  const LiveContext context_;
  GrantCache& grants_;
  const SessionLimits limits_;
  const bool is_shared_;
  mutable std::mutex mutex_;
  std::condition_variable_any opened_;
  Entries entries_;
  std::jthread housekeeper_;
};

}  // namespace carom
