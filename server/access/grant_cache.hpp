// Tokens, links and ended logins, copied into memory and kept up to date by a thread. So the network thread can tell
// who is calling without waiting, those who are known stay so while the database is away, and a revocation by any
// process reaches the streams of this one.
#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

#include "server/access/logins.hpp"

namespace carom {

class GrantCache {
 public:
  static constexpr std::chrono::milliseconds kInterval{250};  // The store is polled this often.

  explicit GrantCache(GrantStore& grant_store);  // Throws if it cannot be read.

  GrantStore& store;
  Logins logins;

  // Gives null for a hash that is unknown, revoked or expired.
  std::shared_ptr<const Caller> find(const std::string& hash) const;
  bool has_admin() const;

  // Fires at the first sight of a named token, even an expired one.
  std::stop_token first_token() const { return first_token_.get_token(); }

  // Waits, for a few seconds at most, until all that was in the store at the call is known.
  void catch_up();
  // While the store does not answer the cache is behind, and a secret that it does not know may yet be a good one.
  bool is_behind() const;

 private:
  struct Entry {
    std::shared_ptr<const Caller> caller;
    std::stop_source revoke;
  };

  void follow(const std::stop_token& stop);
  void read();
  void adopt(std::vector<Grant> grants);
  void end_expired();

  std::stop_source first_token_;
  std::optional<GrantStore::Revision> revision_;

  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::map<std::string, Entry> entries_;  // The key is the hash. Only the thread that reads the store writes here.
  std::uint64_t asked_ = 0, answered_ = 0;
  bool is_behind_ = false;
  std::jthread thread_;
};

}  // namespace carom
