#include "server/storage/data_folder.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstdlib>
#include <thread>

#include "protocol/base/error.hpp"

namespace carom {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

[[noreturn]] void refuse(const fs::path& folder, const std::error_code& error) {
  throw Error(ErrorCode::failed, fmt::format("cannot keep data in {}: {}; name another folder with --data-dir",
                                             folder.string(), error.message()));
}

fs::path usual_folder() {
  // The XDG specification has relative paths ignored.
  const char *data = std::getenv("XDG_DATA_HOME"), *home = std::getenv("HOME");
  if (data && *data == '/') return fs::path(data) / "carom";
  if (home && *home == '/') return fs::path(home) / ".local/share/carom";
  throw Error(ErrorCode::invalid, "neither XDG_DATA_HOME nor HOME is set, so name a folder with --data-dir");
}

fs::path made_folder(const fs::path& folder) {
  std::error_code error;
  if (fs::create_directories(folder, error)) fs::permissions(folder, fs::perms::owner_all, error);
  if (error) refuse(folder, error);
  return folder;
}

}  // namespace

fs::path DataFolder::locate(const fs::path& path) { return path.empty() ? usual_folder() : fs::absolute(path); }

DataFolder::DataFolder(const fs::path& path) : path_(made_folder(locate(path))) {}

DataFolder::~DataFolder() {
  if (lock_ >= 0) ::close(lock_);
}

void DataFolder::lock() {
  lock_ = ::open((path_ / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (lock_ < 0) refuse(path_, {errno, std::generic_category()});
  // A server that has just been killed holds on for a moment, while the system takes back its memory.
  const auto deadline = std::chrono::steady_clock::now() + 1s;
  while (::flock(lock_, LOCK_EX | LOCK_NB) != 0) {
    const std::error_code error(errno, std::generic_category());
    if (std::chrono::steady_clock::now() < deadline) {
      std::this_thread::sleep_for(20ms);
      continue;
    }
    if (error != std::errc::operation_would_block) refuse(path_, error);
    throw Error(
        ErrorCode::conflict,
        fmt::format("another server is using {}: stop it, or give this one a --data-dir of its own", path_.string()));
  }
}

}  // namespace carom
