#include "renderer/engine/machine.hpp"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <vector>

namespace carom {
namespace {

namespace fs = std::filesystem;

// The file's first numbers. "max" and -1, which mean no limit, end the list.
std::vector<double> numbers_in(const fs::path& file) {
  std::ifstream stream(file);
  std::vector<double> numbers;
  for (double number = 0; stream >> number && number > 0;) numbers.push_back(number);
  return numbers;
}

// Gives this process's cgroups for the controller, and all above them: a limit on any of them binds. The lines are
// "0::/PATH" in version 2, and such as "4:cpu,cpuacct:/PATH" in version 1, which mounts each controller apart.
std::vector<fs::path> own_cgroups(const fs::path& root, const std::string& controller) {
  std::vector<fs::path> groups;
  std::ifstream lines(root / "proc/self/cgroup");
  for (std::string id, controllers, path;
       std::getline(lines, id, ':') && std::getline(lines, controllers, ':') && std::getline(lines, path);) {
    if (!controllers.empty() && (',' + controllers + ',').find(',' + controller + ',') == std::string::npos) continue;
    groups.push_back(root / "sys/fs/cgroup" / (controllers.empty() ? "" : controller));
    for (const fs::path& part : fs::path(path).relative_path()) groups.push_back(groups.back() / part);
  }
  return groups;
}

}  // namespace

int usable_cores(const fs::path& root) {
  cpu_set_t allowed;
  double cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                                     : static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
  for (const fs::path& group : own_cgroups(root, "cpu")) {
    if (auto most = numbers_in(group / "cpu.max"); most.size() == 2) cores = std::min(cores, most[0] / most[1]);
    const auto quota = numbers_in(group / "cpu.cfs_quota_us"), period = numbers_in(group / "cpu.cfs_period_us");
    if (!quota.empty() && !period.empty()) cores = std::min(cores, quota[0] / period[0]);
  }
  return std::max(1, static_cast<int>(std::lround(cores)));
}

std::size_t usable_memory(const fs::path& root) {
  double bytes = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  for (const fs::path& group : own_cgroups(root, "memory")) {
    for (const char* file : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
      for (double limit : numbers_in(group / file)) bytes = std::min(bytes, limit);
    }
  }
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0) bytes = std::min(bytes, static_cast<double>(limit.rlim_cur));
  }
  return static_cast<std::size_t>(bytes);
}

std::string processor_name() {
  constexpr std::string_view kKey = "model name\t: ";
  std::ifstream lines("/proc/cpuinfo");
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(kKey)) return line.substr(kKey.size());
  }
  return "processor";
}

}  // namespace carom
