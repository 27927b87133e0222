#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <stop_token>

#include "server/runtime/event_loop.hpp"

namespace carom {

// Tells threads that something has changed. Reading the count first means that none is missed.
//
//   const auto seen = notifier.count();
//   if (!find_work()) notifier.wait(seen, 1min, stop);
class Notifier {
 public:
  void notify() {
    const std::scoped_lock lock(mutex_);
    ++count_;
    changed_.notify_all();
  }

  std::uint64_t count() const {
    const std::scoped_lock lock(mutex_);
    return count_;
  }

  void wait(std::uint64_t seen, Duration most, const std::stop_token& stop) const {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, stop, most, [&] { return count_ != seen; });
  }

 private:
  mutable std::mutex mutex_;
  mutable std::condition_variable_any changed_;
  std::uint64_t count_ = 0;
};

// Sleeps, unless stopped.
inline void sleep_for(Duration duration, const std::stop_token& stop) { Notifier().wait(0, duration, stop); }

}  // namespace carom
