// How many parts a second PostgreSQL hands out. Each simulated worker has a connection of its own, and makes the calls
// that a real one makes for a segment, but renders nothing. All are at one job, which is the hardest case, as its row
// is where they meet. bench/cluster.ts runs it.
//
//   carom-bench-queue DATABASE_URL WORKERS SEGMENTS
#include <fmt/core.h>

#include <atomic>
#include <latch>
#include <thread>

#include "bench/measure.hpp"
#include "server/storage/sql/database.hpp"
#include "server/storage/stores.hpp"

namespace {

using namespace carom;
using namespace std::chrono_literals;

const std::string kMaker = "bench";
constexpr std::int64_t kFrames = 120, kBytes = 1000;

void work(Stores& stores, const std::string& worker, std::vector<std::atomic<int>>& completions) {
  LeaseStore& leases = stores.leases();
  for (std::optional<Lease> lease; (lease = leases.claim(kMaker, 30s, lease)) && lease->part != Lease::kJoin;) {
    if (stores.jobs().bytes_used() > stores.jobs().most_bytes()) return;
    leases.check_in({.worker = worker, .maker = kMaker, .job = lease->job, .lease = lease}, 30s);
    if (leases.complete(*lease, kFrames, kBytes)) ++completions.at(static_cast<std::size_t>(lease->part));
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) {
    fmt::print(stderr, "usage: carom-bench-queue DATABASE_URL WORKERS SEGMENTS\n");
    return 2;
  }
  const StoreOptions options{.database = argv[1]};
  const int workers = std::stoi(argv[2]), segments = std::stoi(argv[3]);
  Stores stores(options, Stores::Use::records);
  stores.jobs().add({.id = "bench", .request = "{}", .format = "mp4", .total = kFrames * segments}, 1);
  std::vector<std::atomic<int>> completions(static_cast<std::size_t>(segments));
  const Lease first = stores.leases().claim(kMaker, 30s).value();
  stores.leases().open(first, segments);
  if (stores.leases().complete(first, kFrames, kBytes)) ++completions.front();

  std::latch connected(workers + 1);
  std::vector<std::jthread> threads;
  threads.reserve(static_cast<std::size_t>(workers));
  for (int worker = 0; worker < workers; ++worker) {
    threads.emplace_back([&, worker] {
      Stores own(options, Stores::Use::records);
      connected.arrive_and_wait();
      work(own, std::to_string(worker), completions);
    });
  }
  connected.arrive_and_wait();
  const double milliseconds = testing::milliseconds_of([&] { threads.clear(); });

  const auto wrong = std::ranges::count_if(completions, [](const std::atomic<int>& count) { return count != 1; });
  const bool adds_up = stores.jobs().find("bench")->frames == kFrames * segments;
  fmt::print("{:.0f} claims a second, {} segments not completed exactly once\n", 1000 * segments / milliseconds, wrong);
  return wrong == 0 && adds_up ? 0 : 1;
}
