// Takes a scene's simulation forward to a time: along the timeline, through live edits, and from checkpoints.
#pragma once

#include <deque>
#include <memory>
#include <optional>

#include "renderer/engine/engine.hpp"
#include "renderer/engine/simulation.hpp"
#include "renderer/film/render_context.hpp"
#include "renderer/playback/checkpoints.hpp"
#include "renderer/playback/cursor.hpp"

namespace carom {

class Driver {
 public:
  Driver(const Engine& engine, const Scene& scene, EventListener listener);
  ~Driver();

  const Scene& scene() const { return scene_; }
  const Timeline& timeline() const { return timeline_; }
  const Cursor& cursor() const { return cursor_; }  // Where the simulation is.
  std::int64_t ticks_passed() const { return ticks_passed_; }
  Checkpoints& checkpoints() { return checkpoints_; }

  // Whether edits or commands have made the simulation differ from a replay of the scene.
  bool has_history() const { return has_history_; }

  // Applies a checked scene from `time` on, or from the start if it needs a restart.
  void change_scene(const Scene& next, PlaybackTime time, bool restart);

  void rewind();  // The next simulate_to() begins at the start or at a checkpoint.

  // Calls RenderContext::run(). If the device is reset, the call fails, and the next one replays on a new context.
  void in_context(const std::function<void()>& work);
  bool has_context() const { return context_ != nullptr; }  // False before the first work, and after a reset.
  RenderContext& context() { return *context_; }

  // These two must be called within in_context(). A command acts at the cursor.
  Simulation& simulate_to(PlaybackTime target, const std::stop_token& stop);
  std::optional<std::int64_t> act(const Command& command, const std::stop_token& stop);

 private:
  // The timeline that held for ticks which were played, but not yet simulated, when an edit changed the motion.
  struct Overdue {
    Timeline timeline;
    PlaybackTime until;
  };

  const Timeline& timeline_at_cursor() const { return overdue_.empty() ? timeline_ : overdue_.front().timeline; }
  void start(const Checkpoint* checkpoint, const std::stop_token& stop);
  void catch_up(const std::stop_token& stop);
  void advance_if_behind(const std::stop_token& stop);
  void take_steps(const std::stop_token& stop);

  const Engine& engine_;
  Scene scene_;
  Timeline timeline_;
  EventListener listener_;
  std::unique_ptr<RenderContext> context_;
  std::unique_ptr<Simulation> simulation_;
  Cursor cursor_;
  std::deque<Overdue> overdue_;
  std::optional<Scene> first_scene_;  // The scene to start from, if it was edited before the simulation started.
  Checkpoints checkpoints_;
  std::int64_t commanded_tick_ = -1;  // The last tick whose timeline steps have all been taken.
  std::size_t steps_taken_ = 0;       // Timeline steps of the next tick that ran before a cancel interrupted it.
  std::int64_t ticks_passed_ = 0;
  bool must_start_ = true;
  bool is_behind_ = false;  // The simulation has yet to see the cursor as it is.
  bool was_edited_ = false;
  bool has_history_ = false;
};

}  // namespace carom
