#include "server/runtime/timestamp.hpp"

#include <fmt/chrono.h>

#include <ctime>

namespace carom {

std::string time_text(Timestamp time) {
  const std::tm parts = fmt::gmtime(std::chrono::system_clock::to_time_t(time));
  return fmt::format("{:%FT%T}.{:03}Z", parts, time.time_since_epoch().count() % 1000);
}

}  // namespace carom
