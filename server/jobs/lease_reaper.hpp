#pragma once

#include <thread>

#include "server/jobs/queue.hpp"

namespace carom {

// Takes back the parts of workers that have died. A process that is alone does so once, for its own last life, before
// this returns. In a cluster every process looks out for the others, so none is indispensable.
class LeaseReaper {
 public:
  explicit LeaseReaper(JobQueue& queue);

 private:
  void watch(const std::stop_token& stop);
  void take_back(const std::vector<Lease>& expired);

  JobQueue& queue_;
  std::jthread thread_;
};

}  // namespace carom
