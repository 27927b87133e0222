#include "server/jobs/lease_reaper.hpp"

#include <fmt/core.h>

#include "server/storage/retry.hpp"

namespace carom {
namespace {

// Nothing tells a job that kills its worker from one whose worker was killed. So after a few deaths at one part the job
// waits, twice as long each time. A healthy job then sits out a spell of restarts, and a deadly one fails in the end.
constexpr std::int64_t kDeathsBeforePause = 3, kMostDeaths = 10;

std::optional<Pause> pause_after(std::int64_t deaths) {
  if (deaths < kDeathsBeforePause) return std::nullopt;
  const std::chrono::seconds time{4 << (deaths - kDeathsBeforePause)};
  return Pause{
      fmt::format("its worker died {} times at the same part; it is tried again after {} s", deaths, time.count()),
      time};
}

void take_back(JobQueue& queue, const std::vector<Lease>& expired) {
  for (const Lease& lease : expired) {
    if (lease.tries >= kMostDeaths) {
      queue.conclude(lease, {.error = fmt::format("its worker died {} times at the same part of this job; it may need "
                                                  "more memory than the machine has",
                                                  kMostDeaths)});
    } else if (queue.leases.take_back(lease, pause_after(lease.tries))) {
      log_warning(fmt::format("job {} takes back its {}, whose worker is gone", lease.job_id, lease.name()));
      queue.openings.notify();
      try_once([&] { queue.tidy(lease.job_id); });
    }
  }
}

// While the database was away nobody could renew a lease, so afterwards all get a lease's time before they are judged.
void watch(const std::stop_token& stop, JobQueue& queue) {
  const Duration lease = queue.timing.lease;
  Instant answered = std::chrono::steady_clock::now(), judges_from = answered;
  while (sleep_for(lease / 5, stop), !stop.stop_requested()) {
    try_once([&] {
      const std::vector<Lease> expired = queue.leases.expired();
      const Instant now = std::chrono::steady_clock::now();
      if (now - std::exchange(answered, now) > lease * 3 / 5) judges_from = now + lease;
      if (now < judges_from) return;
      take_back(queue, expired);
      queue.restart_stranded();
      answered = std::chrono::steady_clock::now();
    });
  }
}

}  // namespace

std::jthread start_lease_reaper(JobQueue& queue) {
  if (queue.is_shared) return std::jthread(watch, std::ref(queue));
  queue.store.recover_deliveries();
  queue.leases.expire_all();
  take_back(queue, queue.leases.expired());
  return {};
}

}  // namespace carom
