#include "server/storage/result_migration.hpp"

#include "server/storage/files/job_files.hpp"
#include "server/storage/sql/database.hpp"

namespace carom {

void move_results_into_leases(Database& database, FileStore& files) {
  const std::string lease = "0";
  for (const std::string& id : database.texts("SELECT id FROM jobs INDEXED BY jobs_without_lease "
                                              "WHERE status = 'succeeded' AND result_lease = ''")) {
    const std::string folder = JobFiles{id}.results() + '/';
    for (const std::string& name : files.list(JobFiles{id}.results())) {
      if (name != lease) files.move(folder + name, folder + lease + '/' + name);
    }
    database.write_unsynced([&] { database.run("UPDATE jobs SET result_lease = ? WHERE id = ?", {lease, id}); });
  }
}

}  // namespace carom
