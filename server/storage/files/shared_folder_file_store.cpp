// A folder that may be on another machine, and so may fail for a while or be unmounted. A file is made on the local
// disk and then copied, which tells the folder's faults from the maker's.
#include "server/storage/files/file_store.hpp"

#include <fmt/core.h>

#include "renderer/encode/disk_full.hpp"
#include "renderer/output/output_file.hpp"
#include "server/storage/files/scratch_folder.hpp"

namespace carom {
namespace {

namespace fs = std::filesystem;

class SharedFolderFileStore final : public FileStore {
 public:
  SharedFolderFileStore(const fs::path& folder, const fs::path& scratch)
      : mark_(folder / kPairingKey), files_(make_folder_file_store(folder)), scratch_(scratch) {}

  std::uint64_t write(const std::string& key, const Maker& make, const std::stop_token& stop) override {
    const LocalCopy made = scratch_.new_file();
    make(*made);
    const DiskFile file(*made);
    const auto copy = [&](const fs::path& path) { save_copy(file, path, stop); };
    return guarded([&] { return files_->write(key, copy); });
  }

  LocalCopy fetch(const std::string& key, const std::stop_token& stop) override {
    return guarded([&] { return files_->fetch(key, stop); });
  }
  std::shared_ptr<const File> open(const std::string& key) override {
    return guarded([&] { return files_->open(key); });
  }
  std::vector<std::string> list(const std::string& prefix) override {
    return guarded([&] { return files_->list(prefix); });
  }
  std::vector<std::string> keys(const std::string& prefix) override {
    return guarded([&] { return files_->keys(prefix); });
  }
  void remove(const std::string& prefix) override {
    guard([&] { files_->remove(prefix); });
  }
  std::int64_t free_bytes() override { return std::min(scratch_.free_bytes(), files_->free_bytes()); }
  void check(const std::stop_token& stop) override {
    scratch_.check();
    guard([&] { files_->check(stop); });
  }
  std::string name() const override { return files_->name(); }

 private:
  // An empty mount point would take files that nobody else finds, and pass for a store that has lost its own.
  void require_mounted() {
    if (std::error_code ignored; fs::exists(mark_, ignored)) {
      was_marked_ = true;
    } else if (was_marked_) {
      throw Error(ErrorCode::unavailable, fmt::format("cannot find {}: is the folder mounted?", mark_.string()));
    }
  }

  void guard(const std::function<void()>& step) {
    require_mounted();
    try {
      step();
    } catch (const DiskFull&) {
      throw;
    } catch (const Error& error) {
      require_mounted();
      if (error.code() == ErrorCode::failed) throw Error(ErrorCode::unavailable, error.what());
      throw;
    }
    require_mounted();
  }

  template <typename Step>
  std::invoke_result_t<Step> guarded(const Step& step) {
    std::invoke_result_t<Step> result{};
    guard([&] { result = step(); });
    return result;
  }

  const fs::path mark_;
  std::atomic<bool> was_marked_ = false;
  std::unique_ptr<FileStore> files_;
  ScratchFolder scratch_;
};

}  // namespace

std::unique_ptr<FileStore> make_shared_folder_file_store(const fs::path& folder, const fs::path& scratch) {
  return std::make_unique<SharedFolderFileStore>(folder, scratch);
}

}  // namespace carom
