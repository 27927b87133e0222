#include "server/storage/stores.hpp"

#include <fmt/core.h>

#include "protocol/base/error.hpp"
#include "server/runtime/crypto.hpp"
#include "server/storage/data_folder.hpp"
#include "server/storage/records/grant_store.hpp"
#include "server/storage/result_migration.hpp"
#include "server/storage/secrets.hpp"
#include "server/storage/sql/database.hpp"

namespace carom {
namespace {

namespace fs = std::filesystem;

// The URL is never quoted, as a password may have strayed into it.
std::unique_ptr<FileStore> open_storage(const StoreOptions& options) {
  constexpr std::string_view kFile = "file://";
  const std::string& url = options.storage;
  if (url.starts_with("s3://")) return make_s3_file_store(url, options.data_dir);
  if (url.starts_with("file:///")) return make_shared_folder_file_store(url.substr(kFile.size()), options.data_dir);
  throw Error(ErrorCode::invalid, "--storage: expected s3://bucket/prefix, or file:///folder with three slashes");
}

}  // namespace

Stores::Stores(const StoreOptions& options, Use use) {
  if (options.database.empty()) {
    if (const fs::path path = DataFolder::locate(options.data_dir);
        use == Use::copying && !fs::exists(path / DataFolder::kDatabase)) {
      throw Error(ErrorCode::not_found, fmt::format("{} holds no data of Carom's", path.string()));
    }
    folder_ = std::make_unique<DataFolder>(options.data_dir);
    if (use == Use::serving) folder_->lock();
    database_ = open_sqlite(folder_->path() / DataFolder::kDatabase);
    secrets_ = make_folder_secrets(folder_->path());
  } else {
    if (use != Use::records && options.storage.empty()) {
      throw Error(ErrorCode::invalid,
                  "--database needs --storage too, as every machine must reach the files: s3://bucket/prefix, or "
                  "file:///folder for one that they all have mounted");
    }
    database_ = open_postgres(options.database);
    secrets_ = make_database_secrets(*database_);
  }
  // This comes second, as a file store's scratch folder would make the data folder, and not as a private one.
  if (use != Use::records)
    files_ = options.storage.empty() ? make_folder_file_store(folder_->path()) : open_storage(options);
  bring_up_to_date(use);
  jobs_ = std::make_unique<JobStore>(*database_);
  leases_ = std::make_unique<LeaseStore>(*database_);
  scenes_ = std::make_unique<SceneStore>(*database_);
  grants_ = std::make_unique<GrantStore>(*database_);
  if (use != Use::records) check_pairing(options, use);
  if (use == Use::serving) move_results_into_leases(*database_, *files_);
}

Stores::~Stores() = default;

std::string Stores::name() const {
  const std::string records = folder_ ? folder_->path().string() : database_->name();
  return !files_ || files_->name() == records ? records : records + " and " + files_->name();
}

std::string Stores::secret(const std::string& name, const std::function<std::string()>& make) {
  std::optional<std::string> line = secrets_->find(name);
  if (line) return *line;
  database_->write([&] {
    database_->lock("secret " + name);
    line = secrets_->find(name);
    if (!line) secrets_->set(name, line.emplace(make()));
  });
  return *line;
}

void Stores::bring_up_to_date(Use use) {
  const std::int64_t version = database_->schema_version(), newest = Database::newest_schema_version();
  if (version > newest) {
    throw Error(ErrorCode::failed,
                fmt::format("a newer Carom wrote {}: its schema is version {}, and this one knows up "
                            "to {}. Use that Carom, or another {}",
                            database_->name(), version, newest, folder_ ? "--data-dir" : "--database"));
  }
  if (use == Use::copying && version == 0) {
    throw Error(ErrorCode::not_found, fmt::format("{} holds no data of Carom's", database_->name()));
  }
  if (use == Use::copying || version == newest) return;
  try {
    if (use == Use::records && folder_) folder_->lock();
  } catch (const Error& error) {
    if (error.code() != ErrorCode::conflict) throw;
    if (database_->schema_version() == newest) return;  // The server was only just starting.
    throw Error(ErrorCode::conflict, fmt::format("an older Carom is serving {}: restart it as this version first",
                                                 folder_->path().string()));
  }
  database_->migrate();
}

// A server deletes the files of jobs that its database does not know, and a worker with the wrong storage would render
// for nobody. So the two are paired on first use: the storage gets the database's id, and the database its name.
void Stores::check_pairing(const StoreOptions& options, Use use) {
  const std::string mark = kPairingKey;
  const auto refuse = [](const std::string& reason) { throw Error(ErrorCode::failed, reason); };
  const std::optional<std::string> partner = secrets_->find("storage-url");
  if (options.storage.empty()) {
    if (partner) refuse(fmt::format("the files of {} are in {}: name that with --storage", name(), *partner));
    return;
  }
  files_->check();
  const std::shared_ptr<const File> marked = files_->open(mark);
  if (marked && marked->contents() != secrets_->find(mark)) {
    refuse(fmt::format("{} holds the files of another database than {}: give each its own --storage", files_->name(),
                       database_->name()));
  }
  if (!marked && partner) {
    refuse(fmt::format("the files of {} were put in {}, and {} does not hold them: it has no file named {}",
                       database_->name(), *partner, files_->name(), mark));
  }
  if (!marked && folder_ && database_->integer("SELECT 1 FROM jobs LIMIT 1")) {
    refuse(
        fmt::format("the files of the jobs in {} are in that folder: leave --storage out, or move them with `carom "
                    "backup` and `carom restore`",
                    folder_->path().string()));
  }
  if (partner || use == Use::copying) return;
  files_->put(mark, secret(mark, [] { return random_hex(16); }));
  secrets_->set("storage-url", files_->name());
}

}  // namespace carom
