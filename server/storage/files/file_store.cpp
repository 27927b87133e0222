#include "server/storage/files/file_store.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "renderer/output/output_file.hpp"

namespace carom {

void FileStore::put(const std::string& key, std::string_view bytes, const std::stop_token& stop) {
  const auto make = [&](const std::filesystem::path& path) {
    OutputFile out(path);
    out.write(bytes);
    out.commit();
  };
  write(key, make, stop);
}

void sync_folder(const std::filesystem::path& folder) {
  const int descriptor = ::open(folder.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return;
  ::fsync(descriptor);
  ::close(descriptor);
}

}  // namespace carom
