#pragma once

#include <thread>

#include "server/jobs/queue.hpp"

namespace carom {

// Removes the files that a crash left without an owner, and the jobs whose retention time is up.
class Housekeeper {
 public:
  explicit Housekeeper(JobQueue& queue);

 private:
  void run(const std::stop_token& stop);
  void sweep_parts(const std::stop_token& stop);
  void sweep_results(const std::stop_token& stop);
  void expire(std::chrono::seconds retention, const std::stop_token& stop);

  JobQueue& queue_;
  std::jthread thread_;
};

}  // namespace carom
