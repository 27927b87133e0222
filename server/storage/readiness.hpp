// Says whether the stores answer. A thread of its own asks them every two seconds, so that a probe costs nothing and
// never waits. Each change is logged, with its cause.
#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <thread>

namespace carom {

class Stores;

class Readiness {
 public:
  explicit Readiness(Stores& stores);

  // Says which store does not answer, in words that anyone may see.
  std::optional<std::string> fault() const;

 private:
  void watch(Stores& stores, const std::stop_token& stop);

  mutable std::mutex mutex_;
  bool has_database_ = true, has_files_ = true;
  std::jthread thread_;
};

}  // namespace carom
