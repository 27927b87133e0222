// A ZIP of uncompressed files, through libarchive, written in one pass so that it can go down a pipe. The files have no
// dates, so equal renders are equal archives.
#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "protocol/base/error.hpp"
#include "renderer/output/codec.hpp"

namespace carom {
namespace {

class ZipContainer final : public PacketSink {
 public:
  ZipContainer(const Clip& clip, OutputFile& out)
      : out_(out), digits_(std::max<std::size_t>(5, std::to_string(clip.request.frames() - 1).size())) {
    if (!zip_ || !entry_) throw std::bad_alloc();
    check(archive_write_set_format_zip(zip_.get()));
    // An uncompressed file shows its scene to embedded_scene(), which searches the raw bytes.
    check(archive_write_zip_set_compression_store(zip_.get()));
    check(archive_write_set_bytes_per_block(zip_.get(), 0));
    check(archive_write_open(zip_.get(), &pending_, nullptr, append_bytes, nullptr));
    archive_entry_set_mode(entry_.get(), AE_IFREG | 0644);
  }

  void write(const Packet& packet) override {
    archive_entry_set_pathname(entry_.get(), fmt::format("{:0{}}.png", packet.frame, digits_).c_str());
    archive_entry_set_size(entry_.get(), std::ssize(packet.bytes));
    check(archive_write_header(zip_.get(), entry_.get()));
    check(archive_write_data(zip_.get(), packet.bytes.data(), packet.bytes.size()));
    out_.write(std::exchange(pending_, {}));
  }

  void finish() override {
    check(archive_write_close(zip_.get()));
    out_.write(pending_);
  }

 private:
  // The bytes wait in memory, since the exception of a failed write must not pass through libarchive.
  static la_ssize_t append_bytes(archive*, void* pending, const void* bytes, std::size_t count) {
    static_cast<std::string*>(pending)->append(static_cast<const char*>(bytes), count);
    return static_cast<la_ssize_t>(count);
  }

  void check(la_ssize_t status) const {
    if (status >= 0) return;
    throw Error(ErrorCode::failed, fmt::format("cannot write {}: {}", out_.name(), archive_error_string(zip_.get())));
  }

  OutputFile& out_;
  std::size_t digits_;
  std::string pending_;
  std::unique_ptr<archive, decltype(&archive_write_free)> zip_{archive_write_new(), archive_write_free};
  std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry_{archive_entry_new(), archive_entry_free};
};

}  // namespace

std::unique_ptr<PacketSink> make_zip_container(const Clip& clip, OutputFile& out) {
  return std::make_unique<ZipContainer>(clip, out);
}

}  // namespace carom
