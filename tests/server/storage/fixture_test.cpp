// The fixture, and the opening of stores.
#include "server/storage/fixture.hpp"

#include <cstdlib>
#include <future>
#include <latch>

#include "server/runtime/crypto.hpp"

namespace carom {

void StoresTest::SetUp() {
  if (GetParam() == Backing::cluster && !std::getenv("CAROM_TEST_CLUSTER")) {
    GTEST_SKIP() << "PostgreSQL and S3 are tested by `scripts/test --cluster`";
  }
  options_ = new_options();
  stores_ = std::make_unique<Stores>(options_, Stores::Use::serving);
}

std::unique_ptr<Stores> StoresTest::open_again() const {
  return std::make_unique<Stores>(options_, Stores::Use::copying);
}

StoreOptions StoresTest::new_options() {
  const std::string name = "test_" + random_hex(6);
  if (GetParam() == Backing::folder) return {.data_dir = scratch_.path() / name};
  const std::string database = std::getenv("CAROM_DATABASE");
  open_postgres(database)->run("CREATE SCHEMA " + name);
  // Keys must survive both the URL and the XML.
  return {.data_dir = scratch_.path() / name,
          .database = database + "?options=-csearch_path%3D" + name,
          .storage = std::getenv("CAROM_STORAGE") + ("/a b&\xc3\xa9/" + name)};
}

std::optional<Error> failure_of(const std::function<void()>& work) {
  try {
    work();
    return std::nullopt;
  } catch (const Error& error) {
    return error;
  }
}

void at_once(int threads, const std::function<void(int)>& work) {
  std::latch start(threads);
  std::vector<std::future<void>> running;
  running.reserve(threads);
  for (int index = 0; index < threads; ++index) {
    running.push_back(std::async(std::launch::async, [&, index] { start.arrive_and_wait(), work(index); }));
  }
  for (std::future<void>& thread : running) thread.get();
}

INSTANTIATE_TEST_SUITE_P(, StoresTest, testing::Values(Backing::folder, Backing::cluster),
                         [](const auto& which) { return which.param == Backing::folder ? "folder" : "cluster"; });

namespace {

TEST_P(StoresTest, ProcessesThatStartTogetherMigrateOnceAndAgreeOnASecret) {
  const StoreOptions fresh = new_options();
  std::vector<std::string> secrets(4);
  const bool is_cluster = GetParam() == Backing::cluster;
  if (!is_cluster) Stores(fresh, Stores::Use::records).name();
  at_once(4, [&](int index) {
    Stores own(fresh, is_cluster ? Stores::Use::serving : Stores::Use::records);
    EXPECT_EQ(own.database().schema_version(), Database::newest_schema_version());
    secrets[index] = own.secret("test-secret", [] { return random_hex(8); });
  });
  EXPECT_THAT(secrets, testing::Each(testing::AllOf(testing::SizeIs(16), secrets[0])));
}

TEST_P(StoresTest, ANewerSchemaIsRefused) {
  stores().database().run(GetParam() == Backing::folder ? "PRAGMA user_version = 999"
                                                        : "INSERT INTO layout VALUES (999)");
  EXPECT_THAT(failure_of([&] { open_again(); }), IsError(ErrorCode::failed, "a newer Carom wrote"));
}

TEST_P(StoresTest, StorageServesOneDatabase) {
  StoreOptions first = new_options(), second = new_options();
  if (first.storage.empty()) first.storage = "file://" + options_.data_dir.string();
  const auto open = [](const StoreOptions& options) {
    return failure_of([&] { Stores(options, Stores::Use::serving).name(); });
  };
  EXPECT_FALSE(open(first));
  EXPECT_FALSE(open(first));

  StoreOptions strayed = first;
  strayed.storage = second.storage;
  EXPECT_THAT(open(strayed), IsError(ErrorCode::failed, "the files of"));
  second.storage = first.storage;
  EXPECT_THAT(open(second), IsError(ErrorCode::failed, "holds the files of another database"));
}

}  // namespace
}  // namespace carom
