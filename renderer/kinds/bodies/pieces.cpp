#include "renderer/kinds/bodies/pieces.hpp"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <atomic>
#include <vector>

namespace carom::bodies {

// Each thread starts on the same share every time, and then goes backwards through the others'. So pieces stay where
// they are unless one core is much slower, as when it is shared with another machine.
void share_out(std::size_t count, const std::function<void(std::size_t)>& work) {
  struct alignas(64) Claim {
    std::atomic_flag taken;
  };
  std::vector<Claim> claims(count);
  const auto take = [&](std::size_t piece) {
    std::atomic_flag& taken = claims[piece].taken;
    if (!taken.test(std::memory_order_relaxed) && !taken.test_and_set(std::memory_order_relaxed)) work(piece);
  };
  const std::size_t shares = std::min<std::size_t>(count, tbb::this_task_arena::max_concurrency());
  const auto take_share = [&](std::size_t share) {
    const std::size_t first = count * share / shares, last = count * (share + 1) / shares;
    for (std::size_t piece = first; piece < last; ++piece) take(piece);
    for (std::size_t piece = first + count; piece-- > last;) take(piece % count);
  };
#ifdef __SANITIZE_THREAD__
  // ThreadSanitizer cannot see oneTBB's joins: see parallel_for().
  for (std::size_t share = 0; share < shares; ++share) take_share(share);
#else
  tbb::parallel_for(std::size_t{0}, shares, take_share, tbb::static_partitioner{});
#endif
}

}  // namespace carom::bodies
