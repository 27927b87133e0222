// A transaction keeps one of the pool's connections for its thread. Any other statement borrows one for a moment.
#include <fmt/core.h>

#include <span>
#include <thread>

#include "protocol/base/embedded_file.hpp"
#include "server/storage/sql/postgres_pool.hpp"

namespace carom {

std::span<const EmbeddedFile> postgres_migrations();

namespace {

using postgres::Connection;

class Postgres final : public Database {
 public:
  explicit Postgres(const std::string& url) : name_(postgres::public_name(url)), pool_(url) {}

  void write(const Work& work) override { transact("BEGIN", work); }
  void write_unsynced(const Work& work) override { transact("BEGIN; SET LOCAL synchronous_commit = off", work); }
  void read(const Work& work) override { transact("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY", work); }
  void lock(std::string_view name) override { run("SELECT pg_advisory_xact_lock(hashtextextended(?, 0))", {name}); }

  // The query looks at every file of every table, which is too slow for each segment of each job.
  std::int64_t bytes() override {
    const Timestamp now = present_time();
    if (const std::scoped_lock turn(mutex_); now - measured_at_ < std::chrono::seconds{5}) return bytes_;
    const std::optional<std::int64_t> measured = integer(
        "SELECT sum(pg_total_relation_size(oid)) FROM pg_class "
        "WHERE relkind = 'r' AND relnamespace = (SELECT relnamespace FROM pg_class WHERE oid = 'jobs'::regclass)");
    const std::scoped_lock turn(mutex_);
    measured_at_ = now;
    return bytes_ = measured.value_or(0);
  }

  std::string name() const override { return name_; }

  std::int64_t schema_version() override {
    // Unlike a look-up by name, this sees a table that was made while the transaction waited for its lock.
    const bool has_table =
        run("SELECT 1 FROM pg_tables WHERE schemaname = current_schema() AND tablename = 'layout'") > 0;
    return has_table ? integer("SELECT max(number) FROM layout").value_or(0) : 0;
  }

  void scan(std::string_view sql, const Reader& reader) override {
    Connection& connection = *transaction();
    connection.lift_time_limits();
    connection.run(fmt::format("DECLARE scan NO SCROLL CURSOR FOR {}", sql));
    while (connection.run("FETCH 100 FROM scan").read(reader) > 0) {
    }
    connection.run("CLOSE scan");
  }

  std::int64_t last_number(const std::string& table) override {
    return integer(fmt::format("SELECT pg_sequence_last_value({}) {}", kSequence, kNumberedColumn), {table})
        .value_or(0);
  }

  void load(const std::string& table, std::int64_t last_number, const Work& insert) override {
    transaction()->lift_time_limits();
    run(fmt::format("ALTER TABLE {} DISABLE TRIGGER USER", table));
    insert();
    run(fmt::format("ALTER TABLE {} ENABLE TRIGGER USER", table));
    if (last_number > 0) run(fmt::format("SELECT setval({}, ?2) {}", kSequence, kNumberedColumn), {table, last_number});
  }

 private:
  static constexpr std::string_view kSequence = "pg_get_serial_sequence(?1, attname)::regclass";
  static constexpr std::string_view kNumberedColumn =
      "FROM pg_attribute WHERE attrelid = ?1::regclass AND attidentity <> ''";

  std::size_t execute(std::string_view sql, const Arguments& arguments, const Reader& reader) override {
    if (Connection* connection = transaction()) return connection->run(sql, arguments).read(reader);
    postgres::Rows rows(nullptr);
    retry_collisions([&] { rows = pool_.borrow()->run(sql, arguments); });
    return rows.read(reader);
  }

  void lock_schema() override {
    transaction()->lift_time_limits();
    lock("layout");
  }

  void apply_migration(std::int64_t number) override {
    run("CREATE TABLE IF NOT EXISTS layout (number bigint PRIMARY KEY)");
    transaction()->run_script(std::string(postgres_migrations()[static_cast<std::size_t>(number - 1)].bytes));
    run("INSERT INTO layout VALUES (?)", {number});
  }

  void transact(const char* begin, const Work& work) {
    if (transaction()) return work();
    retry_collisions([&] {
      const postgres::Pool::Loan connection = pool_.borrow();
      set_transaction(connection.get());
      try {
        connection->run_script(begin);
        work();
        connection->commit();
      } catch (...) {
        set_transaction(nullptr);
        connection->roll_back();
        throw;
      }
      set_transaction(nullptr);
    });
  }

  static void retry_collisions(const Work& attempt) {
    constexpr int kMostTries = 6;
    for (int tries = 1;; ++tries) {
      try {
        return attempt();
      } catch (const postgres::Collision&) {
        if (tries == kMostTries) throw;
      }
      std::this_thread::sleep_for(std::chrono::milliseconds{2 << tries});
    }
  }

  // Gives this thread's transaction, or null.
  Connection* transaction() {
    const std::scoped_lock turn(mutex_);
    const auto found = transactions_.find(std::this_thread::get_id());
    return found == transactions_.end() ? nullptr : found->second;
  }

  void set_transaction(Connection* connection) {
    const std::scoped_lock turn(mutex_);
    transactions_.erase(std::this_thread::get_id());
    if (connection) transactions_.emplace(std::this_thread::get_id(), connection);
  }

  const std::string name_;
  postgres::Pool pool_;
  std::mutex mutex_;
  std::map<std::thread::id, Connection*> transactions_;
  Timestamp measured_at_;
  std::int64_t bytes_ = 0;
};

}  // namespace

std::unique_ptr<Database> open_postgres(const std::string& url) { return std::make_unique<Postgres>(url); }

}  // namespace carom
