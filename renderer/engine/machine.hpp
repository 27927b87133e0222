// What this process may use. In a container, a systemd unit or a batch job, that is less than the machine has.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

namespace carom {

// /proc and /sys are read under `root`.
int usable_cores(const std::filesystem::path& root = "/");
std::size_t usable_memory(const std::filesystem::path& root = "/");

std::string processor_name();

}  // namespace carom
