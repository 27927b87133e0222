#include "server/cli/log_flags.hpp"

#include <algorithm>

#include "server/runtime/log.hpp"

namespace carom::cli {
namespace {

// The names are in the order of LogLevel.
std::vector<std::string> level_names() { return {"debug", "info", "warning", "error"}; }

}  // namespace

std::vector<Flag> log_flags() {
  return {
      {param::choice("log_format", "text is for people. json is for collectors, and records each request too.",
                     {"text", "json"})
           .by_default("text")},
      {param::choice("log_level", "The least that is logged.", level_names()).by_default("info")},
  };
}

void start_log(const Arguments& arguments) {
  const std::vector<std::string> names = level_names();
  configure_log(arguments["log_format"].text() == "json" ? LogFormat::json : LogFormat::text,
                static_cast<LogLevel>(std::ranges::find(names, arguments["log_level"].text()) - names.begin()));
}

}  // namespace carom::cli
