#pragma once

#include "server/storage/files/file_store.hpp"

namespace carom {

// The file that says whose storage this is.
inline constexpr const char* kPairingKey = "database-id";

// Stores in file:///folder. Any fault of the folder is `unavailable`, and so is losing the pairing file once seen.
// Files pass through a folder in `scratch`, as S3's do.
std::unique_ptr<FileStore> make_shared_folder_file_store(const std::filesystem::path& folder,
                                                         const std::filesystem::path& scratch);

}  // namespace carom
