// Where one playback works: its threads, its films, and on the `gl` engine a context of its own. It outlives restarts.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "renderer/engine/device_work.hpp"
#include "renderer/engine/parallel.hpp"

namespace carom {

class CpuFilm;
class Engine;
namespace gl {
class DevicePool;
class GlFilm;
}  // namespace gl

class RenderContext {
 public:
  explicit RenderContext(const Engine& engine);
  ~RenderContext();

  // All use of the stage, and of what was made on it, goes inside `work`: the context is current only there.
  void run(const std::function<void()>& work);

  // Whether run() failed because the device was reset. All that was made on the stage is then of no use, as the stage
  // is.
  bool lost() const { return lost_; }

  // Frees what was made on the stage. It cannot fail, even if the device has.
  void release(const std::function<void()>& work) noexcept;

  // A film holds no memory until it is used.
  CpuFilm& cpu_film() { return *cpu_film_; }
  gl::GlFilm* gl_film();  // Null on the `cpu` engine. A stage takes a device only when it is first asked for this.
  void forget_afterglow();

  void finish();  // Waits until the device, if it has taken one, has done all that is queued.
  DeviceWork device_work() const;
  std::optional<int> cuda_device() const;  // Of its device, or else of the engine's first.

  // The engine's, for a run that commands can make grow.
  std::size_t memory_budget() const { return memory_budget_; }

 private:
  struct Gpu;

  TaskArena arena_;
  gl::DevicePool& pool_;
  std::size_t memory_budget_;
  std::unique_ptr<CpuFilm> cpu_film_;
  std::unique_ptr<Gpu> gpu_;
  bool lost_ = false;
};

}  // namespace carom
