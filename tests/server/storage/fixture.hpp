// Each TEST_P(StoresTest, ...) runs twice, on fresh stores: on SQLite with files, and on PostgreSQL with S3.
// cluster/stores.test.ts starts those two, and names them in CAROM_DATABASE and CAROM_STORAGE.
#pragma once

#include <gmock/gmock.h>

#include "protocol/base/error.hpp"
#include "server/storage/files/scratch_folder.hpp"
#include "server/storage/sql/database.hpp"
#include "server/storage/stores.hpp"

namespace carom {

enum class Backing { folder, cluster };

class StoresTest : public testing::TestWithParam<Backing> {
 protected:
  void SetUp() override;

  Stores& stores() { return *stores_; }
  // The same stores, as another process would have them.
  std::unique_ptr<Stores> open_again() const;
  // For others of the same kind, which are empty.
  StoreOptions new_options();

  StoreOptions options_;

 private:
  ScratchFolder scratch_{{}};
  std::unique_ptr<Stores> stores_;
};

// What `work` throws, if anything.
std::optional<Error> failure_of(const std::function<void()>& work);
// Calls it on that many threads at once.
void at_once(int threads, const std::function<void(int)>& work);

MATCHER_P2(IsError, code, words, "") {
  if (arg) *result_listener << arg->what();
  return arg && arg->code() == code && std::string_view(arg->what()).find(words) != std::string_view::npos;
}

}  // namespace carom
