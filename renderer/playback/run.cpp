#include "renderer/playback/run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "protocol/base/error.hpp"
#include "protocol/base/limits.hpp"
#include "renderer/film/film.hpp"
#include "renderer/kinds/kinds.hpp"
#include "renderer/playback/pointing.hpp"
#include "renderer/playback/scene_check.hpp"

namespace carom {
namespace {

using namespace std::chrono_literals;

constexpr PlaybackTime kPastLatestTime = from_seconds(kMaxPlaybackSeconds) + kTick;
constexpr double kMostWork = 1e11;  // About half an hour of one core.

}  // namespace

Script::Script(const Scene& source) : scene(source), timeline(source), may_pause(factory_of(source).may_pause(source)) {
  const SimulationFactory& factory = factory_of(scene);
  for (const Scene& extreme : extremes_of(scene)) {
    work_per_tick = std::max(work_per_tick, factory.work_per_tick(extreme));
    afterglow_ticks = std::max(afterglow_ticks, factory.look(extreme).afterglow_ticks());
  }
}

Run::Run(const Engine& engine, const Scene& scene) : engine_(engine), script_(scene), cursor_(script_.timeline) {}

Run::~Run() {
  if (context_) context_->release([&] { simulation_.reset(); });
}

void Run::in_context(const std::function<void()>& work) {
  if (!context_) context_ = std::make_unique<RenderContext>(engine_);
  try {
    context_->run(work);
  } catch (...) {
    if (context_->lost()) {
      context_->release([&] { simulation_.reset(); });
      context_.reset();
      checkpoints_.clear();  // The newest may have been read from the lost context.
      rewind();
    }
    throw;
  }
}

void Run::change_scene(const Scene& next, bool restart) {
  const Script last = std::exchange(script_, Script(next));
  if (!restart && factory_of(next).same_motion(last.scene, next) && last.scene["timeline"] == next["timeline"]) return;
  checkpoints_.clear();
  if (restart || (time_ == 0s && !has_history_)) {
    time_ = sought_ = 0s;
    rewind();
    return;
  }
  if (cursor_.time() < time_ && (overdue_.empty() || overdue_.back().until < time_))
    overdue_.push_back({last.timeline, time_});
  has_history_ = was_edited_ = true;
  if (must_start_ && !first_scene_) first_scene_ = last.scene;
}

void Run::advance(PlaybackTime duration) {
  check_reach(time_ + std::min(duration, kPastLatestTime), cursor_.time());
  time_ += duration;
}

void Run::seek(PlaybackTime time) {
  const bool onwards = !has_history_ && time >= cursor_.time();
  const Checkpoint* checkpoint = checkpoints_.at_or_before(time / kTick);
  check_reach(time, std::max(onwards ? cursor_.time() : 0s, checkpoint != nullptr ? checkpoint->tick * kTick : 0s));
  if (!onwards) rewind();
  time_ = sought_ = time;
}

void Run::seek_simulated(double time) {
  const bool onwards = !has_history_ && time >= cursor_.moment().time;
  seek((onwards ? cursor_ : Cursor(script_.timeline)).find(script_.timeline, time, kPastLatestTime));
}

void Run::check_reach(PlaybackTime time, PlaybackTime from) const {
  if (time < 0s) throw Error(Fault{"/time", "must be 0 or more"});
  if (time < kPastLatestTime && script_.work(time - from) <= kMostWork) return;
  const double reach = std::min(kMaxPlaybackSeconds, to_seconds(from) + kMostWork / script_.work(1s));
  throw Error(Fault{"/time", fmt::format("is too far to simulate: this scene can go to {:.0f} s of playback at once. "
                                         "Use an earlier time, or fewer or slower particles",
                                         std::floor(reach))});
}

void Run::rewind() {
  cursor_ = Cursor(script_.timeline);
  overdue_.clear();
  first_scene_.reset();
  must_start_ = true;
  has_history_ = was_edited_ = false;
}

void Run::start(const Checkpoint* checkpoint, const std::stop_token& stop) {
  must_start_ = true;
  if (checkpoint != nullptr) cursor_ = Cursor(script_.timeline);  // A stop below leaves a run that has yet to start.
  simulation_.reset();                                            // First, so that two runs never hold memory at once.
  const Scene& scene = first_scene_ ? *first_scene_ : script_.scene;
  simulation_ = factory_of(scene).start(scene, *context_, stop);
  commanded_tick_ = -1;
  steps_taken_ = 0;
  if (checkpoint != nullptr) {
    simulation_->restore(checkpoint->state);
    commanded_tick_ = checkpoint->tick;
    while (cursor_.time() < checkpoint->tick * kTick) cursor_.stride(script_.timeline, checkpoint->tick * kTick);
    cursor_.reread(script_.timeline);
  }
  must_start_ = false;
  is_behind_ = true;
}

Simulation& Run::simulate_to(PlaybackTime target, const std::stop_token& stop) {
  const Checkpoint* checkpoint = has_history_ ? nullptr : checkpoints_.at_or_before(target / kTick);
  const bool saves_work =
      checkpoint != nullptr && checkpoint->tick > cursor_.moment().tick + (must_start_ ? 0 : Checkpoints::kInterval);
  if (must_start_ || saves_work) start(saves_work ? checkpoint : nullptr, stop);
  for (catch_up(stop); cursor_.time() < target; catch_up(stop)) {
    stop_if_asked(stop);
    PlaybackTime reach = overdue_.empty() ? target : std::min(target, overdue_.front().until);
    if (cursor_.time() < sought_) reach = std::min(reach, sought_);
    if (simulation_->can_save())
      reach = std::min(reach, (cursor_.moment().tick / Checkpoints::kInterval + 1) * Checkpoints::kInterval * kTick);
    const std::int64_t tick = cursor_.moment().tick;
    cursor_.stride(timeline(), reach);
    ticks_passed_ += cursor_.moment().tick - tick;
    is_behind_ = true;
  }
  return *simulation_;
}

// Brings the simulation to the cursor, with the live edits and the timeline's steps that belong there.
void Run::catch_up(const std::stop_token& stop) {
  const Moment moment = cursor_.moment();
  advance_if_behind(stop);
  if (cursor_.on_tick() && commanded_tick_ < moment.tick) {
    take_steps(stop);
    commanded_tick_ = moment.tick;
    if (simulation_->can_save() && !has_history_ && moment.tick > 0 && moment.tick % Checkpoints::kInterval == 0 &&
        !checkpoints_.has(moment.tick)) {
      checkpoints_.keep({moment.tick, simulation_->save()});
    }
  }
  const bool edit_is_due = !overdue_.empty() && overdue_.front().until <= cursor_.time();
  if (edit_is_due) overdue_.pop_front();
  if (edit_is_due || (overdue_.empty() && std::exchange(was_edited_, false))) {
    cursor_.reread(timeline());
    is_behind_ = true;
  }
  advance_if_behind(stop);
}

void Run::pass_on_events() {
  const bool is_replaying = sought_ > 0s && cursor_.time() <= sought_;
  for (const Event& event : simulation_->take_events()) {
    const bool is_fault = !event.fault.empty();
    if (reader_ && !is_fault) reader_(event);
    if (listener_ && (is_fault || !is_replaying)) listener_(event);
  }
}

// A simulation cannot go back, so it is asked about each stride before it takes it.
void Run::advance_to_pause(PlaybackTime duration, const std::stop_token& stop) {
  check_reach(time_ + std::min(duration, kPastLatestTime), cursor_.time());
  for (const PlaybackTime target = time_ + duration; time_ < target;) {
    Simulation& simulation = simulate_to(time_, stop);
    Cursor scout = cursor_;
    scout.stride(timeline(), target);
    const std::optional<double> pause = simulation.next_pause(scout.scene(), scout.moment(), stop);
    if (pause) {
      // Rounded up, so that the event has fired by then.
      time_ = std::clamp(cursor_.find(timeline(), *pause, scout.time()), time_, scout.time());
      Cursor there = cursor_;
      there.stride(timeline(), time_);
      if (time_ < scout.time() && (there.moment().time < *pause || time_ == cursor_.time())) ++time_;
      simulate_to(time_, stop);
      return;
    }
    time_ = scout.time();
  }
}

void Run::read_events(const EventListener& reader, const std::stop_token& stop) {
  checkpoints_.clear();  // They hold no events.
  rewind();
  reader_ = reader;
  try {
    simulate_to(time_, stop);
  } catch (...) {
    reader_ = nullptr;
    throw;
  }
  reader_ = nullptr;
}

void Run::advance_if_behind(const std::stop_token& stop) {
  if (is_behind_) simulation_->advance(cursor_.scene(), cursor_.moment(), stop);
  is_behind_ = false;
  pass_on_events();
}

// The simulation gets the same calls as it does for live edits and commands, which is why a recording replays exactly.
void Run::take_steps(const std::stop_token& stop) {
  while (const auto step = timeline().step(cursor_.moment().tick, steps_taken_)) {
    stop_if_asked(stop);
    if (!step->command)
      check_live_keys(engine_, step->scene, {});  // Only some edits were checked with the whole scene.
    cursor_.adopt(step->scene);
    is_behind_ = true;
    advance_if_behind(stop);
    ++steps_taken_;
    if (!step->command) continue;
    // As in a live session, a command that the world cannot take just then, such as removing what has gone, is let go.
    try {
      simulation_->act(step->scene, in_world_terms(*step->command, *simulation_, step->scene, kTimelineFrame));
      is_behind_ = true;
    } catch (const Error& error) {
      if (error.code() == ErrorCode::failed) throw;
    }
  }
  steps_taken_ = 0;
}

std::optional<std::int64_t> Run::act(const Command& command, const std::stop_token& stop) {
  simulate_to(time_, stop);
  if (cursor_.on_tick()) {  // The simulation last saw the scene of the tick before.
    cursor_.reread(timeline());
    is_behind_ = true;
    advance_if_behind(stop);
  }
  const auto body = simulation_->act(cursor_.scene(), command);
  has_history_ = is_behind_ = true;
  return body;
}

}  // namespace carom
