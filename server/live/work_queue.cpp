#include "server/live/work_queue.hpp"

#include <algorithm>
#include <utility>

namespace carom {

void WorkQueue::add_change(Change change, bool rewinds) {
  const std::scoped_lock lock(mutex_);
  changes_.emplace_back(std::move(change), rewinds);
  rewinds_ += rewinds;
  interrupt_if_due();
  start();
}

void WorkQueue::add_reading(Reading reading) {
  const std::scoped_lock lock(mutex_);
  readings_.push_back(std::move(reading));
  start();
}

void WorkQueue::start() {
  if (!working_) pool_.run([self = shared_from_this()] { self->work(); });
  working_ = true;
}

void WorkQueue::work() {
  std::unique_lock lock(mutex_);
  const auto run = [&](const auto& task) {
    current_ = {};
    const std::stop_token stop = current_.get_token();
    interrupt_if_due();
    lock.unlock();
    task(stop);
    lock.lock();
  };
  while (!changes_.empty() || !readings_.empty()) {
    // Only the changes that are here now run, or an endless stream of changes would leave no turn for a picture.
    for (std::size_t count = changes_.size(); count > 0; --count) {
      const auto [change, rewinds] = std::move(changes_.front());
      changes_.pop_front();
      rewinds_ -= rewinds;
      last_change_ = loop_.now();
      run(change);
    }
    if (readings_.empty()) continue;
    const Reading& reading = readings_.front();
    bool finished = false;
    reading_ = true;
    run([&](const std::stop_token& stop) { finished = reading(stop); });
    reading_ = false;
    interruptions_ = finished ? 0 : interruptions_ + 1;
    if (finished) readings_.pop_front();
  }
  working_ = false;
}

// A lone change interrupts at once, which shows it a frame sooner. In a run of changes, a reading gets time to finish,
// and twice as much after each interruption, so that even the slowest scene is seen while a slider is dragged.
void WorkQueue::interrupt_if_due() {
  constexpr std::chrono::milliseconds kPatience{400};
  if (!working_ || (reading_ ? changes_.empty() : rewinds_ == 0)) return;
  const Instant due = last_change_ + kPatience * (rewinds_ > 0 ? 1 : 1 << std::min(interruptions_, 3));
  if (loop_.now() >= due) {
    current_.request_stop();
  } else if (!std::exchange(alarm_set_, true)) {
    loop_.post_at(std::min(due, loop_.now() + kPatience), [self = shared_from_this()] {
      const std::scoped_lock lock(self->mutex_);
      self->alarm_set_ = false;
      self->interrupt_if_due();
    });
  }
}

}  // namespace carom
