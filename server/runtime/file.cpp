#include "server/runtime/file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <system_error>

#include "protocol/base/error.hpp"

namespace carom {
namespace {

template <typename Result>
Result checked(Result result, std::string_view action, ErrorCode if_missing = ErrorCode::failed) {
  if (result >= 0) return result;
  const int code = errno;
  throw Error(code == ENOENT ? if_missing : ErrorCode::failed,
              fmt::format("cannot {}: {}", action, std::generic_category().message(code)));
}

int open_nameless() {
  std::string name = std::filesystem::temp_directory_path() / "carom-XXXXXX";
  const int descriptor = checked(::mkostemp(name.data(), O_CLOEXEC), "make a temporary file");
  ::unlink(name.c_str());
  return descriptor;
}

}  // namespace

DiskFile::DiskFile(const std::filesystem::path& path)
    : descriptor_(checked(::open(path.c_str(), O_RDONLY | O_CLOEXEC), "open the file", ErrorCode::not_found)) {}

DiskFile::DiskFile() : descriptor_(open_nameless()) {}

DiskFile::~DiskFile() { ::close(descriptor_); }

std::uint64_t DiskFile::size() const { return checked(::lseek(descriptor_, 0, SEEK_END), "measure the file"); }

void DiskFile::append(std::string_view bytes) {
  while (!bytes.empty()) {
    bytes.remove_prefix(checked(::write(descriptor_, bytes.data(), bytes.size()), "write a temporary file"));
  }
}

void DiskFile::read(std::uint64_t offset, std::uint64_t length, const Sink& sink) const {
  std::string piece(std::min<std::uint64_t>(length, 256 << 10), '\0');
  for (const std::uint64_t end = offset + length; offset < end;) {
    const std::size_t wanted = std::min<std::uint64_t>(piece.size(), end - offset);
    const std::size_t got =
        checked(::pread(descriptor_, piece.data(), wanted, static_cast<off_t>(offset)), "read the file");
    if (got == 0) throw Error(ErrorCode::failed, "the file became shorter while it was read");
    sink({piece.data(), got});
    offset += got;
  }
}

std::string File::contents() const {
  std::string bytes;
  read(0, size(), [&](std::string_view piece) { bytes += piece; });
  return bytes;
}

}  // namespace carom
