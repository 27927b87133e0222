// The one migration that moves files. Carom 0.1.0 kept a result in its job's folder, and later versions keep it in a
// lease's folder within that.
#pragma once

namespace carom {

class Database;
class FileStore;

// A job's files move first and its record changes last, so after a kill the next call finishes the work. Several
// processes may call it at once.
void move_results_into_leases(Database& database, FileStore& files);

}  // namespace carom
