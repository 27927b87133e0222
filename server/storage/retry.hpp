// Ways to go on when a store fails. Each failure that is not thrown is logged.
#pragma once

#include <functional>
#include <optional>

#include "protocol/base/error.hpp"
#include "server/runtime/log.hpp"
#include "server/runtime/notifier.hpp"

namespace carom {

// Returns whether it worked.
inline bool try_once(const std::function<void()>& step) {
  try {
    step();
    return true;
  } catch (const std::exception& error) {
    log_error(error.what());
    return false;
  }
}

// Sleeps for longer each time, but never for long: work should go on soon after a store is back.
class Backoff {
 public:
  void sleep(const std::stop_token& stop) {
    sleep_for(pause_, stop);
    pause_ = std::min<Duration>(2 * pause_, std::chrono::seconds{8});
  }

 private:
  Duration pause_ = std::chrono::milliseconds{250};
};

// Tries until it works, or until it is stopped, and at least once.
inline void retry_until_done(const std::function<void()>& step, const std::stop_token& stop) {
  for (Backoff backoff; !try_once(step) && !stop.stop_requested();) backoff.sleep(stop);
}

// Tries again while a store is away, until it is stopped or that has lasted for `patience`. Other failures are thrown.
template <typename Step>
std::invoke_result_t<Step> retry_while_unavailable(const Step& step, const std::stop_token& stop,
                                                   Duration patience = Duration::max()) {
  std::optional<Instant> since;
  for (Backoff backoff;; backoff.sleep(stop)) {
    try {
      return step();
    } catch (const Error& error) {
      const Instant now = std::chrono::steady_clock::now();
      if (!since) since = now;
      if (error.code() != ErrorCode::unavailable || stop.stop_requested() || now - *since > patience) throw;
      log_warning(error.what());
    }
  }
}

}  // namespace carom
