#pragma once

#include <thread>

#include "server/jobs/activity.hpp"

namespace carom {

// Tells the store that a worker lives and how far it is, which renews its lease. It stops the work on a lease that is
// no longer held: the job has been canceled, or the part has gone to another worker.
class Heartbeat {
 public:
  Heartbeat(JobQueue& queue, Activity& activity, std::string maker);
  ~Heartbeat();

  const std::string worker;

 private:
  void run(const std::stop_token& stop);
  void beat(const Activity::Snapshot& now, LeaseStore::Time time);

  JobQueue& queue_;
  Activity& activity_;
  const std::string maker_;
  std::jthread thread_;
};

}  // namespace carom
