#include "renderer/output/output_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <random>
#include <system_error>

#include "renderer/encode/disk_full.hpp"

namespace carom {
namespace fs = std::filesystem;

OutputFile::OutputFile(const fs::path& path, Guard guard)
    : name_(path == "-" ? "standard output" : path.string()), guard_(std::move(guard)) {
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  // A link keeps pointing where it does, and the file at its end is replaced.
  const fs::path resolved = fs::canonical(path, ignored);
  if (path == "-" || path == "/dev/stdout") {
    descriptor_ = checked(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
  } else if (status.type() == fs::file_type::not_found || (fs::is_regular_file(status) && !resolved.empty())) {
    target_ = resolved.empty() ? fs::absolute(path) : resolved;
    descriptor_ = make_draft(target_.parent_path());
  } else {
    descriptor_ = checked(open(path.c_str(), O_WRONLY | O_CLOEXEC));
  }
}

OutputFile::~OutputFile() {
  close(descriptor_);
  discard();
}

void OutputFile::write(std::string_view bytes) {
  will_grow(bytes.size());
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno == EINTR) continue;
    bytes.remove_prefix(static_cast<std::size_t>(checked(written)));
  }
}

fs::path OutputFile::draft() {
  const std::scoped_lock lock(draft_mutex_);
  if (draft_.empty()) close(make_draft(fs::temp_directory_path()));
  return draft_;
}

void OutputFile::commit() {
  if (target_.empty()) return send_draft();
  // Without the first sync a power cut could leave the name with no contents, and without the second, no name.
  checked(fsync(descriptor_));
  const std::scoped_lock lock(draft_mutex_);
  checked(rename(draft_.c_str(), target_.c_str()));
  draft_.clear();
  sync_folder(target_.parent_path());
}

void OutputFile::discard() {
  const std::scoped_lock lock(draft_mutex_);
  if (!draft_.empty()) unlink(draft_.c_str());
}

int OutputFile::make_draft(const fs::path& folder) {
  std::random_device random;
  const fs::path path = folder / fmt::format(".carom-{:08x}{:08x}.part", random(), random());
  const int descriptor = checked(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  draft_ = path;
  return descriptor;
}

void OutputFile::send_draft() {
  if (draft_.empty()) return;
  std::ifstream draft(draft_, std::ios::binary);
  checked(draft ? 0 : -1);
  std::string piece(std::size_t{1} << 20, '\0');
  while (draft.read(piece.data(), std::ssize(piece)).gcount() > 0) {
    write({piece.data(), static_cast<std::size_t>(draft.gcount())});
  }
  checked(draft.bad() ? -1 : 0);
}

int OutputFile::checked(long status) const {
  if (status >= 0) return static_cast<int>(status);
  const int number = errno;
  const std::string reason =
      number == EPIPE ? "its reader has closed the pipe" : std::generic_category().message(number);
  throw_failure(number, fmt::format("cannot write {}: {}", name_, reason));
}

void sync_folder(const std::filesystem::path& folder) {
  const int descriptor = ::open(folder.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return;
  ::fsync(descriptor);
  ::close(descriptor);
}

}  // namespace carom
