// The durable record of jobs. Any thread may call it. Each call is atomic, is on disk when it returns, and throws
// `unavailable` if the store cannot be reached or written.
//
//   store.add(job, limit);      // queued, and then running as workers claim its parts: see lease_store.hpp
//   store.end(job.id, ending);  // succeeded, failed or canceled, for good
#pragma once

#include <memory>
#include <utility>

#include "server/storage/records/records.hpp"

namespace carom {

class Database;

// A job must have one of the statuses, if any are given, all of the labels, and the owner, if one is given.
struct JobFilter {
  std::vector<JobStatus> statuses;
  std::vector<std::pair<std::string, std::string>> labels;
  std::optional<std::string> owner;
};

struct JobEnding {
  JobStatus status = JobStatus::failed;
  std::optional<std::string> error;
  std::int64_t frames = 0;  // This never lowers the count that is stored.
  std::int64_t bytes = 0;
  std::optional<std::string> lease;  // If given, it must hold a part of the job.
};

class JobStore {
 public:
  virtual ~JobStore() = default;

  // Returns the job, or the earlier one that has its idempotency key. Gives nothing if its owner has `most_of_owner`
  // unfinished jobs, or if there are `most_unfinished` and the owner has an equal share of that number.
  virtual std::optional<Job> add(const Job& job, std::int64_t most_unfinished,
                                 std::optional<std::int64_t> most_of_owner = {}) = 0;
  virtual std::int64_t unfinished_of(const std::string& owner) = 0;
  virtual std::optional<Job> find(const std::string& id) = 0;
  virtual std::optional<Job> find_by_key(const std::string& owner, const std::string& idempotency_key) = 0;
  virtual Page<Job> list(const JobFilter& filter, PageRequest page) = 0;
  virtual bool remove(const std::string& id) = 0;

  // The job's leases end, and its webhook falls due, in the same step. Returns false if it has ended or is gone.
  virtual bool end(const std::string& id, const JobEnding& ending) = 0;

  // The job whose webhook is most overdue. It is offered to nobody else for kDeliveryLease.
  static constexpr std::chrono::seconds kDeliveryLease{30};
  virtual std::optional<Job> claim_delivery() = 0;
  virtual void record_delivery(const std::string& id, const WebhookDelivery& delivery,
                               std::optional<Timestamp> due) = 0;
  virtual std::optional<Timestamp> next_delivery() = 0;
  // Takes back the webhooks that an earlier process was sending. The caller must have the database to itself.
  virtual void recover_deliveries() = 0;

  // Gives some of the jobs that ended before `time` and have no webhook still to send.
  virtual std::vector<std::string> ended_before(Timestamp time) = 0;
  // Counts the jobs' files, the room that workers have reserved, and the records themselves.
  virtual std::int64_t bytes_used() = 0;
  // Gives the limit on bytes_used(), which a server sets and its workers read.
  virtual std::int64_t most_bytes() = 0;
  virtual void set_most_bytes(std::int64_t bytes) = 0;
  // Counts the files, the reserved room and the requests of one owner's jobs.
  virtual std::int64_t bytes_of(const std::string& owner) = 0;
};

std::unique_ptr<JobStore> make_job_store(Database& database);

}  // namespace carom
