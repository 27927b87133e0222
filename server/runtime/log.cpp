#include "server/runtime/log.hpp"

#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include <array>
#include <utility>

#include "protocol/json/writing.hpp"
#include "server/runtime/timestamp.hpp"

namespace carom {
namespace {

constexpr const char* kTextPattern = "%Y-%m-%d %T %^%l%$ %v";

LogFormat chosen_format = LogFormat::text;
thread_local std::string_view request_id;

spdlog::logger& logger() {
  static const std::shared_ptr<spdlog::logger> instance = [] {
    auto made = spdlog::stderr_color_mt("carom");
    made->set_pattern(kTextPattern);
    return made;
  }();
  return *instance;
}

spdlog::level::level_enum spdlog_level(LogLevel level) {
  constexpr std::array kLevels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn, spdlog::level::err};
  return kLevels.at(static_cast<std::size_t>(level));
}

// Other libraries' messages may quote a URL whole.
std::string without_url_secrets(std::string_view message) {
  std::string text;
  for (std::size_t mark = 0; (mark = message.find("://")) != std::string_view::npos;) {
    text += message.substr(0, mark + 3);
    message.remove_prefix(mark + 3);
    std::string_view url = message.substr(0, message.find_first_of(" \n\""));
    message.remove_prefix(url.size());
    url = url.substr(0, url.find('?'));
    text += url.substr(url.rfind('@') + 1);  // All of it if there is none.
  }
  return text += message;
}

// Escapes controls, so that no text can pass for another record, or steer a terminal. U+0080 to U+009F are controls
// too.
std::string on_one_line(std::string_view message) {
  std::string text;
  for (std::size_t i = 0; i < message.size(); ++i) {
    const auto byte = static_cast<unsigned char>(message[i]);
    const bool is_c1 = byte == 0xc2 && i + 1 < message.size() && (message[i + 1] & 0xe0) == 0x80;
    if (byte == '\n') {
      text += "\\n";
    } else if (byte < ' ' || byte == 0x7f || is_c1) {
      text += fmt::format("\\x{:02x}", static_cast<unsigned char>(message[is_c1 ? ++i : i]));
    } else {
      text += message[i];
    }
  }
  return text;
}

Json value_of(const LogField& field) {
  const auto* text = std::get_if<std::string_view>(&field.value);
  return text ? Json(*text) : json_number(std::get<double>(field.value));
}

}  // namespace

void configure_log(LogFormat format, LogLevel least) {
  chosen_format = format;
  logger().set_level(spdlog_level(least));
  logger().set_pattern(format == LogFormat::json ? "%v" : kTextPattern);
}

LogFormat log_format() { return chosen_format; }

void log_at(LogLevel level, std::string_view message, std::initializer_list<LogField> fields) {
  if (!logger().should_log(spdlog_level(level))) return;
  const std::string safe = without_url_secrets(message);
  Json details = Json::object();
  for (const LogField& field : fields) details[std::string(field.name)] = value_of(field);
  if (!request_id.empty()) details["request_id"] = request_id;
  std::string line;
  if (chosen_format == LogFormat::json) {
    const auto name = spdlog::level::to_string_view(spdlog_level(level));
    Json record{
        {"time", time_text(present_time())}, {"level", std::string(name.begin(), name.end())}, {"message", safe}};
    record.update(details);
    line = dump_json(record);
  } else {
    line = on_one_line(safe);
    for (const auto& [name, value] : details.items()) line += fmt::format(" {}={}", name, dump_json(value));
  }
  logger().log(spdlog_level(level), std::string_view(line));
}

RequestScope::RequestScope(std::string_view id) : outer_(std::exchange(request_id, id)) {}
RequestScope::~RequestScope() { request_id = outer_; }

Error as_error(const std::exception_ptr& exception) {
  try {
    std::rethrow_exception(exception);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::failed) log_error(error.what());
    return error;
  } catch (const std::bad_alloc&) {
    return {ErrorCode::unavailable, "the server is out of memory"};
  } catch (const std::exception& surprise) {
    log_error(fmt::format("unexpected failure: {}", surprise.what()));
    return {ErrorCode::failed, "the server failed unexpectedly; its log says how"};
  }
}

}  // namespace carom
