// Jobs, from submission to deletion. The stores hold all that must last, so it makes no difference which process does
// the work. If it is this one, changes are only heard of sooner.
//
//   JobQueue queue(stores, options);
//   Job job = queue.submit(make_job(...));
//
// Workers, the webhook sender, the lease reaper and the housekeeper use it from threads of their own.
// Any call may wait on storage, so none is made on the network thread. An unknown id throws `not_found`.
#pragma once

#include <memory>
#include <mutex>
#include <stop_token>

#include "protocol/base/error.hpp"
#include "server/jobs/options.hpp"
#include "server/runtime/notifier.hpp"
#include "server/storage/files/file_store.hpp"
#include "server/storage/records/job_store.hpp"
#include "server/storage/records/lease_store.hpp"
#include "server/storage/records/scene_store.hpp"

namespace carom {

class Stores;

// A lease that this process holds, and the means to stop its work.
struct Claim {
  explicit Claim(Lease held) : lease(std::move(held)) {}

  const Lease lease;
  const std::stop_source stop;
};

struct LeaseTiming {
  LeaseStore::Time lease;
  Duration beat;  // A busy worker reports this often.
  Duration poll;  // Other processes' changes are looked for this often.
};

inline constexpr const char* kDiskIsFull = "the server's disk is full; the job goes on by itself once there is room";

Error no_job(const std::string& id);

class JobQueue {
 public:
  JobQueue(Stores& stores, JobOptions job_options);

  JobStore& store;
  LeaseStore& leases;
  FileStore& files;
  const JobOptions options;
  const bool is_shared;  // Other processes use the same stores.
  const LeaseTiming timing;
  Notifier changes;   // Is notified when this process adds or removes a job, or changes its status.
  Notifier openings;  // Is notified when this process gives workers a part to claim.

  // Waits on the notifier, but no longer than it takes to miss what another process does.
  void wait(const Notifier& notifier, std::uint64_t seen, Duration most, const std::stop_token& stop) const;

  // Returns the job, or the earlier one with its idempotency key. Throws `too_many` at a limit.
  Job submit(const Job& job, std::optional<std::int64_t> most_of_owner = {});
  Job find(const std::string& id);
  Page<Job> list(const JobFilter& filter, PageRequest request);
  std::optional<std::string> preview_jpeg(const std::string& id);

  // These return once the work of this process has stopped and the files are gone. Other workers stop at their next
  // heartbeat. The first throws `conflict` if it is too late.
  Job cancel(const std::string& id, const std::stop_token& stop);
  void remove(const std::string& id, const std::stop_token& stop);

  // Throws `too_many` if that many more bytes would be past the limit on disk use.
  void check_room(std::int64_t bytes);
  // Throws `too_many` if that many more bytes would take an owner's jobs and scenes past a quota of `most`.
  void check_quota(const std::string& owner, std::optional<std::int64_t> most, std::int64_t bytes);

  // Removes the files that the job, as it now stands, has no use for. Work on it may be under way.
  void tidy(const std::string& id);

  // A worker claims the next part, or gets null, and ends its work on the claim however that went.
  std::shared_ptr<const Claim> begin_work(const std::string& maker, const std::optional<Lease>& last, bool keeps_owner);
  void end_work(const std::shared_ptr<const Claim>& claim);
  // Ends the lease's job, and tidies up. Returns false if the lease is no longer held.
  bool conclude(const Lease& lease, JobEnding ending);
  // Starts over the jobs that no worker is left to go on with.
  void restart_stranded();

 private:
  void halt(const std::string& id, const std::stop_token& stop);
  void explain_wait(Job& job);

  SceneStore& scenes_;
  std::mutex mutex_;
  std::vector<std::shared_ptr<const Claim>> claims_;
  Notifier claim_ended_;
};

}  // namespace carom
