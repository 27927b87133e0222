#include "server/storage/secrets.hpp"

#include <fstream>

#include "protocol/base/error.hpp"
#include "renderer/output/output_file.hpp"
#include "server/storage/sql/database.hpp"

namespace carom {
namespace {

namespace fs = std::filesystem;

class FolderSecrets final : public Secrets {
 public:
  explicit FolderSecrets(fs::path folder) : folder_(std::move(folder)) {}

  std::optional<std::string> find(const std::string& name) override {
    if (!fs::exists(folder_ / name)) return std::nullopt;
    std::string line;
    if (std::ifstream file(folder_ / name); std::getline(file, line)) return line;
    throw Error(ErrorCode::failed, "cannot read a line from " + (folder_ / name).string());
  }

  void set(const std::string& name, const std::string& line) override {
    OutputFile file(folder_ / name);
    fs::permissions(file.draft(), fs::perms::owner_read | fs::perms::owner_write);
    file.write(line + '\n');
    file.commit();
  }

  std::vector<std::string> names() override {
    std::vector<std::string> found;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) found.push_back(entry.path().filename());
    return found;
  }

 private:
  fs::path folder_;
};

class DatabaseSecrets final : public Secrets {
 public:
  explicit DatabaseSecrets(Database& database) : db_(database) {}

  std::optional<std::string> find(const std::string& name) override {
    return db_.text("SELECT value FROM secrets WHERE name = ?", {name});
  }

  void set(const std::string& name, const std::string& line) override {
    db_.run("INSERT INTO secrets VALUES (?1, ?2) ON CONFLICT (name) DO UPDATE SET value = ?2", {name, line});
  }

  std::vector<std::string> names() override { return db_.texts("SELECT name FROM secrets"); }

 private:
  Database& db_;
};

}  // namespace

std::unique_ptr<Secrets> make_folder_secrets(fs::path folder) {
  return std::make_unique<FolderSecrets>(std::move(folder));
}
std::unique_ptr<Secrets> make_database_secrets(Database& database) {
  return std::make_unique<DatabaseSecrets>(database);
}

}  // namespace carom
