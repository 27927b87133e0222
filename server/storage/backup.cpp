#include "server/storage/backup.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "protocol/base/error.hpp"
#include "renderer/output/output_file.hpp"
#include "server/storage/data_folder.hpp"
#include "server/storage/files/job_files.hpp"
#include "server/storage/files/scratch_folder.hpp"
#include "server/storage/result_migration.hpp"
#include "server/storage/retry.hpp"
#include "server/storage/secrets.hpp"
#include "server/storage/sql/database.hpp"
#include "server/storage/stores.hpp"

namespace carom {
namespace {

namespace fs = std::filesystem;

struct Table {
  std::string name;
  std::vector<std::string> columns, types;
};

// Each table comes after those that it refers to. A new migration needs nothing here.
std::vector<Table> tables_of(Database& sqlite) {
  std::vector<Table> tables;
  std::vector<std::string> seen;
  const std::function<void(const std::string&)> add = [&](const std::string& name) {
    if (std::ranges::count(seen, name) > 0) return;
    seen.push_back(name);
    for (const std::string& parent : sqlite.texts(R"(SELECT "table" FROM pragma_foreign_key_list(?))", {name}))
      add(parent);
    tables.push_back({name, sqlite.texts(R"(SELECT '"' || name || '"' FROM pragma_table_info(?))", {name}),
                      sqlite.texts("SELECT type FROM pragma_table_info(?)", {name})});
  };
  std::ranges::for_each(
      sqlite.texts("SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*'"), add);
  return tables;
}

void copy_table(const Table& table, Database& from, Database& to) {
  const std::string columns = fmt::to_string(fmt::join(table.columns, ", "));
  const std::string insert = fmt::format("INSERT INTO {} ({}) VALUES ({})", table.name, columns,
                                         fmt::join(std::string(table.columns.size(), '?'), ", "));
  to.load(table.name, from.last_number(table.name), [&] {
    to.run("DELETE FROM " + table.name);  // A migration may have put a row there.
    from.scan(fmt::format("SELECT {} FROM {}", columns, table.name), [&](Database::Row& row) {
      std::vector<std::optional<std::string>> texts(table.types.size());
      Database::Arguments values;
      for (std::size_t i = 0; i < texts.size(); ++i) {
        table.types[i] == "TEXT" ? values.emplace_back(texts[i] = row.text()) : values.emplace_back(row.integer());
      }
      to.run(insert, values);
    });
  });
}

// Reads one snapshot, and writes one transaction.
void copy_records(const std::vector<Table>& tables, Database& from, Database& to) {
  from.read([&] {
    to.write([&] {
      for (const Table& table : tables) copy_table(table, from, to);
    });
  });
}

void copy_secrets(Secrets& from, Secrets& to) {
  for (const std::string& name : from.names()) {
    if (name.ends_with("-secret")) to.set(name, from.find(name).value());
  }
}

// A store that is away for a minute should not undo hours of copying.
template <typename Step>
std::invoke_result_t<Step> with_retries(const Step& step) {
  return retry_while_unavailable(step, {}, std::chrono::minutes{1});
}

// A file that goes meanwhile is left out.
void copy_files(const std::string& prefix, FileStore& from, FileStore& to, Copied& copied) {
  for (const std::string& key : with_retries([&] { return from.keys(prefix); })) {
    const std::optional<std::uint64_t> bytes = with_retries([&] { return copy_file(from, key, to, key); });
    copied.files += bytes ? 1 : 0;
    copied.bytes += static_cast<std::int64_t>(bytes.value_or(0));
  }
}

std::int64_t count_lost_results(Database& snapshot, FileStore& files) {
  std::int64_t lost = 0;
  snapshot.run("SELECT id, result_lease, format FROM jobs WHERE status = 'succeeded'", {}, [&](Database::Row& row) {
    const std::string id = row.text().value(), lease = row.text().value(), format = row.text().value();
    if (!with_retries([&] { return files.open(JobFiles{id}.result(lease, format)); })) ++lost;
  });
  return lost;
}

// A file is written before its record and removed after it. So all that the snapshot names was there at the time, and
// what has gone since is either a deleted job's, or a part of one that has ended, which is rendered again.
Copied copy_jobs(Database& snapshot, FileStore& from, FileStore& to, Database* live) {
  Copied copied;
  for (const std::string& id : snapshot.texts("SELECT id FROM jobs WHERE finished_at IS NULL ORDER BY number")) {
    for (const std::string& prefix : {JobFiles{id}.parts(), JobFiles{id}.results()})
      copy_files(prefix, from, to, copied);
  }
  for (const std::string& id : snapshot.texts("SELECT id FROM jobs WHERE status = 'succeeded'")) {
    const Copied before = copied;
    copy_files(JobFiles{id}.results(), from, to, copied);
    if (live && !with_retries([&] { return live->integer("SELECT 1 FROM jobs WHERE id = ?", {id}); })) {
      snapshot.write([&] { snapshot.run("DELETE FROM jobs WHERE id = ?", {id}); });
      to.remove(JobFiles{id}.results());
      copied = before;
    }
  }
  with_retries([&] { move_results_into_leases(snapshot, to); });
  copied.lost_results = count_lost_results(snapshot, to);
  copied.jobs = snapshot.integer("SELECT count(*) FROM jobs").value();
  copied.scenes = snapshot.integer("SELECT count(*) FROM scenes").value();
  return copied;
}

// The stores may belong to a running server of an older version, so only the copy is migrated.
Copied fill(const fs::path& folder, Stores& stores) {
  const std::unique_ptr<Database> snapshot = open_sqlite(folder / DataFolder::kDatabase);
  snapshot->migrate(stores.database().schema_version());
  copy_records(tables_of(*snapshot), stores.database(), *snapshot);
  snapshot->migrate();
  copy_secrets(stores.secrets(), *make_folder_secrets(folder));
  const Copied copied = copy_jobs(*snapshot, stores.files(), *make_folder_file_store(folder), &stores.database());
  // A restore reads the main file alone. Closing moves the log into it too, but says nothing if the disk is full.
  snapshot->run("PRAGMA wal_checkpoint(TRUNCATE)");
  return copied;
}

// Opens a migrated copy of the backup's database.
std::unique_ptr<Database> open_copy(const fs::path& folder, const fs::path& scratch) {
  const std::string name = DataFolder::kDatabase;
  if (!fs::exists(folder / name) || fs::exists(folder / "lock")) {
    throw Error(ErrorCode::not_found, fmt::format("{} is not a backup: make one with `carom backup`", folder.string()));
  }
  fs::copy_file(folder / name, scratch / name);
  fs::permissions(scratch / name, fs::perms::owner_write, fs::perm_options::add);
  std::unique_ptr<Database> copy = open_sqlite(scratch / name);
  if (copy->schema_version() == 0 || copy->texts("PRAGMA quick_check") != std::vector<std::string>{"ok"}) {
    throw Error(ErrorCode::failed, fmt::format("{} is damaged", (folder / name).string()));
  }
  if (copy->schema_version() > Database::newest_schema_version()) {
    throw Error(ErrorCode::failed, fmt::format("a newer Carom wrote {}: restore it with that one", folder.string()));
  }
  copy->migrate();
  return copy;
}

}  // namespace

Copied back_up(const StoreOptions& from, const fs::path& folder, const std::stop_token& interruption) {
  const fs::path target = (fs::absolute(folder) / "").lexically_normal().parent_path();
  if (fs::exists(fs::symlink_status(target))) {
    throw Error(ErrorCode::conflict, fmt::format("{} is there already: a backup needs a new folder", folder.string()));
  }
  Stores stores(from, Stores::Use::copying);
  const ScratchFolder scratch(target.parent_path());
  const std::stop_callback discard(interruption, [&] {
    std::error_code ignored;
    fs::remove_all(scratch.path(), ignored);
  });
  const DataFolder draft(scratch.path() / "backup");
  const Copied copied = fill(draft.path(), stores);
  fs::remove(draft.path() / (std::string(DataFolder::kDatabase) + "-reserve"));
  fs::rename(draft.path(), target);
  sync_folder(target.parent_path());
  return copied;
}

// The records go last, so until all is there the stores still count as empty.
Copied restore(const fs::path& folder, const StoreOptions& to) {
  const ScratchFolder scratch({});
  const std::unique_ptr<Database> snapshot = open_copy(folder, scratch.path());
  Stores stores(to, Stores::Use::serving);
  if (stores.database().integer(
          "SELECT 1 FROM jobs UNION ALL SELECT 1 FROM scenes UNION ALL SELECT 1 FROM grants LIMIT 1")) {
    throw Error(ErrorCode::conflict,
                fmt::format("there are jobs, scenes or tokens in {}: a restore needs empty stores", stores.name()));
  }
  const Copied copied = copy_jobs(*snapshot, *make_folder_file_store(fs::absolute(folder)), stores.files(), nullptr);
  copy_secrets(*make_folder_secrets(folder), stores.secrets());
  LeaseStore(*snapshot).expire_all();  // The leases' holders worked on other stores.
  copy_records(tables_of(*snapshot), *snapshot, stores.database());
  return copied;
}

}  // namespace carom
