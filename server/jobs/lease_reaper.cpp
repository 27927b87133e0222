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

}  // namespace

LeaseReaper::LeaseReaper(JobQueue& queue) : queue_(queue) {
  if (queue_.is_shared) {
    thread_ = std::jthread([this](const std::stop_token& stop) { watch(stop); });
    return;
  }
  queue_.store.recover_deliveries();
  queue_.leases.expire_all();
  take_back(queue_.leases.expired());
}

// While the database was away nobody could renew a lease, so afterwards all get a lease's time before they are judged.
void LeaseReaper::watch(const std::stop_token& stop) {
  const Duration lease = queue_.timing.lease;
  Instant answered = std::chrono::steady_clock::now(), judges_from = answered;
  while (sleep_for(lease / 5, stop), !stop.stop_requested()) {
    try_once([&] {
      const std::vector<Lease> expired = queue_.leases.expired();
      const Instant now = std::chrono::steady_clock::now();
      if (now - std::exchange(answered, now) > lease * 3 / 5) judges_from = now + lease;
      if (now < judges_from) return;
      take_back(expired);
      queue_.restart_stranded();
      answered = std::chrono::steady_clock::now();
    });
  }
}

void LeaseReaper::take_back(const std::vector<Lease>& expired) {
  for (const Lease& lease : expired) {
    if (lease.tries >= kMostDeaths) {
      queue_.conclude(lease, {.error = fmt::format("its worker died {} times at the same part of this job; it may need "
                                                   "more memory than the machine has",
                                                   kMostDeaths)});
    } else if (queue_.leases.take_back(lease, pause_after(lease.tries))) {
      log_warning(fmt::format("job {} takes back its {}, whose worker is gone", lease.job_id, lease.name()));
      queue_.openings.notify();
      try_once([&] { queue_.tidy(lease.job_id); });
    }
  }
}

}  // namespace carom
