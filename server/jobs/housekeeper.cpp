#include "server/jobs/housekeeper.hpp"

#include "server/jobs/job_request.hpp"
#include "server/storage/files/job_files.hpp"
#include "server/storage/retry.hpp"

namespace carom {
namespace {

using namespace std::chrono_literals;

void sweep_parts(JobQueue& queue, const std::stop_token& stop) {
  for (const std::string& name : queue.files.list(JobFiles::kAllParts)) {
    if (stop.stop_requested()) return;
    if (is_job_id(name)) queue.tidy(name);
  }
}

// Nearly all results are of jobs that have succeeded, and to look into one takes a request to the file store. So it
// looks only into recent ones, where a worker that lost its join may have left a second result.
void sweep_results(JobQueue& queue, const std::stop_token& stop) {
  const Timestamp recent = present_time() - std::chrono::days{3};
  for (const std::string& name : queue.files.list(JobFiles::kAllResults)) {
    if (stop.stop_requested()) return;
    if (!is_job_id(name)) continue;
    const std::optional<Job> job = queue.store.find(name);
    const bool has_result = job && job->status == JobStatus::succeeded;
    if (has_result && (job->finished_at < recent || queue.files.list(JobFiles{name}.results()).size() == 1)) continue;
    queue.tidy(name);
  }
}

void expire(JobQueue& queue, std::chrono::seconds retention, const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    const std::vector<std::string> expired = queue.store.ended_before(present_time() - retention);
    if (expired.empty()) return;
    for (const std::string& id : expired) {
      if (queue.store.remove(id)) queue.tidy(id);
    }
  }
}

}  // namespace

// On one machine only a crash leaves files behind. In a cluster any worker may, at any time.
void keep_house(const std::stop_token& stop, JobQueue& queue) {
  const std::optional<std::chrono::seconds> retention = queue.options.retention;
  const Duration between_sweeps = 2 * queue.timing.lease;
  const Duration pause = retention ? std::clamp<Duration>(*retention / 10, 250ms, 1min) : 1h;
  for (Instant parts_due, results_due; !stop.stop_requested(); sleep_for(std::min(pause, between_sweeps), stop)) {
    const Instant now = std::chrono::steady_clock::now();
    if (now >= parts_due && try_once([&] { sweep_parts(queue, stop); })) parts_due = now + between_sweeps;
    if (now >= results_due && try_once([&] { sweep_results(queue, stop); })) {
      results_due = now + std::max<Duration>(between_sweeps, 24h);
    }
    if (retention) try_once([&] { expire(queue, *retention, stop); });
  }
}

}  // namespace carom
