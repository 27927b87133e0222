#include "server/storage/files/scratch_folder.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstdlib>

#include "protocol/base/error.hpp"
#include "server/storage/files/file_store.hpp"

namespace carom {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kStem = ".carom-scratch-";
constexpr off_t kLeastFreeBytes = 256 << 10;

int open_folder(const fs::path& path) { return ::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC); }

void remove_abandoned(const fs::path& parent) {
  std::error_code error, ignored;
  for (fs::directory_iterator entry(parent, error), end; !error && entry != end; entry.increment(error)) {
    const int folder = entry->path().filename().string().starts_with(kStem) ? open_folder(entry->path()) : -1;
    if (folder < 0) continue;
    if (::flock(folder, LOCK_EX | LOCK_NB) == 0) fs::remove_all(entry->path(), ignored);
    ::close(folder);
  }
}

}  // namespace

ScratchFolder::ScratchFolder(fs::path parent) {
  std::error_code ignored;
  if (parent.empty()) {
    const char* usual = std::getenv("TMPDIR");
    parent = usual && *usual ? usual : "/tmp";
  }
  fs::create_directories(parent, ignored);
  remove_abandoned(parent);
  // Until it is locked, another process that is starting may take it for abandoned.
  do {
    if (lock_ >= 0) ::close(lock_);
    std::string name = fs::absolute(parent) / (std::string(kStem) + "XXXXXX");
    if (!::mkdtemp(name.data())) {
      const std::string reason = std::generic_category().message(errno);
      throw Error(ErrorCode::failed, fmt::format("cannot write in {}: {}", parent.string(), reason));
    }
    path_ = name;
    lock_ = open_folder(path_);
    ::flock(lock_, LOCK_EX);
  } while (!fs::exists(path_));
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
  ::close(lock_);
}

std::shared_ptr<const fs::path> ScratchFolder::new_file() {
  const auto remove = [](const fs::path* path) {
    const std::unique_ptr<const fs::path> owned(path);
    ::unlink(path->c_str());
  };
  return {new fs::path(path_ / std::to_string(++files_)), remove};
}

std::int64_t ScratchFolder::free_bytes() const { return free_bytes_in(path_) - kLeastFreeBytes; }

void ScratchFolder::check() {
  const std::shared_ptr<const fs::path> probe = new_file();
  const int file = ::open(probe->c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  const int fault = file < 0 ? errno : ::posix_fallocate(file, 0, kLeastFreeBytes);
  if (file >= 0) ::close(file);
  if (fault == 0) return;
  throw Error(ErrorCode::unavailable,
              fmt::format("cannot write in {}: {}", path_.string(), std::generic_category().message(fault)));
}

}  // namespace carom
