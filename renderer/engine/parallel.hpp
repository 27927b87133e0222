// Loops over the cores, on oneTBB. Work is cut into pieces by its size alone, never by the number of threads, which is
// what makes results the same at any thread count.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <stop_token>

namespace carom {

// Bounds the threads of the whole process while it lives.
class ThreadLimit {
 public:
  explicit ThreadLimit(int threads);
  ~ThreadLimit();

 private:
  struct Control;
  std::unique_ptr<Control> control_;
};

// The calling thread and up to `threads - 1` helpers. Loops inside run() use these.
class TaskArena {
 public:
  explicit TaskArena(int threads);
  ~TaskArena();

  void run(const std::function<void()>& work);

 private:
  struct Arena;
  std::unique_ptr<Arena> arena_;
};

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body);

// A loop for work that takes microseconds, many times a step. A piece usually goes to the same thread each time, whose
// cache still holds it.
void parallel_for_pinned(std::size_t count, const std::function<void(std::size_t)>& body);

// Throws `canceled` if a stop was asked for.
void stop_if_asked(const std::stop_token& stop);

}  // namespace carom
