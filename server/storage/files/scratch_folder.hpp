// A folder for this process's temporary files, which goes with the object. One that a killed process has left is
// removed when the next is made in the same place.
#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <memory>

namespace carom {

class ScratchFolder {
 public:
  // An empty parent stands for TMPDIR. Throws `failed`.
  explicit ScratchFolder(std::filesystem::path parent);
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }
  // A new name in it. Its file is removed when the last copy of the pointer goes.
  std::shared_ptr<const std::filesystem::path> new_file();
  // Throws `unavailable` if it is full, read-only or gone.
  void check();
  // Gives the room beyond the little that check() needs.
  std::int64_t free_bytes() const;

 private:
  std::filesystem::path path_;
  int lock_ = -1;
  std::atomic<std::uint64_t> files_ = 0;
};

}  // namespace carom
