// Files that are written whole, under keys such as "job-results/ID/result". Keys are the server's own, never a user's
// text. Any thread may call it. Each call throws Error, which is `unavailable` if trying later may work.
//
//   files.write(key, [&](const std::filesystem::path& path) { render.write_segment(index, path); });
//   if (const LocalCopy copy = files.fetch(key)) SegmentReader reader(*copy);
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "server/runtime/file.hpp"

namespace carom {

// Where a stored file can be read on this machine, for as long as the pointer is held.
using LocalCopy = std::shared_ptr<const std::filesystem::path>;

class FileStore {
 public:
  using Maker = std::function<void(const std::filesystem::path&)>;

  virtual ~FileStore() = default;

  // `make` commits an OutputFile at the path that it is given. On return the file is durable under the key, in place
  // of any other. Readers see all of it or none. Returns its size.
  virtual std::uint64_t write(const std::string& key, const Maker& make, const std::stop_token& stop = {}) = 0;
  void put(const std::string& key, std::string_view bytes, const std::stop_token& stop = {});

  // Gives the file another key, in place of any file there. It does nothing if `from` has no file, so it can be
  // repeated.
  virtual void move(const std::string& from, const std::string& to);

  // These two give null if the key has no file. The first may download all of it; the second only what is read.
  virtual LocalCopy fetch(const std::string& key, const std::stop_token& stop = {}) = 0;
  virtual std::shared_ptr<const File> open(const std::string& key) = 0;

  // The names that follow `prefix` and a slash, up to the next slash.
  virtual std::vector<std::string> list(const std::string& prefix) = 0;
  // The keys of the files that remove() would take.
  virtual std::vector<std::string> keys(const std::string& prefix) = 0;
  // The file of that key, or everything under it and a slash.
  virtual void remove(const std::string& prefix) = 0;

  // Gives the room that new files have, as far as this machine can tell. It is negative if the disk is too full
  // already.
  virtual std::int64_t free_bytes() = 0;

  // Throws unless the store answers, and this machine can make files for it.
  virtual void check(const std::stop_token& stop = {}) = 0;
  virtual std::string name() const = 0;
};

// Returns the file's size, or nothing if there is no such file or it goes meanwhile.
std::optional<std::uint64_t> copy_file(FileStore& from, const std::string& key, FileStore& to,
                                       const std::string& new_key);

// Gives the free bytes of the disk that holds the folder, or the greatest number if the disk does not say.
std::int64_t free_bytes_in(const std::filesystem::path& folder);

// Commits a copy of the file at `path`.
void save_copy(const File& file, const std::filesystem::path& path, const std::stop_token& stop = {});

// Keys are paths in the folder.
std::unique_ptr<FileStore> make_folder_file_store(std::filesystem::path folder);
// Uses s3://bucket/prefix and the AWS_* variables. Files pass through a folder in `scratch`, or if that is empty
// TMPDIR.
std::unique_ptr<FileStore> make_s3_file_store(const std::string& url, const std::filesystem::path& scratch);

// The file that says whose storage this is.
inline constexpr const char* kPairingKey = "database-id";

// Stores in file:///folder. Any fault of the folder is `unavailable`, and so is losing the pairing file once seen.
// Files pass through a folder in `scratch`, as S3's do.
std::unique_ptr<FileStore> make_shared_folder_file_store(const std::filesystem::path& folder,
                                                         const std::filesystem::path& scratch);

}  // namespace carom
