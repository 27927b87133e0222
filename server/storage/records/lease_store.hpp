// Who works on which part of which job. A part is a segment, or the join that follows them. Any thread may call it.
// Each call is atomic, and throws `unavailable` if the store cannot be reached or written.
//
//   std::optional<Lease> lease = leases.claim(maker, 30s);  // A new job has only part 0,
//   leases.open(*lease, segment_count);                     // whose holder opens the others.
//   leases.check_in({.lease = lease, ...}, 30s);            // Again and again, to keep it.
//   leases.complete(*lease, frames, bytes);                 // After the last of them the join can be claimed,
//   jobs.end(lease->job_id, {.lease = lease->id, ...});     // whose holder ends the job.
//
// A lease's id is its fence: once its part has been taken back, or its job has ended, no call with it changes anything.
// A job whose parts all come back before one is complete is as new, and any maker may begin it. Times are by the
// database's clock.
#pragma once

#include <set>

#include "server/storage/records/records.hpp"

namespace carom {

class Database;

struct Lease {
  static constexpr std::int64_t kJoin = -1;

  std::string id;
  std::int64_t job = 0, part = 0;
  std::int64_t tries = 0;                 // This claim, and those before it that ran out or failed.
  std::int64_t redos = 0;                 // How often a join has found segments missing.
  std::optional<std::string> checkpoint;  // The lease that stored one for this part.
  std::string job_id, owner;
  std::int64_t priority = 0;
  bool was_queued = false;  // This claim made the job's status running.
  std::int64_t opened = 0;  // The job's segments that were open at the time.

  std::string name() const { return part == kJoin ? "join" : "segment " + std::to_string(part); }
};

struct WorkerReport {
  static constexpr double kPaceUnits = 1e6;  // A pace is stored as a whole number of millionths.

  std::string worker, maker;
  std::optional<std::int64_t> job;  // The job stays set between one part and the next.
  double pace = 0;                  // Frames a second.
  std::optional<Lease> lease;
  std::int64_t frames = 0;  // The frames of the leased part that are drawn.
};

// Keeps a job's parts from being claimed for a time, and then until a worker has that much free disk.
struct Pause {
  std::string reason;
  std::chrono::milliseconds time{};
  std::int64_t free_bytes = INT64_MIN;
};

struct Backlog {
  std::int64_t waiting = 0, held = 0;  // Parts. Segments that are not open yet are waiting too.
  std::int64_t workers = 0;
};

class LeaseStore {
 public:
  using Time = std::chrono::milliseconds;
  enum class LeaseStatus {
    none,
    held,
    foremost,  // No earlier part of the job is held.
  };

  explicit LeaseStore(Database& database) : db_(database) {}

  // Owners take turns: first the one whose jobs have the fewest workers, and then the one who has had the least time.
  // `keeps_owner` puts the owner of `last` before them. Among an owner's jobs that no other maker has begun, it takes
  // the highest priority, and then the oldest. Of that job's parts it takes one that has been tried, or else the one
  // after `last`, one that has been left, or one that lies far from other workers'.
  std::optional<Lease> claim(const std::string& maker, Time time, const std::optional<Lease>& last = std::nullopt,
                             bool keeps_owner = false);
  // Counts a worker's time towards an owner's turn.
  void charge(const std::string& owner, std::chrono::microseconds time);
  // Comes before an owner gets a part to claim. One who had none starts level with the others, so idling earns nothing.
  void enter_queue(const std::string& owner);
  // Sets how many bytes the part may write. They count as used until the part is complete or handed back.
  void reserve(const Lease& lease, std::int64_t bytes);
  // Says that the worker lives, for that long, and renews its lease.
  LeaseStatus check_in(const WorkerReport& report, Time time);
  // Lets the segments before `end` be claimed. With a checkpoint it is for the next one alone.
  void open(const Lease& lease, std::int64_t end, bool has_checkpoint = false);
  bool complete(const Lease& lease, std::int64_t frames, std::int64_t bytes);  // Returns false if the lease is lost.
  void release(const Lease& lease, const std::optional<Pause>& pause = {});    // The try does not count.
  bool give_up(const Lease& lease);  // The try counts. Returns false if it is no longer held.
  // Makes a join wait until these segments have been made again, which is no try.
  void redo(const Lease& lease, const std::vector<std::int64_t>& segments);
  // The job is queued again, unless a part of it is held.
  void set_aside(std::int64_t job);
  // Ends the pauses that are over, given that much free disk. Returns whether there were any.
  bool resume(std::int64_t free_bytes);

  // A lease that has run out holds until it is taken back, and can be renewed until then.
  std::vector<Lease> expired();
  bool take_back(const Lease& lease, const std::optional<Pause>& pause = {});
  // Makes every lease run out, and forgets every worker. The caller must have the database to itself.
  void expire_all();
  // Forgets the workers that have been gone for `patience`. If others are there, jobs that only those could go on with
  // start over. Returns their ids and who began them.
  std::vector<std::pair<std::string, std::string>> restart_stranded(Time patience);

  // Says whether another worker could take the job's next part soon.
  bool has_other_worker(const Lease& lease, const std::string& worker);
  std::optional<std::string> checkpoint_of(std::int64_t job, std::int64_t segment);
  // The lease that made each segment that is done, in order.
  std::vector<std::string> segments_of(std::int64_t job);
  // The leases whose files an unfinished job needs.
  std::set<std::string> in_use(const std::string& job_id);

  void warn(const Lease& lease, const std::string& warning);  // A job keeps its first.
  void store_preview(const Lease& lease, const std::string& jpeg);
  std::optional<std::string> preview(const std::string& job_id);

  Backlog backlog();

 private:
  void begin_job(const Lease& lease, const std::string& maker);
  bool lock_if_held(const Lease& lease);
  bool hand_back(const Lease& lease, std::int64_t tries, const std::optional<Pause>& pause = {});
  void put_back(std::int64_t job, std::int64_t part, std::int64_t tries);
  void start_over(std::int64_t job);

  Database& db_;
};

}  // namespace carom
