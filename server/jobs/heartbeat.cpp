#include "server/jobs/heartbeat.hpp"

#include "renderer/encode/jpeg.hpp"
#include "server/runtime/crypto.hpp"
#include "server/storage/retry.hpp"

namespace carom {

Heartbeat::Heartbeat(JobQueue& queue, Activity& activity, std::string maker)
    : worker(random_hex(8)), queue_(queue), activity_(activity), maker_(std::move(maker)) {
  try_once([&] { beat({}, queue_.cadence.lease); });
  thread_ = std::jthread([this](const std::stop_token& stop) { keep_beating(stop); });
}

Heartbeat::~Heartbeat() {
  thread_ = {};
  try_once([&] { beat({}, {}); });
}

// An idle worker says so once, and then only often enough to be thought alive.
void Heartbeat::keep_beating(const std::stop_token& stop) {
  Instant quiet_until;
  bool is_failing = false;
  while (rest(queue_.cadence.beat, stop), !stop.stop_requested()) {
    const Activity::Snapshot now = activity_.snapshot();
    const Instant time = std::chrono::steady_clock::now();
    if (!now.job && time < quiet_until) continue;
    try {
      beat(now, queue_.cadence.lease);
      quiet_until = now.job ? time : time + queue_.cadence.lease / 4;
      is_failing = false;
    } catch (const std::exception& error) {
      if (!std::exchange(is_failing, true)) log_error(error.what());
    }
  }
}

// Of a job's workers only the one that is nearest its start gives previews, so that they do not jump about.
void Heartbeat::beat(const Activity::Snapshot& now, LeaseStore::Time time) {
  WorkerReport report{.worker = worker, .maker = maker_, .job = now.job, .pace = now.pace, .frames = now.frames};
  if (now.claim) report.lease = now.claim->lease;
  const LeaseStore::Standing standing = queue_.leases.check_in(report, time);
  if (now.claim && standing == LeaseStore::Standing::none) now.claim->stop.request_stop();
  if (standing != LeaseStore::Standing::foremost) return;
  if (const std::shared_ptr<const Frame> preview = activity_.take_preview(now.claim->lease.job)) {
    queue_.leases.store_preview(now.claim->lease, encode_jpeg(*preview));
  }
}

}  // namespace carom
