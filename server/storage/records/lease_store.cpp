// All of a job's workers meet at its row. So claiming and completing, which they do all the time, lock their part first
// and that row last, if at all. The rest lock that row first. The rare deadlock between the two is tried again.
#include "server/storage/records/lease_store.hpp"

#include <fmt/core.h>

#include <cmath>

#include "server/runtime/crypto.hpp"
#include "server/storage/sql/database.hpp"

namespace carom {
namespace {

// A part's rank is its column `appeal`. First come parts that were tried, then those after a finished one. Any other
// has the greatest power of two that divides its number, so that newcomers start half way between the workers that are
// there, and each gets a long run.
constexpr std::int64_t kRankOfTried = INT64_MAX, kRankOfLeft = INT64_MAX - 1;

constexpr std::string_view kLeaseColumns = "lease, job, part, tries, redos, checkpoint";

Lease read_lease(Database::Row& row) {
  return {.id = row.text().value(),
          .job = row.integer().value(),
          .part = row.integer().value(),
          .tries = row.integer().value(),
          .redos = row.integer().value(),
          .checkpoint = row.text()};
}

// A claim's arguments are the maker, the lease, its time and the owner, and for kClaimNext the wanted job and part.
std::string claim_of(std::string_view condition) {
  return fmt::format(
      "UPDATE job_parts SET state = 'held', lease = ?2, expires = now_ms() + ?3, tries = tries + 1 WHERE (job, part) = "
      "(SELECT job, part FROM job_parts {} FOR UPDATE SKIP LOCKED) RETURNING {}",
      condition, kLeaseColumns);
}

const std::string kFirstInLine =
    "INDEXED BY job_parts_waiting WHERE state = 'waiting' AND owner = ?4 AND maker IN ('', ?1) "
    "ORDER BY priority DESC, job, appeal DESC, part LIMIT 1";
// A worker leaves its run for a part that has been tried, or the one that failed at it would get every try.
const std::string kClaimNext = claim_of(
    "WHERE job = ?5 AND part = ?6 AND state = 'waiting' "
    "AND ?5 = (SELECT CASE WHEN tries = 0 THEN job END FROM job_parts " +
    kFirstInLine + ")");
const std::string kClaimAny = claim_of(kFirstInLine);

// These go on from a query of job_owners AS o.
const std::string kWaitingParts =
    "FROM job_parts INDEXED BY job_parts_waiting WHERE state = 'waiting' AND owner = o.owner";
const std::string kHeldParts = "FROM job_parts INDEXED BY job_parts_held WHERE state = 'held' AND owner = o.owner";
const std::string kOwnersInLine = fmt::format(
    "SELECT owner FROM job_owners AS o WHERE EXISTS (SELECT 1 {} AND maker IN ('', ?1)) "
    "ORDER BY owner = ?2 DESC, (SELECT count(*) {}), used, owner",
    kWaitingParts, kHeldParts);
const std::string kOwnersInQueue =
    fmt::format("FROM job_owners AS o WHERE (EXISTS (SELECT 1 {}) OR EXISTS (SELECT 1 {}))", kWaitingParts, kHeldParts);

}  // namespace

// If a power cut loses a claim, its lease is merely not held.
std::optional<Lease> LeaseStore::claim(const std::string& maker, Time time, const std::optional<Lease>& last,
                                       bool keeps_owner) {
  const std::string id = random_hex(8);
  std::optional<Lease> lease;
  db_.write_unsynced([&] {
    lease.reset();
    const auto keep = [&](Database::Row& row) { lease = read_lease(row); };
    for (const std::string& owner :
         db_.texts(kOwnersInLine, {maker, last && keeps_owner ? last->owner : std::string()})) {
      if (last && last->owner == owner)
        db_.run(kClaimNext, {maker, id, time.count(), owner, last->job, last->part + 1}, keep);
      if (!lease) db_.run(kClaimAny, {maker, id, time.count(), owner}, keep);
      if (lease) break;
    }
    if (!lease) return;
    db_.run("SELECT id, owner, priority, opened, status = 'queued' FROM jobs WHERE number = ?", {lease->job},
            [&](Database::Row& row) {
              lease->job_id = row.text().value();
              lease->owner = row.text().value();
              lease->priority = row.integer().value();
              lease->opened = row.integer().value();
              lease->was_queued = row.integer() == 1;
            });
    if (lease->was_queued) begin_job(*lease, maker);
  });
  return lease;
}

void LeaseStore::charge(const std::string& owner, std::chrono::microseconds time) {
  db_.write_unsynced([&] { db_.run("UPDATE job_owners SET used = used + ? WHERE owner = ?", {time.count(), owner}); });
}

void LeaseStore::enter_queue(const std::string& owner) {
  if (db_.run("SELECT 1 " + kOwnersInQueue + " AND owner = ?", {owner}) > 0) return;
  const std::int64_t least = db_.integer("SELECT min(used) " + kOwnersInQueue).value_or(0);
  db_.run("INSERT INTO job_owners VALUES (?1, ?2) ON CONFLICT (owner) DO UPDATE SET used = ?2", {owner, least});
}

void LeaseStore::reserve(const Lease& lease, std::int64_t bytes) {
  db_.write_unsynced([&] {
    db_.run("UPDATE job_parts SET bytes = ? WHERE job = ? AND part = ? AND lease = ? AND state = 'held'",
            {bytes, lease.job, lease.part, lease.id});
  });
}

// A job with no maker has one part, so two makers cannot both begin it.
void LeaseStore::begin_job(const Lease& lease, const std::string& maker) {
  db_.run(
      "UPDATE jobs SET status = 'running', maker = ?, "
      "started_at = coalesce(started_at, greatest(created_at, now_ms())) WHERE number = ? AND finished_at IS NULL",
      {maker, lease.job});
  db_.run("UPDATE job_parts SET maker = ? WHERE job = ? AND part = ?", {maker, lease.job, lease.part});
}

LeaseStore::LeaseStatus LeaseStore::check_in(const WorkerReport& report, Time time) {
  LeaseStatus status = LeaseStatus::none;
  db_.write_unsynced([&] {
    status = LeaseStatus::none;
    db_.run(
        "INSERT INTO job_workers VALUES (?1, ?2, ?3, ?4, now_ms() + ?5) ON CONFLICT (id) "
        "DO UPDATE SET job = excluded.job, pace = excluded.pace, expires = excluded.expires",
        {report.worker, report.maker, report.job, std::llround(report.pace * WorkerReport::kPaceUnits), time.count()});
    if (!report.lease) return;
    const Lease& lease = *report.lease;
    const std::optional<std::int64_t> foremost = db_.integer(
        "UPDATE job_parts SET expires = now_ms() + ?4, frames = ?5 "
        "WHERE job = ?1 AND part = ?2 AND lease = ?3 AND state = 'held' "
        "RETURNING (SELECT min(part) FROM job_parts INDEXED BY job_parts_held WHERE job = ?1 AND state = 'held')",
        {lease.job, lease.part, lease.id, time.count(), report.frames});
    if (foremost) status = foremost == lease.part ? LeaseStatus::foremost : LeaseStatus::held;
  });
  return status;
}

void LeaseStore::open(const Lease& lease, std::int64_t end, bool has_checkpoint) {
  const std::optional<std::string> checkpoint = has_checkpoint ? std::optional{lease.id} : std::nullopt;
  db_.write_even_if_full([&] {
    if (!lock_if_held(lease)) return;
    db_.run(
        "WITH RECURSIVE wanted (part) AS (SELECT opened FROM jobs WHERE number = ?1 AND opened < ?2 "
        "UNION ALL SELECT part + 1 FROM wanted WHERE part + 1 < ?2) "
        "INSERT INTO job_parts (job, part, owner, priority, maker, appeal, checkpoint) "
        "SELECT number, part, owner, priority, maker, part & (0 - part), ?3 FROM wanted, jobs WHERE number = ?1",
        {lease.job, end, checkpoint});
    db_.run("UPDATE jobs SET opened = greatest(opened, ?) WHERE number = ?", {end, lease.job});
  });
}

bool LeaseStore::complete(const Lease& lease, std::int64_t frames, std::int64_t bytes) {
  bool was_held = false;
  db_.write_even_if_full([&] {
    was_held = db_.run(
                   "UPDATE job_parts SET state = 'done', frames = ?, bytes = ? "
                   "WHERE job = ? AND part = ? AND lease = ? AND state = 'held' RETURNING 1",
                   {frames, bytes, lease.job, lease.part, lease.id}) > 0;
    if (!was_held) return;
    db_.run("UPDATE job_parts SET appeal = greatest(appeal, ?) WHERE job = ? AND part = ? AND state = 'waiting'",
            {kRankOfLeft, lease.job, lease.part + 1});
    // Waiters for a named lock are woken one by one. Waiters for a row would all be woken, at each change of it.
    db_.lock("job " + lease.job_id);
    bool has_more = false, is_paused = false;
    db_.run(
        "UPDATE jobs SET status = 'running', frames = frames + ?, bytes = bytes + ? WHERE number = ? "
        "RETURNING total > frames, waiting IS NOT NULL",
        {frames, bytes, lease.job}, [&](Database::Row& row) {
          has_more = row.integer() == 1;
          is_paused = row.integer() == 1;
        });
    if (is_paused) set_aside(lease.job);
    if (has_more) return;
    db_.run(
        "INSERT INTO job_parts (job, part, owner, priority, maker) SELECT number, ?, owner, priority, maker FROM jobs "
        "WHERE number = ? ON CONFLICT (job, part) DO UPDATE SET state = 'waiting'",
        {Lease::kJoin, lease.job});
  });
  return was_held;
}

void LeaseStore::release(const Lease& lease, const std::optional<Pause>& pause) {
  hand_back(lease, lease.tries - 1, pause);
}

bool LeaseStore::give_up(const Lease& lease) { return hand_back(lease, lease.tries); }

void LeaseStore::redo(const Lease& lease, const std::vector<std::int64_t>& segments) {
  db_.write([&] {
    if (!lock_if_held(lease)) return;
    db_.run(
        "UPDATE job_parts SET state = 'blocked', lease = NULL, tries = tries - 1, redos = redos + 1 "
        "WHERE job = ? AND part = ?",
        {lease.job, lease.part});
    for (const std::int64_t segment : segments) {
      db_.run(
          "UPDATE jobs SET frames = jobs.frames - lost.frames, bytes = jobs.bytes - lost.bytes FROM job_parts AS lost "
          "WHERE number = ?1 AND lost.job = ?1 AND lost.part = ?2",
          {lease.job, segment});
      put_back(lease.job, segment, 0);
    }
    set_aside(lease.job);
  });
}

void LeaseStore::set_aside(std::int64_t job) {
  db_.run(
      "UPDATE jobs SET status = 'queued' WHERE number = ?1 AND status = 'running' "
      "AND NOT EXISTS (SELECT 1 FROM job_parts INDEXED BY job_parts_held WHERE job = ?1 AND state = 'held')",
      {job});
}

bool LeaseStore::resume(std::int64_t free_bytes) {
  const std::string due = " WHERE waiting IS NOT NULL AND resume_at <= now_ms() AND resume_bytes <= ?";
  if (db_.run("SELECT 1 FROM jobs INDEXED BY jobs_paused" + due + " LIMIT 1", {free_bytes}) == 0) return false;
  db_.write_even_if_full([&] {
    std::vector<std::pair<std::int64_t, std::string>> jobs;
    db_.run("UPDATE jobs SET waiting = NULL" + due + " RETURNING number, owner", {free_bytes}, [&](Database::Row& row) {
      const std::int64_t number = row.integer().value();
      jobs.emplace_back(number, row.text().value());
    });
    for (const auto& [number, owner] : jobs) {
      enter_queue(owner);
      db_.run("UPDATE job_parts SET state = 'waiting' WHERE job = ? AND state = 'paused'", {number});
    }
  });
  return true;
}

std::vector<Lease> LeaseStore::expired() {
  std::vector<Lease> leases;
  db_.run(fmt::format("SELECT {}, id FROM job_parts INDEXED BY job_parts_held JOIN jobs ON number = job "
                      "WHERE state = 'held' AND expires <= now_ms()",
                      kLeaseColumns),
          {}, [&](Database::Row& row) {
            leases.push_back(read_lease(row));
            leases.back().job_id = row.text().value();
          });
  return leases;
}

bool LeaseStore::take_back(const Lease& lease, const std::optional<Pause>& pause) {
  bool is_taken = false;
  db_.write_even_if_full([&] {
    is_taken =
        lock_if_held(lease) && db_.integer("SELECT expires <= now_ms() FROM job_parts WHERE job = ? AND part = ?",
                                           {lease.job, lease.part}) == 1;
    if (is_taken) hand_back(lease, lease.tries, pause);
  });
  return is_taken;
}

void LeaseStore::expire_all() {
  db_.write_even_if_full([&] {
    db_.run("UPDATE jobs SET status = 'queued' WHERE status = 'running'");
    db_.run("UPDATE job_parts SET expires = 0 WHERE state = 'held'");
    db_.run("DELETE FROM job_workers");
  });
}

std::vector<std::pair<std::string, std::string>> LeaseStore::restart_stranded(Time patience) {
  std::vector<std::pair<std::string, std::string>> restarted;
  db_.write([&] {
    restarted.clear();
    db_.run("DELETE FROM job_workers WHERE expires < now_ms() - ?", {patience.count()});
    db_.run(
        "SELECT id, maker FROM jobs INDEXED BY jobs_by_maker WHERE finished_at IS NULL AND maker <> '' "
        "AND maker NOT IN (SELECT maker FROM job_workers) "
        "AND EXISTS (SELECT 1 FROM job_workers WHERE expires > now_ms()) "
        "AND number NOT IN (SELECT job FROM job_parts WHERE state = 'held') FOR UPDATE SKIP LOCKED",
        {}, [&](Database::Row& row) {
          std::string id = row.text().value();
          restarted.emplace_back(std::move(id), row.text().value());
        });
    for (const auto& [id, maker] : restarted) {
      start_over(db_.integer("SELECT number FROM jobs WHERE id = ?", {id}).value());
    }
  });
  return restarted;
}

bool LeaseStore::has_other_worker(const Lease& lease, const std::string& worker) {
  return db_
      .integer(
          "SELECT 1 FROM job_workers WHERE id <> ?1 AND expires > now_ms() AND (job IS NULL OR job = ?2) "
          "AND maker = (SELECT maker FROM jobs WHERE number = ?2) LIMIT 1",
          {worker, lease.job})
      .has_value();
}

std::optional<std::string> LeaseStore::checkpoint_of(std::int64_t job, std::int64_t segment) {
  return db_.text("SELECT checkpoint FROM job_parts WHERE job = ? AND part = ?", {job, segment});
}

std::vector<std::string> LeaseStore::segments_of(std::int64_t job) {
  return db_.texts("SELECT lease FROM job_parts WHERE job = ? AND state = 'done' ORDER BY part", {job});
}

std::set<std::string> LeaseStore::in_use(const std::string& job_id) {
  std::set<std::string> leases;
  db_.run(
      "SELECT lease, checkpoint FROM job_parts WHERE job = (SELECT number FROM jobs WHERE id = ?) "
      "AND (lease IS NOT NULL OR checkpoint IS NOT NULL)",
      {job_id}, [&](Database::Row& row) {
        for (const std::optional<std::string>& lease : {row.text(), row.text()}) {
          if (lease) leases.insert(*lease);
        }
      });
  return leases;
}

void LeaseStore::warn(const Lease& lease, const std::string& warning) {
  db_.write_even_if_full([&] {
    if (!lock_if_held(lease)) return;
    db_.run("UPDATE jobs SET warning = ? WHERE number = ? AND warning IS NULL", {warning, lease.job});
  });
}

void LeaseStore::store_preview(const Lease& lease, const std::string& jpeg) {
  db_.write_unsynced([&] {
    if (!lock_if_held(lease)) return;
    db_.run("INSERT INTO job_previews VALUES (?, ?) ON CONFLICT (job) DO UPDATE SET jpeg = excluded.jpeg",
            {lease.job, jpeg});
  });
}

std::optional<std::string> LeaseStore::preview(const std::string& job_id) {
  return db_.text("SELECT jpeg FROM job_previews JOIN jobs ON number = job WHERE id = ?", {job_id});
}

Backlog LeaseStore::backlog() {
  Backlog backlog;
  db_.run("SELECT waiting, held, workers FROM job_backlog", {}, [&](Database::Row& row) {
    backlog = {.waiting = row.integer().value(), .held = row.integer().value(), .workers = row.integer().value()};
  });
  return backlog;
}

// Two statements, as the second must see what was committed while the first waited.
bool LeaseStore::lock_if_held(const Lease& lease) {
  db_.run("SELECT 1 FROM jobs WHERE number = ? FOR UPDATE", {lease.job});
  return db_.run("SELECT 1 FROM job_parts WHERE job = ? AND part = ? AND lease = ? AND state = 'held'",
                 {lease.job, lease.part, lease.id}) > 0;
}

bool LeaseStore::hand_back(const Lease& lease, std::int64_t tries, const std::optional<Pause>& pause) {
  bool was_held = false;
  db_.write_even_if_full([&] {
    was_held = lock_if_held(lease);
    if (!was_held) return;
    put_back(lease.job, lease.part, tries);
    set_aside(lease.job);
    if (db_.integer("SELECT 1 FROM jobs WHERE number = ?1 AND frames = 0 "
                    "AND NOT EXISTS (SELECT 1 FROM job_parts WHERE job = ?1 AND state = 'held')",
                    {lease.job})) {
      start_over(lease.job);
    }
    if (!pause) return;
    db_.run("UPDATE job_parts SET state = 'paused' WHERE job = ? AND state = 'waiting'", {lease.job});
    db_.run("UPDATE jobs SET waiting = ?, resume_at = now_ms() + ?, resume_bytes = ? WHERE number = ?",
            {pause->reason, pause->time.count(), pause->free_bytes, lease.job});
  });
  return was_held;
}

void LeaseStore::put_back(std::int64_t job, std::int64_t part, std::int64_t tries) {
  db_.run(
      "UPDATE job_parts SET state = 'waiting', lease = NULL, frames = 0, bytes = 0, tries = ?, appeal = ? "
      "WHERE job = ? AND part = ?",
      {tries, tries > 0 ? kRankOfTried : kRankOfLeft, job, part});
}

// The first part keeps the tries that came to nothing, or a job that kills each worker at once would never fail.
void LeaseStore::start_over(std::int64_t job) {
  db_.run("UPDATE jobs SET status = 'queued', maker = '', frames = 0, bytes = 0, opened = 1 WHERE number = ?", {job});
  db_.run("DELETE FROM job_parts WHERE job = ? AND part <> 0", {job});
  db_.run(
      "UPDATE job_parts SET maker = '', state = 'waiting', lease = NULL, frames = 0, bytes = 0, "
      "tries = CASE WHEN state = 'done' THEN 0 ELSE tries END WHERE job = ?",
      {job});
}

}  // namespace carom
