#pragma once

#include <memory>
#include <mutex>
#include <shared_mutex>
#include <vector>

#include "renderer/engine/engine.hpp"
#include "server/jobs/queue.hpp"
#include "server/runtime/live_priority.hpp"

namespace carom {

// Claims parts of jobs and makes them, in `carom worker` and `carom serve` alike. It has one slot, which spreads over
// all the cores by itself, or one for each GPU. Destroying it hands their parts back.
class Worker {
 public:
  Worker(JobQueue& queue, const Engine& engine, const LivePriority& priority);
  ~Worker();

 private:
  class Slot;

  // A part that was in hand when a process died is tried with nothing beside it, so that no other shares the blame.
  // Its slot keeps the others from claiming, and waits until their parts have ended.
  std::mutex claiming_;
  std::shared_mutex running_;
  std::vector<std::unique_ptr<Slot>> slots_;
};

}  // namespace carom
