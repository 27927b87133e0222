#pragma once

#include <cerrno>

#include "protocol/base/error.hpp"

namespace carom {

// A write found no room on its disk. The same work may succeed later, so a job waits where it would otherwise fail.
struct DiskFull : Error {
  explicit DiskFull(const std::string& message) : Error(ErrorCode::failed, message) {}
};

// Throws `failed` for a system's error number, as DiskFull if that is what the number means.
[[noreturn]] inline void throw_failure(int error_number, const std::string& message) {
  if (error_number == ENOSPC || error_number == EDQUOT) throw DiskFull(message);
  throw Error(ErrorCode::failed, message);
}

}  // namespace carom
