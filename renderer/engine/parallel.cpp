#include "renderer/engine/parallel.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include "protocol/base/error.hpp"

namespace carom {

struct ThreadLimit::Control : tbb::global_control {
  using global_control::global_control;
};

ThreadLimit::ThreadLimit(int threads)
    : control_(std::make_unique<Control>(tbb::global_control::max_allowed_parallelism, threads)) {}
ThreadLimit::~ThreadLimit() = default;

struct TaskArena::Arena : tbb::task_arena {
  using task_arena::task_arena;
};

TaskArena::TaskArena(int threads) : arena_(std::make_unique<Arena>(threads)) {}
TaskArena::~TaskArena() = default;

void TaskArena::run(const std::function<void()>& work) { arena_->execute(work); }

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body) {
#ifdef __SANITIZE_THREAD__
  // ThreadSanitizer cannot see how Debian's oneTBB hands work over, and would take every loop for a race.
  for (std::size_t piece = 0; piece < count; ++piece) body(piece);
#else
  // Pieces are large and uneven, so each is a task of its own.
  tbb::parallel_for(std::size_t{0}, count, body, tbb::simple_partitioner{});
#endif
}

void stop_if_asked(const std::stop_token& stop) {
  if (stop.stop_requested()) throw Error(ErrorCode::canceled, "the work was canceled");
}

}  // namespace carom
