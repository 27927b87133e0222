#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

namespace carom {

struct JobOptions {
  std::int64_t max_queue = 10'000;  // Jobs that are queued or running.
  std::int64_t max_frames = 1'000'000;
  std::int64_t max_disk_bytes = 100'000'000'000;
  std::optional<std::chrono::seconds> retention;  // How long a job is kept once it has ended.
  std::string webhook_secret;                     // If it is empty, one is made and kept in the data folder.
  bool allow_private_webhooks = false;
  std::chrono::milliseconds lease{30'000};  // How long a cluster waits for a worker that it does not hear from.
  std::optional<int> slots;                 // Parts that this process works on at once. Unset: one for each GPU.
};

}  // namespace carom
