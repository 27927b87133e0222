// SQLite is one file on one connection, at which calls take turns. Other processes may have it open too.
#include <fcntl.h>
#include <fmt/core.h>
#include <sqlite3.h>
#include <unistd.h>

#include <mutex>
#include <span>

#include <boost/algorithm/string/erase.hpp>
#include "protocol/base/embedded_file.hpp"
#include "protocol/base/error.hpp"
#include "server/storage/sql/database.hpp"

namespace carom {

std::span<const EmbeddedFile> sqlite_migrations();

namespace {

struct Closer {
  void operator()(sqlite3* connection) const { sqlite3_close(connection); }
  void operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }
};

class SqliteRow final : public Database::Row {
 public:
  explicit SqliteRow(sqlite3_stmt* statement) : statement_(statement) {}

  std::optional<std::int64_t> integer() override {
    const int column = column_++;
    if (sqlite3_column_type(statement_, column) == SQLITE_NULL) return std::nullopt;
    return sqlite3_column_int64(statement_, column);
  }

  std::optional<std::string> text() override {
    const int column = column_++;
    const auto* bytes = reinterpret_cast<const char*>(sqlite3_column_text(statement_, column));
    if (!bytes) return std::nullopt;
    return std::string(bytes, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column)));
  }

 private:
  sqlite3_stmt* statement_;
  int column_ = 0;
};

int bind_argument(sqlite3_stmt* statement, int index, const Database::Argument& argument) {
  if (const auto* number = std::get_if<Database::Argument::Number>(&argument.value); number && *number) {
    return sqlite3_bind_int64(statement, index, **number);
  }
  if (const auto* text = std::get_if<Database::Argument::Text>(&argument.value); text && *text) {
    const std::string_view bytes = **text;
    return sqlite3_bind_text64(statement, index, bytes.empty() ? "" : bytes.data(), bytes.size(), SQLITE_STATIC,
                               SQLITE_UTF8);
  }
  return sqlite3_bind_null(statement, index);
}

std::string without_row_locks(std::string sql) {
  for (const char* lock : {" FOR UPDATE SKIP LOCKED", " FOR UPDATE"}) boost::erase_all(sql, lock);
  return sql;
}

void now_ms(sqlite3_context* context, int, sqlite3_value**) {
  sqlite3_result_int64(context, present_time().time_since_epoch().count());
}

void greatest(sqlite3_context* context, int count, sqlite3_value** values) {
  std::optional<std::int64_t> best;
  for (sqlite3_value* value : std::span(values, static_cast<std::size_t>(count))) {
    if (sqlite3_value_type(value) == SQLITE_NULL) continue;
    if (const std::int64_t number = sqlite3_value_int64(value); !best || number > *best) best = number;
  }
  if (best) sqlite3_result_int64(context, *best);
}

// SQLite has its own only from 3.43, and its length() counts characters.
void octet_length(sqlite3_context* context, int, sqlite3_value** values) {
  sqlite3_result_int64(context, sqlite3_value_bytes(*values));
}

class Sqlite final : public Database {
 public:
  explicit Sqlite(const std::filesystem::path& path) : path_(path), reserve_path_(path.string() + "-reserve") {
    sqlite3* connection = nullptr;
    const int status = sqlite3_open_v2(path.c_str(), &connection, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, nullptr);
    connection_.reset(connection);
    checked(status);
    // FULL syncs each commit, so an accepted job survives a power cut. A short log soon needs no new space.
    run_script(
        "PRAGMA busy_timeout = 5000; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;"
        "PRAGMA wal_autocheckpoint = 100; PRAGMA journal_size_limit = 1048576");
    define("now_ms", 0, now_ms);
    define("octet_length", 1, octet_length);
    define("greatest", -1, greatest);
    fill_reserve();
  }

  void write(const Work& work) override {
    const std::scoped_lock turn(mutex_);
    if (is_in_transaction()) return work();
    transact("BEGIN IMMEDIATE", work);
    fill_reserve();
  }

  // A failed write is tried again in some space that was kept in reserve.
  void write_even_if_full(const Work& work) override {
    const std::scoped_lock turn(mutex_);
    if (is_in_transaction()) return work();
    try {
      return write(work);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::unavailable) throw;
    }
    ::unlink(reserve_path_.c_str());
    has_reserve_ = false;
    write(work);
  }

  void write_unsynced(const Work& work) override {
    const std::scoped_lock turn(mutex_);
    if (is_in_transaction()) return work();
    run_script("PRAGMA synchronous = NORMAL");
    finally([&] { write(work); }, [&] { run_script("PRAGMA synchronous = FULL"); });
  }

  void read(const Work& work) override {
    const std::scoped_lock turn(mutex_);
    is_in_transaction() ? work() : transact("BEGIN", work);
  }

  // A writer has the whole file already.
  void lock(std::string_view) override {}

  std::int64_t bytes() override {
    return integer(
               "SELECT (page_count - freelist_count) * page_size "
               "FROM pragma_page_count, pragma_freelist_count, pragma_page_size")
        .value();
  }

  std::string name() const override { return path_.string(); }

  std::int64_t schema_version() override { return integer("PRAGMA user_version").value(); }

  std::int64_t last_number(const std::string& table) override {
    return integer("SELECT seq FROM sqlite_sequence WHERE name = ?", {table}).value_or(0);
  }

  void load(const std::string& table, std::int64_t last_number, const Work& insert) override {
    set_triggers(0);
    finally(insert, [&] { set_triggers(1); });
    if (last_number == 0) return;
    run("DELETE FROM sqlite_sequence WHERE name = ?", {table});
    run("INSERT INTO sqlite_sequence VALUES (?, ?)", {table, last_number});
  }

 private:
  std::size_t execute(std::string_view sql, const Arguments& arguments, const Reader& reader) override {
    const std::scoped_lock turn(mutex_);
    auto prepared = statements_.find(sql);
    if (prepared == statements_.end()) {
      sqlite3_stmt* made = nullptr;
      checked(sqlite3_prepare_v2(connection_.get(), without_row_locks(std::string(sql)).c_str(), -1, &made, nullptr));
      prepared = statements_.emplace(sql, made).first;
    }
    const auto reset = [](sqlite3_stmt* used) { sqlite3_reset(used); };
    const std::unique_ptr<sqlite3_stmt, decltype(reset)> statement(prepared->second.get());
    int index = 0;
    for (const Argument& argument : arguments) checked(bind_argument(statement.get(), ++index, argument));
    std::size_t rows = 0;
    for (; checked(sqlite3_step(statement.get())) == SQLITE_ROW; ++rows) {
      if (SqliteRow row(statement.get()); reader) reader(row);
    }
    return rows;
  }

  bool is_in_transaction() const { return sqlite3_get_autocommit(connection_.get()) == 0; }

  void transact(std::string_view begin, const Work& work) {
    run(begin);
    try {
      work();
      run("COMMIT");
    } catch (...) {
      // Some faults have rolled the transaction back already.
      sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
      throw;
    }
  }

  void apply_migration(std::int64_t number) override {
    const std::string_view script = sqlite_migrations()[static_cast<std::size_t>(number - 1)].bytes;
    run_script(fmt::format("{}\n; PRAGMA user_version = {}", script, number));
  }

  void set_triggers(int are_on) {
    sqlite3_db_config(connection_.get(), SQLITE_DBCONFIG_ENABLE_TRIGGER, are_on, nullptr);
  }

  // Undoes a setting of the connection however `work` ends.
  static void finally(const Work& work, const Work& undo) {
    try {
      work();
    } catch (...) {
      undo();
      throw;
    }
    undo();
  }

  void fill_reserve() {
    constexpr off_t kReserveBytes = 512 << 10;
    if (has_reserve_) return;
    const int file = ::open(reserve_path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (file < 0) return;
    has_reserve_ = ::posix_fallocate(file, 0, kReserveBytes) == 0;
    ::close(file);
    if (!has_reserve_) ::unlink(reserve_path_.c_str());
  }

  void define(const char* function, int arguments, void (*body)(sqlite3_context*, int, sqlite3_value**)) {
    checked(
        sqlite3_create_function(connection_.get(), function, arguments, SQLITE_UTF8, nullptr, body, nullptr, nullptr));
  }

  void run_script(const std::string& sql) {
    checked(sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr));
  }

  int checked(int status) const {
    if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) return status;
    const bool may_pass = status == SQLITE_FULL || status == SQLITE_IOERR || status == SQLITE_BUSY ||
                          status == SQLITE_PROTOCOL || status == SQLITE_NOMEM;
    throw Error(may_pass ? ErrorCode::unavailable : ErrorCode::failed,
                fmt::format("cannot use {}: {}", name(), sqlite3_errmsg(connection_.get())));
  }

  std::filesystem::path path_, reserve_path_;
  bool has_reserve_ = false;
  std::recursive_mutex mutex_;
  std::unique_ptr<sqlite3, Closer> connection_;
  std::map<std::string, std::unique_ptr<sqlite3_stmt, Closer>, std::less<>> statements_;
};

}  // namespace

std::unique_ptr<Database> open_sqlite(const std::filesystem::path& path) { return std::make_unique<Sqlite>(path); }

}  // namespace carom
