#include "server/runtime/timestamp.hpp"

#include <fmt/format.h>

#include <ctime>

namespace carom {

std::string time_text(Timestamp time) {
  const std::time_t seconds = std::chrono::system_clock::to_time_t(time);
  std::tm parts{};
  ::gmtime_r(&seconds, &parts);
  return fmt::format("{}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z", parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday,
                     parts.tm_hour, parts.tm_min, parts.tm_sec, time.time_since_epoch().count() % 1000);
}

}  // namespace carom
