#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <stop_token>

#include "server/runtime/event_loop.hpp"

namespace carom {

// Tells threads that something has changed. Counting the rings first means that none is missed.
//
//   const auto heard = bell.rings();
//   if (!find_work()) bell.wait(heard, 1min, stop);
class Notifier {
 public:
  void ring() {
    const std::scoped_lock lock(mutex_);
    ++rings_;
    rung_.notify_all();
  }

  std::uint64_t rings() const {
    const std::scoped_lock lock(mutex_);
    return rings_;
  }

  void wait(std::uint64_t heard, Duration most, const std::stop_token& stop) const {
    std::unique_lock lock(mutex_);
    rung_.wait_for(lock, stop, most, [&] { return rings_ != heard; });
  }

 private:
  mutable std::mutex mutex_;
  mutable std::condition_variable_any rung_;
  std::uint64_t rings_ = 0;
};

// Sleeps, unless stopped.
inline void rest(Duration duration, const std::stop_token& stop) { Notifier().wait(0, duration, stop); }

}  // namespace carom
