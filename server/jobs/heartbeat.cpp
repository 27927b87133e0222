#include "server/jobs/heartbeat.hpp"

#include "renderer/encode/jpeg.hpp"
#include "server/runtime/crypto.hpp"
#include "server/storage/retry.hpp"

namespace carom {

Heartbeat::Heartbeat(JobQueue& queue, Activity& activity, std::string maker)
    : worker(random_hex(8)), queue_(queue), activity_(activity), maker_(std::move(maker)) {
  try_once([&] { beat({}, queue_.timing.lease); });
  thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

Heartbeat::~Heartbeat() {
  thread_ = {};
  try_once([&] { beat({}, {}); });
}

// An idle worker says so once, and then only often enough to be thought alive.
void Heartbeat::run(const std::stop_token& stop) {
  Instant next_idle_beat;
  bool is_failing = false;
  while (sleep_for(queue_.timing.beat, stop), !stop.stop_requested()) {
    const Activity::Snapshot now = activity_.snapshot();
    const Instant time = std::chrono::steady_clock::now();
    if (!now.job && time < next_idle_beat) continue;
    try {
      beat(now, queue_.timing.lease);
      next_idle_beat = now.job ? time : time + queue_.timing.lease / 4;
      is_failing = false;
    } catch (const std::exception& error) {
      if (!std::exchange(is_failing, true)) log_error(error.what());
    }
  }
}

// Only the worker that is nearest to a job's start gives previews, so that they do not jump about.
void Heartbeat::beat(const Activity::Snapshot& now, LeaseStore::Time time) {
  WorkerReport report{.worker = worker, .maker = maker_, .job = now.job, .pace = now.pace, .frames = now.frames};
  if (now.claim) report.lease = now.claim->lease;
  const LeaseStore::LeaseStatus status = queue_.leases.check_in(report, time);
  if (now.claim && status == LeaseStore::LeaseStatus::none) now.claim->stop.request_stop();
  if (status != LeaseStore::LeaseStatus::foremost) return;
  if (const std::shared_ptr<const Frame> preview = activity_.take_preview(now.claim->lease.job)) {
    queue_.leases.store_preview(now.claim->lease, encode_jpeg(*preview));
  }
}

}  // namespace carom
