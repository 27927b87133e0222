#pragma once

#include <chrono>
#include <optional>
#include <string>

namespace carom {

using Timestamp = std::chrono::sys_time<std::chrono::milliseconds>;

inline Timestamp present_time() {
  return std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
}

// Writes the time as RFC 3339 does, in UTC.
std::string time_text(Timestamp time);
inline std::optional<std::string> time_text(std::optional<Timestamp> time) {
  return time ? std::optional{time_text(*time)} : std::nullopt;
}

}  // namespace carom
