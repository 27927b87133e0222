// The server's log, on standard error: one line for each record, as text or as JSON. Whatever a message holds, it stays
// within its line, and the password and query of any URL in it are left out.
#pragma once

#include <exception>
#include <initializer_list>
#include <string_view>
#include <variant>

#include "protocol/base/error.hpp"

namespace carom {

enum class LogLevel { debug, info, warning, error };
enum class LogFormat { text, json };

struct LogField {
  std::string_view name;
  std::variant<std::string_view, double> value;
};

// Call it before there are other threads. Until then the log is text, from `info` up.
void configure_log(LogFormat format, LogLevel least);
LogFormat log_format();

void log_at(LogLevel level, std::string_view message, std::initializer_list<LogField> fields = {});
inline void log_info(std::string_view message) { log_at(LogLevel::info, message); }
inline void log_warning(std::string_view message) { log_at(LogLevel::warning, message); }
inline void log_error(std::string_view message) { log_at(LogLevel::error, message); }

// While it lives, this thread's records carry the request's id. It must not live across a co_await.
class RequestScope {
 public:
  explicit RequestScope(std::string_view id);
  RequestScope(const RequestScope&) = delete;
  RequestScope& operator=(const RequestScope&) = delete;
  ~RequestScope();

 private:
  std::string_view outer_;
};

// Any exception as an Error. One that is not an Error is a bug: it is logged, and its message is kept from clients.
Error as_error(const std::exception_ptr& exception);

}  // namespace carom
