// One link to PostgreSQL, through libpq. One thread at a time may use it. No wait is without a limit, and no message
// holds the password.
#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "protocol/base/error.hpp"
#include "server/storage/sql/database.hpp"

struct pg_conn;
struct pg_result;

namespace carom::postgres {

// The server gave the transaction up for the sake of another, and it may be run again.
class Collision : public Error {
 public:
  explicit Collision(const std::string& message) : Error(ErrorCode::unavailable, message) {}
};

struct Closer {
  void operator()(pg_conn* connection) const;
  void operator()(pg_result* result) const;
};

class Rows {
 public:
  explicit Rows(pg_result* result) : result_(result) {}

  // Returns how many there are.
  std::size_t read(const Database::Reader& reader) const;
  pg_result* get() const { return result_.get(); }

 private:
  std::unique_ptr<pg_result, Closer> result_;
};

class Connection {
 public:
  // Limits a statement, and a transaction that sits idle: a process that has frozen must not keep its locks.
  static constexpr std::chrono::seconds kTimeLimit{10};

  explicit Connection(const std::string& url);

  // The SQL is as database.hpp describes it.
  Rows run(std::string_view sql, const Database::Arguments& arguments = {});
  // Several statements, in PostgreSQL's own SQL.
  void run_script(const std::string& sql);

  // Lets a migration or a backup take any time, until the transaction ends.
  void lift_time_limits();
  void commit();
  void roll_back() noexcept;

  // Returns false once the link has failed, or the server has closed it.
  bool is_usable() const;

 private:
  Rows finish(int sent);
  void wait_for(short events, std::chrono::steady_clock::time_point deadline);
  void check(const Rows& rows);
  [[noreturn]] void give_up(std::string_view reason);

  std::unique_ptr<pg_conn, Closer> link_;
  bool is_broken_ = false, has_time_limits_ = true;
};

// The URL without its password or options. Throws `invalid`, and does not quote it, if it is not PostgreSQL's.
std::string public_name(const std::string& url);

}  // namespace carom::postgres
