// A SQL database, SQLite or PostgreSQL, so that each store is written once and runs on both. Any thread may use it.
//
//   database.write([&] {
//     database.lock("scene " + name);
//     if (!database.integer("SELECT 1 FROM scenes WHERE name = ?", {name})) database.run("INSERT ...", {name});
//   });
//
// Write the SQL that the two share (CASE, RETURNING, ON CONFLICT, UPDATE FROM, WITH), and besides:
//
//   ? or ?1                             an argument
//   now_ms()                            the database's clock, the one that machines can agree on
//   greatest(a, b)                      which passes over nulls
//   octet_length(t)                     the bytes of a text that is not null
//   FOR UPDATE [SKIP LOCKED]            left out for SQLite, whose writers take turns
//   INDEXED BY i                        left out for PostgreSQL
//
// Columns are 64-bit integers or text, and text may hold any bytes. The schema is made by the numbered files in
// migrations/sqlite/ and migrations/postgres/, which must give the same tables and columns.
//
// A call throws `unavailable` if the database cannot be reached, is busy or is full, and `failed` for any other fault.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <variant>

#include "server/storage/records/records.hpp"

namespace carom {

class Database {
 public:
  // A null keeps its type, which PostgreSQL cannot always infer.
  struct Argument {
    using Number = std::optional<std::int64_t>;
    using Text = std::optional<std::string_view>;

    Argument(std::int64_t number) : value(Number(number)) {}
    Argument(Timestamp time) : Argument(time.time_since_epoch().count()) {}
    Argument(std::string_view text) : value(Text(text)) {}
    Argument(const std::string& text) : value(Text(text)) {}
    template <typename Type>
    Argument(const std::optional<Type>& maybe) {
      if (maybe) {
        *this = Argument(*maybe);
      } else if constexpr (std::is_convertible_v<Type, std::string_view>) {
        value = Text();
      }
    }

    std::variant<Number, Text> value;
  };
  using Arguments = std::vector<Argument>;

  // Each call reads the next column. Null gives nothing, and a truth value 0 or 1.
  class Row {
   public:
    virtual std::optional<std::int64_t> integer() = 0;
    virtual std::optional<std::string> text() = 0;
    std::optional<Timestamp> time();

   protected:
    ~Row() = default;
  };
  using Reader = std::function<void(Row&)>;
  using Work = std::function<void()>;

  virtual ~Database() = default;

  // Runs one statement, in this thread's transaction if it has one. Returns how many rows it gave.
  std::size_t run(std::string_view sql, const Arguments& arguments = {}, const Reader& reader = {}) {
    return execute(sql, arguments, reader);
  }
  // These give the first column of the only row, or of each.
  std::optional<std::int64_t> integer(std::string_view sql, const Arguments& arguments = {});
  std::optional<std::string> text(std::string_view sql, const Arguments& arguments = {});
  std::vector<std::string> texts(std::string_view sql, const Arguments& arguments = {});

  // Runs one transaction, which is durable when this returns. Inside another it is part of that one.
  //
  // `work` MAY RUN AGAIN, after a deadlock, so it must set its results afresh. On PostgreSQL other writers run
  // meanwhile, and each statement sees what they have committed: what is read and then relied on needs FOR UPDATE or
  // lock(). If the link fails during the commit, it throws although the change may have been made.
  virtual void write(const Work& work) = 0;
  // Writes what must be possible on a full disk, such as noting that a job has failed, or deleting one.
  virtual void write_even_if_full(const Work& work) { write(work); }
  // Writes what is cheap to do again. The change survives the process, but perhaps not a power cut.
  virtual void write_unsynced(const Work& work) = 0;
  // Several reads that see one state. Inside write() it is part of that.
  virtual void read(const Work& work) = 0;
  // Waits, inside write(), for any other transaction that has taken the name. It guards a check and then an insert.
  virtual void lock(std::string_view name) = 0;

  // What the tables and indexes take up.
  virtual std::int64_t bytes() = 0;
  // Names the database for messages, without any password.
  virtual std::string name() const = 0;

  // A schema's version is the number of migrations that made it.
  virtual std::int64_t schema_version() = 0;
  static std::int64_t newest_schema_version();
  // Applies the migrations that the database lacks, each in a transaction. Several processes may do so at once.
  void migrate(std::int64_t up_to = newest_schema_version());

  // Runs a backup's query, inside read(), for any number of rows and at any pace.
  virtual void scan(std::string_view sql, const Reader& reader) { run(sql, {}, reader); }
  // The highest number that the table has given a row, or 0.
  virtual std::int64_t last_number(const std::string& table) = 0;
  // Fills a table for a restore, inside write(). `insert` fires no triggers, and numbers go on from `last_number`.
  virtual void load(const std::string& table, std::int64_t last_number, const Work& insert) = 0;

 private:
  virtual std::size_t execute(std::string_view sql, const Arguments& arguments, const Reader& reader) = 0;
  virtual void lock_schema() {}
  virtual void apply_migration(std::int64_t number) = 0;
};

// Opening a database does not migrate it.
std::unique_ptr<Database> open_sqlite(const std::filesystem::path& path);
std::unique_ptr<Database> open_postgres(const std::string& url);

}  // namespace carom
