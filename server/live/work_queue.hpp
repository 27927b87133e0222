// Orders the work on one session. Tasks run one at a time on the pool, and an empty queue holds no thread.
//
// Changes go first, in the order they came, so a burst of them costs one picture. A reading, such as a picture, can
// take minutes after a far seek; a change interrupts it, and it starts again afterwards.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <stop_token>

#include "server/runtime/event_loop.hpp"
#include "server/runtime/thread_pool.hpp"

namespace carom {

class WorkQueue : public std::enable_shared_from_this<WorkQueue> {
 public:
  // Neither kind of task may throw. A reading returns false if its token cut it short.
  using Change = std::function<void(const std::stop_token&)>;
  using Reading = std::function<bool(const std::stop_token&)>;

  WorkQueue(ThreadPool& pool, EventLoop& loop) : pool_(pool), loop_(loop) {}

  // A change that `rewinds` makes all earlier work pointless, so it interrupts even a change that takes long.
  void add_change(Change change, bool rewinds);
  void add_reading(Reading reading);

 private:
  void start();
  void work();
  void interrupt_if_due();

  ThreadPool& pool_;
  EventLoop& loop_;
  std::mutex mutex_;
  std::deque<std::pair<Change, bool>> changes_;
  std::deque<Reading> readings_;
  std::stop_source current_;
  Instant last_change_;
  int rewinds_ = 0, interruptions_ = 0;
  bool working_ = false, reading_ = false, alarm_set_ = false;
};

}  // namespace carom
