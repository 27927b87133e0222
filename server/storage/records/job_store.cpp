#include "server/storage/records/job_store.hpp"

#include "server/storage/records/lease_store.hpp"
#include "server/storage/sql/database.hpp"

namespace carom {
namespace {

using Number = std::optional<std::int64_t>;  // A job's row, if there is one.

const std::string kReserved =
    "SELECT coalesce(sum(bytes), 0) FROM job_parts INDEXED BY job_parts_held WHERE state = 'held'";

class SqlJobStore final : public JobStore {
 public:
  explicit SqlJobStore(Database& database) : db_(database) {}

  std::optional<Job> add(const Job& job, std::int64_t most_unfinished, Number most_of_owner) override {
    std::optional<Job> added;
    db_.write([&] {
      db_.lock("new job");
      added = job.idempotency_key ? find_by_key(job.owner, *job.idempotency_key) : std::nullopt;
      if (added || !has_place(job.owner, most_unfinished)) return;
      if (most_of_owner && unfinished_of(job.owner) >= *most_of_owner) return;
      const Number number = db_.integer(
          "INSERT INTO jobs (id, owner, name, format, priority, segments, total, created_at, idempotency_key, "
          "fingerprint, webhook, max_owner_bytes) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING number",
          {job.id, job.owner, job.name, job.format, job.priority, job.segments, job.total, job.created_at,
           job.idempotency_key, job.fingerprint, job.webhook, job.max_owner_bytes});
      db_.run("INSERT INTO job_requests VALUES (?, ?)", {number, job.request});
      LeaseStore(db_).enter_queue(job.owner);
      db_.run("INSERT INTO job_parts (job, part, owner, priority) VALUES (?, 0, ?, ?)",
              {number, job.owner, job.priority});
      for (const auto& [key, value] : job.labels) {
        db_.run("INSERT INTO job_labels VALUES (?, ?, ?)", {number, key, value});
      }
      added = job;
    });
    return added;
  }

  std::int64_t unfinished_of(const std::string& owner) override {
    return db_
        .integer(
            "SELECT count(*) FROM jobs INDEXED BY jobs_by_status WHERE status IN ('queued', 'running') AND owner = ?",
            {owner})
        .value();
  }

  std::optional<Job> find(const std::string& id) override {
    return read(db_.integer("SELECT number FROM jobs WHERE id = ?", {id}));
  }

  std::optional<Job> find_by_key(const std::string& owner, const std::string& key) override {
    return read(db_.integer("SELECT number FROM jobs WHERE owner = ? AND idempotency_key = ?", {owner, key}));
  }

  Page<Job> list(const JobFilter& filter, PageRequest request) override {
    constexpr std::size_t kMostBytes = 4 << 20;  // A page of huge scenes ends early.
    Page<Job> page;
    db_.read([&] {
      page = {.next = newest_match(filter, request.cursor)};
      for (std::size_t bytes = 0; page.next && page.items.size() < request.limit && bytes < kMostBytes;) {
        page.items.push_back(read(page.next).value());
        bytes += page.items.back().request.size();
        page.next = newest_match(filter, *page.next - 1);
      }
    });
    return page;
  }

  bool remove(const std::string& id) override {
    return change("DELETE FROM jobs WHERE id = ? RETURNING number", {id}).has_value();
  }

  bool end(const std::string& id, const JobEnding& ending) override {
    bool has_ended = false;
    db_.write_even_if_full([&] {
      const Number number =
          db_.integer("SELECT number FROM jobs WHERE id = ? AND finished_at IS NULL FOR UPDATE", {id});
      has_ended = number && (!ending.lease || db_.integer("SELECT 1 FROM job_parts INDEXED BY job_parts_held "
                                                          "WHERE job = ? AND lease = ? AND state = 'held'",
                                                          {number, ending.lease}));
      if (!has_ended) return;
      db_.run(
          "UPDATE jobs SET status = ?1, error = ?2, frames = greatest(frames, ?3), bytes = ?4, "
          "finished_at = greatest(started_at, ?5), delivery_due = CASE WHEN webhook IS NOT NULL THEN ?5 END, "
          "result_lease = ?6, waiting = NULL WHERE number = ?7",
          {name_of(ending.status), ending.error, ending.frames, ending.bytes, present_time(), ending.lease.value_or(""),
           number});
      db_.run("DELETE FROM job_parts WHERE job = ?", {number});
      db_.run("DELETE FROM job_previews WHERE job = ?", {number});
    });
    return has_ended;
  }

  void recover_deliveries() override {
    const Timestamp now = present_time();
    change("UPDATE jobs SET delivery_due = ?1 WHERE delivery_due BETWEEN ?1 AND ?2", {now, now + kDeliveryLease});
  }

  std::optional<Job> claim_delivery() override {
    const Timestamp now = present_time();
    return read(
        change("UPDATE jobs SET delivery_due = ? WHERE number = "
               "(SELECT number FROM jobs WHERE delivery_due <= ? ORDER BY delivery_due LIMIT 1 FOR UPDATE SKIP LOCKED) "
               "RETURNING number",
               {now + kDeliveryLease, now}));
  }

  void record_delivery(const std::string& id, const WebhookDelivery& delivery, std::optional<Timestamp> due) override {
    change(
        "UPDATE jobs SET delivery_status = ?, delivery_attempts = ?, delivery_error = ?, delivery_due = ? "
        "WHERE id = ?",
        {name_of(delivery.status), delivery.attempts, delivery.error, due, id});
  }

  std::optional<Timestamp> next_delivery() override {
    std::optional<Timestamp> due;
    db_.run("SELECT min(delivery_due) FROM jobs WHERE delivery_due IS NOT NULL", {},
            [&](Database::Row& row) { due = row.time(); });
    return due;
  }

  std::vector<std::string> ended_before(Timestamp time) override {
    return db_.texts("SELECT id FROM jobs WHERE finished_at < ? AND delivery_due IS NULL LIMIT 100", {time});
  }

  std::int64_t bytes_used() override {
    return db_.integer("SELECT CAST(bytes + (" + kReserved + ") AS bigint) FROM job_totals").value() + db_.bytes();
  }

  std::int64_t most_bytes() override { return db_.integer("SELECT most_bytes FROM job_totals").value(); }

  void set_most_bytes(std::int64_t bytes) override {
    change("UPDATE job_totals SET most_bytes = ?1 WHERE most_bytes <> ?1", {bytes});
  }

  std::int64_t bytes_of(const std::string& owner) override {
    const std::string stored =
        "SELECT coalesce(sum(bytes + octet_length(request)), 0) FROM jobs JOIN job_requests ON job = number";
    return db_
        .integer("SELECT CAST((" + stored + " WHERE owner = ?1) + (" + kReserved + " AND owner = ?1) AS bigint)",
                 {owner})
        .value();
  }

 private:
  // A full queue still takes the jobs of an owner who has less than an equal share, so no owner can lock others out.
  bool has_place(const std::string& owner, std::int64_t most) {
    const std::string unfinished = " FROM jobs INDEXED BY jobs_by_status WHERE status IN ('queued', 'running')";
    if (db_.integer("SELECT count(*)" + unfinished) < most) return true;
    const Number others = db_.integer("SELECT count(DISTINCT owner)" + unfinished + " AND owner <> ?", {owner});
    return unfinished_of(owner) < most / (others.value() + 1);
  }

  // Runs one statement that moves a job on, and gives what it returns.
  Number change(std::string_view sql, const Database::Arguments& arguments) {
    Number returned;
    db_.write_even_if_full([&] { returned = db_.integer(sql, arguments); });
    return returned;
  }

  std::optional<Job> read(Number number) {
    std::optional<Job> job;
    db_.read([&] {
      db_.run(
          "SELECT id, owner, name, request, format, priority, segments, max_owner_bytes, status, frames, total, bytes, "
          "result_lease, error, warning, waiting, created_at, started_at, finished_at, idempotency_key, fingerprint, "
          "webhook, delivery_status, delivery_attempts, delivery_error "
          "FROM jobs JOIN job_requests ON job = number WHERE number = ?",
          {number}, [&](Database::Row& row) {
            job = {.id = row.text().value(),
                   .owner = row.text().value(),
                   .name = row.text(),
                   .request = row.text().value(),
                   .format = row.text().value(),
                   .priority = row.integer().value(),
                   .segments = row.integer().value(),
                   .max_owner_bytes = row.integer(),
                   .status = status_named<JobStatus>(kJobStatuses, row.text().value()),
                   .frames = row.integer().value(),
                   .total = row.integer().value(),
                   .bytes = row.integer().value(),
                   .result_lease = row.text().value(),
                   .error = row.text(),
                   .warning = row.text(),
                   .waiting = row.text(),
                   .created_at = row.time().value(),
                   .started_at = row.time(),
                   .finished_at = row.time(),
                   .idempotency_key = row.text(),
                   .fingerprint = row.text(),
                   .webhook = row.text(),
                   .delivery = {.status = status_named<DeliveryStatus>(kDeliveryStatuses, row.text().value()),
                                .attempts = row.integer().value(),
                                .error = row.text()}};
          });
      if (!job) return;
      if (job->status == JobStatus::running) add_work_under_way(*job, number);
      db_.run("SELECT key, value FROM job_labels WHERE job = ?", {number}, [&](Database::Row& row) {
        std::string key = row.text().value();
        job->labels.emplace(std::move(key), row.text().value());
      });
    });
    return job;
  }

  void add_work_under_way(Job& job, Number number) {
    db_.run(
        "SELECT (SELECT CAST(sum(frames) AS bigint) FROM job_parts INDEXED BY job_parts_held "
        "WHERE job = ?1 AND state = 'held'), "
        "(SELECT CAST(sum(pace) AS bigint) FROM job_workers WHERE job = ?1 AND expires > now_ms())",
        {number}, [&](Database::Row& row) {
          job.frames += row.integer().value_or(0);
          const double pace = static_cast<double>(row.integer().value_or(0)) / WorkerReport::kPaceUnits;
          if (pace > 0) job.eta = static_cast<double>(job.total - job.frames) / pace;
        });
  }

  // The newest job, up to `most`, that passes the filter. Each condition has an index in the order of the jobs, and in
  // turn lowers the bound to its own newest job, until all agree. So the cost follows the rarest condition, where a
  // join would walk through every job of the one that the planner happened to put first.
  Number newest_match(const JobFilter& filter, std::int64_t most) {
    Number bound = db_.integer("SELECT max(number) FROM jobs WHERE number <= ?", {most});
    for (Number before; bound && bound != before;) {
      before = bound;
      if (!filter.statuses.empty()) bound = newest_with(filter.statuses, *bound);
      if (filter.owner) {
        bound = db_.integer("SELECT max(number) FROM jobs WHERE owner = ? AND number <= ?", {filter.owner, bound});
      }
      for (const auto& [key, value] : filter.labels) {
        bound = db_.integer("SELECT max(job) FROM job_labels WHERE key = ? AND value = ? AND job <= ?",
                            {key, value, bound});
      }
    }
    return bound;
  }

  Number newest_with(const std::vector<JobStatus>& statuses, std::int64_t most) {
    Number newest;
    for (const JobStatus status : statuses) {
      newest = std::max(newest, db_.integer("SELECT max(number) FROM jobs WHERE status = ? AND number <= ?",
                                            {name_of(status), most}));
    }
    return newest;
  }

  Database& db_;
};

}  // namespace

std::unique_ptr<JobStore> make_job_store(Database& database) { return std::make_unique<SqlJobStore>(database); }

}  // namespace carom
