#include "server/storage/files/file_store.hpp"

#include "protocol/base/error.hpp"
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

void FileStore::move(const std::string& from, const std::string& to) {
  if (copy_file(*this, from, *this, to)) remove(from);
}

std::optional<std::uint64_t> copy_file(FileStore& from, const std::string& key, FileStore& to,
                                       const std::string& new_key) {
  try {
    const std::shared_ptr<const File> file = from.open(key);
    if (!file) return std::nullopt;
    return to.write(new_key, [&](const std::filesystem::path& path) { save_copy(*file, path); });
  } catch (const Error& error) {
    if (error.code() != ErrorCode::not_found) throw;
    return std::nullopt;
  }
}

std::int64_t free_bytes_in(const std::filesystem::path& folder) {
  std::error_code error;
  const std::filesystem::space_info space = std::filesystem::space(folder, error);
  return error || space.capacity == 0 ? INT64_MAX
                                      : static_cast<std::int64_t>(std::min<std::uintmax_t>(space.available, INT64_MAX));
}

void save_copy(const File& file, const std::filesystem::path& path, const std::stop_token& stop) {
  OutputFile out(path);
  file.read(0, file.size(), [&](std::string_view piece) {
    if (stop.stop_requested()) throw Error(ErrorCode::canceled, "the copy was cut short");
    out.write(piece);
  });
  out.commit();
}

}  // namespace carom
