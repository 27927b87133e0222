#include "server/storage/sql/postgres_connection.hpp"

#include <fmt/core.h>
#include <libpq-fe.h>
#include <poll.h>

#include <array>
#include <charconv>

#include "server/storage/sql/postgres_text.hpp"

namespace carom::postgres {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr Oid kBoolean = 16, kBigint = 20, kText = 25;

class ResultRow final : public Database::Row {
 public:
  ResultRow(const PGresult* result, int row) : result_(result), row_(row) {}

  std::optional<std::int64_t> integer() override {
    const bool is_boolean = PQftype(result_, column_) == kBoolean;
    const std::optional<std::string_view> digits = next();
    if (!digits) return std::nullopt;
    if (is_boolean) return *digits == "t";
    std::int64_t number = 0;
    std::from_chars(digits->data(), digits->data() + digits->size(), number);
    return number;
  }

  std::optional<std::string> text() override {
    const std::optional<std::string_view> stored = next();
    return stored ? std::optional{unescape(*stored)} : std::nullopt;
  }

 private:
  std::optional<std::string_view> next() {
    const int column = column_++;
    if (PQgetisnull(result_, row_, column) == 1) return std::nullopt;
    return PQgetvalue(result_, row_, column);
  }

  const PGresult* result_;
  int row_, column_ = 0;
};

std::optional<std::string> as_text(const Database::Argument& argument) {
  if (const auto* number = std::get_if<Database::Argument::Number>(&argument.value); number && *number) {
    return std::to_string(**number);
  }
  const auto* text = std::get_if<Database::Argument::Text>(&argument.value);
  return text && *text ? std::optional{escape(**text)} : std::nullopt;
}

// libpq's further lines are hints.
std::string complaint(std::string_view reason) {
  return fmt::format("cannot use the database: {}", reason.substr(0, reason.find('\n')));
}

}  // namespace

void Closer::operator()(pg_conn* connection) const { PQfinish(connection); }
void Closer::operator()(pg_result* result) const { PQclear(result); }

std::size_t Rows::read(const Database::Reader& reader) const {
  const int count = PQntuples(get());
  for (int index = 0; reader && index < count; ++index) {
    ResultRow row(get(), index);
    reader(row);
  }
  return static_cast<std::size_t>(count);
}

Connection::Connection(const std::string& url) {
  // The URL may override what comes before it.
  const std::array<std::pair<const char*, const char*>, 9> settings{{{"fallback_application_name", "carom"},
                                                                     {"connect_timeout", "3"},
                                                                     {"tcp_user_timeout", "10000"},
                                                                     {"keepalives_idle", "10"},
                                                                     {"keepalives_interval", "3"},
                                                                     {"target_session_attrs", "read-write"},
                                                                     {"dbname", url.c_str()},
                                                                     {"client_encoding", "UTF8"},
                                                                     {nullptr, nullptr}}};
  std::vector<const char*> keys, values;
  for (const auto& [key, value] : settings) keys.push_back(key), values.push_back(value);
  link_.reset(PQconnectdbParams(keys.data(), values.data(), 1));
  if (PQstatus(link_.get()) != CONNECTION_OK) give_up(PQerrorMessage(link_.get()));
  PQsetNoticeProcessor(link_.get(), [](void*, const char*) {}, nullptr);
  PQsetnonblocking(link_.get(), 1);
  const char* stated = PQparameterStatus(link_.get(), "server_encoding");
  if (const std::string_view encoding = stated ? stated : "UTF8"; encoding != "UTF8" && encoding != "SQL_ASCII") {
    throw Error(ErrorCode::failed, complaint(fmt::format("its encoding is {}, and Carom needs UTF8", encoding)));
  }
  // Every order that is asked for often has an index. A queue's statistics are always stale, and by them the planner
  // would sort all that waits for each claim. The cost that rules a sort out would in turn set off the JIT compiler.
  run_script(
      fmt::format("SET statement_timeout = '{0}s'; SET idle_in_transaction_session_timeout = '{0}s'; "
                  "SET default_transaction_isolation = 'read committed'; SET enable_sort = off; SET jit = off",
                  kTimeLimit.count()));
}

// Nothing is prepared under a name, so each plan suits its values.
Rows Connection::run(std::string_view sql, const Database::Arguments& arguments) {
  std::vector<Oid> types;
  std::vector<std::optional<std::string>> texts;
  for (const Database::Argument& argument : arguments) {
    types.push_back(std::holds_alternative<Database::Argument::Number>(argument.value) ? kBigint : kText);
    texts.push_back(as_text(argument));
  }
  std::vector<const char*> values;
  values.reserve(texts.size());
  for (const std::optional<std::string>& text : texts) values.push_back(text ? text->c_str() : nullptr);
  return finish(PQsendQueryParams(link_.get(), translate(sql).c_str(), static_cast<int>(values.size()), types.data(),
                                  values.data(), nullptr, nullptr, 0));
}

void Connection::run_script(const std::string& sql) { finish(PQsendQuery(link_.get(), sql.c_str())); }

void Connection::lift_time_limits() {
  run_script("SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0");
  has_time_limits_ = false;
}

// After a fault that was caught, COMMIT would roll back and report no error.
void Connection::commit() {
  if (PQtransactionStatus(link_.get()) == PQTRANS_INERROR) {
    throw Error(ErrorCode::failed, complaint("a statement of the transaction has failed"));
  }
  run_script("COMMIT");
}

void Connection::roll_back() noexcept {
  try {
    if (!is_broken_ && PQtransactionStatus(link_.get()) != PQTRANS_IDLE) run_script("ROLLBACK");
  } catch (const std::exception&) {
    is_broken_ = true;  // Closing it rolls back too.
  }
}

// A server speaks out of turn only to say goodbye.
bool Connection::is_usable() const {
  pollfd socket{.fd = PQsocket(link_.get()), .events = POLLIN};
  return !is_broken_ && PQtransactionStatus(link_.get()) == PQTRANS_IDLE && ::poll(&socket, 1, 0) == 0;
}

// The server's own limit cannot help if it has frozen, nor can TCP's while its kernel still answers.
Rows Connection::finish(int sent) {
  if (sent == 0) give_up(PQerrorMessage(link_.get()));
  const Clock::time_point deadline = has_time_limits_ ? Clock::now() + kTimeLimit + 2s : Clock::time_point::max();
  while (PQflush(link_.get()) == 1) wait_for(POLLIN | POLLOUT, deadline);
  Rows last(nullptr);
  for (;;) {
    while (PQisBusy(link_.get()) == 1) wait_for(POLLIN, deadline);
    PGresult* next = PQgetResult(link_.get());
    if (!next) break;
    last = Rows(next);
  }
  if (PQtransactionStatus(link_.get()) == PQTRANS_IDLE) has_time_limits_ = true;
  check(last);
  return last;
}

void Connection::wait_for(short events, Clock::time_point deadline) {
  pollfd socket{.fd = PQsocket(link_.get()), .events = events};
  if (::poll(&socket, 1, 1000) == 0 && Clock::now() > deadline) give_up("it does not answer");
  if (PQconsumeInput(link_.get()) == 0) give_up(PQerrorMessage(link_.get()));
}

void Connection::check(const Rows& rows) {
  const ExecStatusType status = PQresultStatus(rows.get());
  if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK || status == PGRES_EMPTY_QUERY) return;
  const char* code = PQresultErrorField(rows.get(), PG_DIAG_SQLSTATE);
  if (!code) give_up(PQerrorMessage(link_.get()));
  // The detail is left out, as it quotes the row.
  const std::string_view state = code, reason = PQresultErrorField(rows.get(), PG_DIAG_MESSAGE_PRIMARY);
  if (state == "40001" || state == "40P01") throw Collision(complaint(reason));
  // The link has failed, the server is stopping or has ended the session, or it is no longer the primary.
  if (state.starts_with("08") || state.starts_with("57P") || state == "25P03" || state == "25006") give_up(reason);
  // The server is short of disk or memory, has a fault of I/O, or has waited too long.
  const bool may_pass = state.starts_with("53") || state.starts_with("58") || state == "57014" || state == "55P03";
  throw Error(may_pass ? ErrorCode::unavailable : ErrorCode::failed, complaint(reason));
}

void Connection::give_up(std::string_view reason) {
  is_broken_ = true;
  throw Error(ErrorCode::unavailable, complaint(reason));
}

std::string public_name(const std::string& url) {
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> options(PQconninfoParse(url.c_str(), nullptr),
                                                                             PQconninfoFree);
  // libpq would take the rest of a password with a bare @ or / for a host or a database, and quote it in errors.
  const std::size_t at = url.rfind('@');
  const bool is_clear = at == url.npos || url.find_first_of("@/", url.find("//") + 2) == at;
  if (!options || !is_clear || (!url.starts_with("postgresql://") && !url.starts_with("postgres://"))) {
    throw Error(ErrorCode::invalid,
                "--database: expected a URL such as postgresql://user:password@host:5432/name, in which a password's "
                "@, / and % are written %40, %2F and %25");
  }
  const auto part = [&](const char* before, std::string_view key, const char* after) {
    for (const PQconninfoOption* option = options.get(); option->keyword; ++option) {
      if (option->keyword == key && option->val) return fmt::format("{}{}{}", before, option->val, after);
    }
    return std::string();
  };
  return "postgresql://" + part("", "user", "@") + part("", "host", "") + part(":", "port", "") +
         part("/", "dbname", "");
}

}  // namespace carom::postgres
