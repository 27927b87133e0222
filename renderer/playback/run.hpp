// A scene's simulation, and how it gets to a time: along the timeline, through live edits, and from checkpoints.
// Moving is lazy. time() is where it has been told to be, and simulate_to() does the work of getting there.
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

// A scene, and the most that its timeline asks of a run.
struct Script {
  explicit Script(const Scene& source);

  double work(PlaybackTime duration) const { return work_per_tick * to_seconds(duration) * kTicksPerSecond; }

  Scene scene;
  Timeline timeline;
  double work_per_tick = 0;
  std::int64_t afterglow_ticks = 0;
  bool may_pause;
};

class Run {
 public:
  Run(const Engine& engine, const Scene& scene);
  ~Run();

  const Script& script() const { return script_; }
  PlaybackTime time() const { return time_; }
  const Cursor& cursor() const { return cursor_; }  // Where the simulation is.
  Scene present_scene() const { return script_.timeline.scene_at(time_); }

  // Whether edits or commands have made it differ from a replay of the scene.
  bool has_history() const { return has_history_; }
  std::int64_t ticks_passed() const { return ticks_passed_; }

  // As Playback's, with the scene already checked.
  void change_scene(const Scene& next, bool restart);
  void advance(PlaybackTime duration);
  void seek(PlaybackTime time);
  void seek_simulated(double time);

  // Takes the simulation back to the start, and leaves time() as it is.
  void rewind();

  void listen(EventListener listener) { listener_ = std::move(listener); }

  // As RenderContext::run(). If the device loses its context, the call fails, and the next replays the scene on a new
  // one.
  void in_context(const std::function<void()>& work);
  bool has_context() const { return context_ != nullptr; }  // Not before the first work, nor after a loss.
  RenderContext& context() { return *context_; }
  Checkpoints& checkpoints() { return checkpoints_; }

  // These are for use within in_context().
  Simulation& simulate_to(PlaybackTime target, const std::stop_token& stop);
  void advance_to_pause(PlaybackTime duration, const std::stop_token& stop);
  void read_events(const EventListener& reader, const std::stop_token& stop);
  std::optional<std::int64_t> act(const Command& command, const std::stop_token& stop);

 private:
  // The timeline that held for ticks which were played, but not yet simulated, when an edit changed the motion.
  struct Overdue {
    Timeline timeline;
    PlaybackTime until;
  };

  void check_reach(PlaybackTime time, PlaybackTime from) const;
  const Timeline& timeline() const { return overdue_.empty() ? script_.timeline : overdue_.front().timeline; }
  void start(const Checkpoint* checkpoint, const std::stop_token& stop);
  void catch_up(const std::stop_token& stop);
  void advance_if_behind(const std::stop_token& stop);
  void take_steps(const std::stop_token& stop);
  void pass_on_events();

  const Engine& engine_;
  Script script_;
  PlaybackTime time_{};
  std::unique_ptr<RenderContext> context_;
  std::unique_ptr<Simulation> simulation_;
  Cursor cursor_;
  std::deque<Overdue> overdue_;
  std::optional<Scene> first_scene_;  // What to start from, if it was edited before the simulation started.
  Checkpoints checkpoints_;
  EventListener listener_, reader_;
  PlaybackTime sought_{};             // What fires on the way there is only being replayed.
  std::int64_t commanded_tick_ = -1;  // The last whose timeline steps were all taken.
  std::size_t steps_taken_ = 0;       // Of the next, if a stop came between them.
  std::int64_t ticks_passed_ = 0;
  bool must_start_ = true;
  bool is_behind_ = false;  // The simulation has yet to see the cursor as it is.
  bool was_edited_ = false;
  bool has_history_ = false;
};

}  // namespace carom
