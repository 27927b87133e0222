#pragma once

#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

#include "server/live/session.hpp"

namespace carom {

// All of a server's sessions. Any thread may use it.
class Sessions {
 public:
  // A session that has had no viewer and no request for `timeout` is closed.
  Sessions(const LiveContext& context, std::size_t limit, std::chrono::seconds timeout);
  Sessions(const Sessions&) = delete;
  Sessions& operator=(const Sessions&) = delete;
  ~Sessions();

  std::size_t limit() const { return limit_; }
  std::chrono::seconds timeout() const { return timeout_; }

  // Throws `too_many` at the server's limit, or at its starter's.
  std::shared_ptr<Session> create(const SessionSetup& setup);
  // Throws `not_found`, also for a session that is not the caller's to reach.
  std::shared_ptr<Session> find(std::string_view id, const Caller& caller) const;
  std::vector<std::shared_ptr<Session>> list() const;  // Oldest first.
  void remove(const std::shared_ptr<Session>& session);

 private:
  // These two need the mutex held.
  void close_if(const std::function<bool(const Session&)>& is_due);
  std::optional<std::string> limit_reached_by(const Caller& starter) const;

  void expire();

  LiveContext context_;
  std::size_t limit_;
  std::chrono::seconds timeout_;
  mutable std::mutex mutex_;
  std::vector<std::shared_ptr<Session>> sessions_;
};

}  // namespace carom
