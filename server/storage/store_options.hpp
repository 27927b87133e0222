#pragma once

#include <filesystem>
#include <string>

namespace carom {

struct StoreOptions {
  std::filesystem::path data_dir;  // An empty path stands for carom/ in the XDG data folder.
  std::string database;            // postgresql://... Empty: SQLite, in the data folder.
  std::string storage;             // s3://bucket/prefix or file:///folder. Empty: the data folder.
};

}  // namespace carom
