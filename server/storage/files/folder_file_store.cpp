#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "renderer/encode/disk_full.hpp"
#include "renderer/output/output_file.hpp"
#include "server/storage/files/file_store.hpp"

namespace carom {
namespace {

namespace fs = std::filesystem;

void require(const std::error_code& error, std::string_view action, const fs::path& path) {
  if (!error) return;
  const std::string message = fmt::format("cannot {} {}: {}", action, path.string(), error.message());
  if (error == std::errc::no_such_file_or_directory) throw Error(ErrorCode::not_found, message);
  throw_failure(error.value(), message);
}

void make_folder(const fs::path& folder) {
  std::error_code error;
  if (fs::is_directory(folder, error)) return;
  make_folder(folder.parent_path());
  fs::create_directory(folder, error);
  require(error, "make", folder);
  sync_folder(folder.parent_path());
}

class FolderFileStore final : public FileStore {
 public:
  explicit FolderFileStore(fs::path folder) : folder_(std::move(folder)) {}

  std::uint64_t write(const std::string& key, const Maker& make, const std::stop_token&) override {
    make_folder(local_path(key).parent_path());
    make(local_path(key));
    return DiskFile(local_path(key)).size();
  }

  void move(const std::string& from, const std::string& to) override {
    make_folder(local_path(to).parent_path());
    std::error_code error;
    fs::rename(local_path(from), local_path(to), error);
    if (error != std::errc::no_such_file_or_directory) require(error, "move", local_path(from));
    sync_folder(local_path(to).parent_path());
  }

  LocalCopy fetch(const std::string& key, const std::stop_token&) override {
    return open(key) ? std::make_shared<const fs::path>(local_path(key)) : nullptr;
  }

  std::shared_ptr<const File> open(const std::string& key) override {
    try {
      return std::make_shared<const DiskFile>(local_path(key));
    } catch (const Error& error) {
      if (error.code() == ErrorCode::not_found) return nullptr;
      throw;
    }
  }

  std::vector<std::string> list(const std::string& prefix) override {
    std::vector<std::string> names;
    std::error_code error;
    for (fs::directory_iterator entry(local_path(prefix), error), end; !error && entry != end; entry.increment(error)) {
      names.push_back(entry->path().filename());
    }
    if (error != std::errc::no_such_file_or_directory) require(error, "list", local_path(prefix));
    return names;
  }

  std::vector<std::string> keys(const std::string& prefix) override {
    if (std::error_code ignored; fs::is_regular_file(local_path(prefix), ignored)) return {prefix};
    std::vector<std::string> found;
    for (const std::string& name : list(prefix)) {
      if (!name.starts_with('.')) std::ranges::move(keys(prefix + '/' + name), std::back_inserter(found));
    }
    return found;
  }

  void remove(const std::string& prefix) override {
    std::error_code error;
    // remove_all() stops at a file that another thread has just removed.
    do {
      fs::remove_all(local_path(prefix), error);
    } while (error == std::errc::no_such_file_or_directory);
    require(error, "remove", local_path(prefix));
  }

  // The database may be on the same disk, and must be able to record that jobs are waiting.
  std::int64_t free_bytes() override {
    constexpr std::int64_t kKeptFree = 1 << 20;
    return free_bytes_in(folder_) - kKeptFree;
  }

  void check(const std::stop_token&) override {
    if (::access(folder_.c_str(), W_OK | X_OK) == 0) return;
    const std::string reason = std::generic_category().message(errno);
    throw Error(ErrorCode::unavailable, fmt::format("cannot write in {}: {}", name(), reason));
  }

  std::string name() const override { return folder_.string(); }

 private:
  fs::path local_path(const std::string& key) const { return folder_ / key; }

  fs::path folder_;
};

}  // namespace

std::unique_ptr<FileStore> make_folder_file_store(fs::path folder) {
  return std::make_unique<FolderFileStore>(std::move(folder));
}

}  // namespace carom
