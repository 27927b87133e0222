// All that Carom keeps: on one machine in a data folder, or for a cluster in PostgreSQL and a shared file store.
//
//   Stores stores({.database = "postgresql://db/carom", .storage = "s3://bucket/carom"}, Stores::Use::serving);
//   stores.jobs().find(id);
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "server/storage/files/file_store.hpp"
#include "server/storage/records/job_store.hpp"
#include "server/storage/records/lease_store.hpp"
#include "server/storage/records/scene_store.hpp"
#include "server/storage/store_options.hpp"

namespace carom {

class Database;
class DataFolder;
class GrantStore;
class Secrets;

class Stores {
 public:
  enum class Use {
    serving,  // Locks the data folder, and throws `conflict` if another server has.
    records,  // Works beside a server, and has no files().
    copying,  // Works beside a server, and changes nothing. A backup migrates its own copy.
  };

  // Throws `invalid` for options that cannot work together, `unavailable` if a store cannot be reached, and
  // `failed` if a newer Carom has written the database, or the files are another database's.
  Stores(const StoreOptions& options, Use use);
  ~Stores();

  Database& database() { return *database_; }
  JobStore& jobs() { return *jobs_; }
  LeaseStore& leases() { return *leases_; }
  SceneStore& scenes() { return *scenes_; }
  GrantStore& grants() { return *grants_; }
  Secrets& secrets() { return *secrets_; }
  FileStore& files() { return *files_; }

  // Says whether other servers and workers may be using them too.
  bool is_shared() const { return !folder_; }
  // Names the stores for the log, without any password.
  std::string name() const;

  // Gives a line of text that is the same for every process, now and later. The first to ask for it calls `make`.
  std::string secret(const std::string& name, const std::function<std::string()>& make);

 private:
  void bring_up_to_date(Use use);
  void check_pairing(const StoreOptions& options, Use use);

  std::unique_ptr<DataFolder> folder_;
  std::unique_ptr<Database> database_;
  std::unique_ptr<JobStore> jobs_;
  std::unique_ptr<LeaseStore> leases_;
  std::unique_ptr<SceneStore> scenes_;
  std::unique_ptr<GrantStore> grants_;
  std::unique_ptr<Secrets> secrets_;
  std::unique_ptr<FileStore> files_;
};

}  // namespace carom
