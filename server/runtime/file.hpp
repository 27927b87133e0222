#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace carom {

// An open file, here or in a file store. Every call may block, and throws Error.
class File {
 public:
  using Sink = std::function<void(std::string_view)>;

  virtual ~File() = default;

  virtual std::uint64_t size() const = 0;
  // Hands over `length` bytes, in pieces.
  virtual void read(std::uint64_t offset, std::uint64_t length, const Sink& sink) const = 0;
  std::string contents() const;
};

// The file stays readable if its name is deleted meanwhile.
class DiskFile final : public File {
 public:
  explicit DiskFile(const std::filesystem::path& path);  // Opens a file to read.
  DiskFile();  // Makes a file to write and read back. It has no name, so it leaves no trace.
  DiskFile(const DiskFile&) = delete;
  DiskFile& operator=(const DiskFile&) = delete;
  ~DiskFile() override;

  std::uint64_t size() const override;
  void read(std::uint64_t offset, std::uint64_t length, const Sink& sink) const override;
  void append(std::string_view bytes);

 private:
  int descriptor_;
};

}  // namespace carom
