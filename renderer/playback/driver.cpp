#include "renderer/playback/driver.hpp"

#include <algorithm>
#include <utility>

#include "protocol/base/error.hpp"
#include "protocol/spec/shared.hpp"
#include "renderer/kinds/kinds.hpp"
#include "renderer/playback/pointing.hpp"
#include "renderer/playback/scene_check.hpp"

namespace carom {

Driver::Driver(const Engine& engine, const Scene& scene, EventListener listener)
    : engine_(engine), scene_(scene), timeline_(scene), listener_(std::move(listener)), cursor_(timeline_) {}

Driver::~Driver() {
  if (context_) context_->release([&] { simulation_.reset(); });
}

void Driver::in_context(const std::function<void()>& work) {
  if (!context_) context_ = std::make_unique<RenderContext>(engine_);
  try {
    context_->run(work);
  } catch (...) {
    if (context_->lost()) {
      context_->release([&] { simulation_.reset(); });
      context_.reset();
      checkpoints_.clear();  // The newest checkpoint may have been read from the lost context.
      rewind();
    }
    throw;
  }
}

void Driver::change_scene(const Scene& next, PlaybackTime time, bool restart) {
  const Scene last = std::exchange(scene_, next);
  const Timeline last_timeline = std::exchange(timeline_, Timeline(next));
  if (!restart && factory_of(next).same_motion(last, next) &&
      spec::Scene(last).timeline() == spec::Scene(next).timeline()) {
    return;
  }
  checkpoints_.clear();
  if (restart || (time == PlaybackTime{} && !has_history_)) return rewind();
  if (cursor_.time() < time && (overdue_.empty() || overdue_.back().until < time))
    overdue_.push_back({last_timeline, time});
  has_history_ = was_edited_ = true;
  if (must_start_ && !first_scene_) first_scene_ = last;
}

void Driver::rewind() {
  cursor_ = Cursor(timeline_);
  overdue_.clear();
  first_scene_.reset();
  must_start_ = true;
  has_history_ = was_edited_ = false;
}

void Driver::start(const Checkpoint* checkpoint, const std::stop_token& stop) {
  must_start_ = true;
  if (checkpoint != nullptr) cursor_ = Cursor(timeline_);  // A stop below leaves a run that has yet to start.
  simulation_.reset();                                     // Two simulations must never hold memory at once.
  const Scene& scene = first_scene_ ? *first_scene_ : scene_;
  simulation_ = factory_of(scene).start(scene, *context_, stop);
  commanded_tick_ = -1;
  steps_taken_ = 0;
  if (checkpoint != nullptr) {
    simulation_->restore(checkpoint->state);
    commanded_tick_ = checkpoint->tick;
    while (cursor_.time() < checkpoint->tick * kTick) cursor_.stride(timeline_, checkpoint->tick * kTick);
    cursor_.reread(timeline_);
  }
  must_start_ = false;
  is_behind_ = true;
}

Simulation& Driver::simulate_to(PlaybackTime target, const std::stop_token& stop) {
  const Checkpoint* checkpoint = has_history_ ? nullptr : checkpoints_.at_or_before(target / kTick);
  const bool saves_work =
      checkpoint != nullptr && checkpoint->tick > cursor_.moment().tick + (must_start_ ? 0 : Checkpoints::kInterval);
  if (must_start_ || saves_work) start(saves_work ? checkpoint : nullptr, stop);
  for (catch_up(stop); cursor_.time() < target; catch_up(stop)) {
    stop_if_asked(stop);
    PlaybackTime reach = overdue_.empty() ? target : std::min(target, overdue_.front().until);
    if (simulation_->can_save())
      reach = std::min(reach, (cursor_.moment().tick / Checkpoints::kInterval + 1) * Checkpoints::kInterval * kTick);
    const std::int64_t tick = cursor_.moment().tick;
    cursor_.stride(timeline_at_cursor(), reach);
    ticks_passed_ += cursor_.moment().tick - tick;
    is_behind_ = true;
  }
  return *simulation_;
}

// Brings the simulation to the cursor, with the live edits and the timeline's steps that belong there.
void Driver::catch_up(const std::stop_token& stop) {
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
    cursor_.reread(timeline_at_cursor());
    is_behind_ = true;
  }
  advance_if_behind(stop);
}

void Driver::advance_if_behind(const std::stop_token& stop) {
  if (is_behind_) simulation_->advance(cursor_.scene(), cursor_.moment(), stop);
  is_behind_ = false;
  for (const Event& event : simulation_->take_events()) listener_(event);
}

// The simulation gets the same calls as it does for live edits and commands, which is why a recording replays exactly.
void Driver::take_steps(const std::stop_token& stop) {
  while (const auto step = timeline_at_cursor().step(cursor_.moment().tick, steps_taken_)) {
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

std::optional<std::int64_t> Driver::act(const Command& command, const std::stop_token& stop) {
  if (cursor_.on_tick()) {  // The simulation last saw the scene of the tick before.
    cursor_.reread(timeline_at_cursor());
    is_behind_ = true;
    advance_if_behind(stop);
  }
  const auto body = simulation_->act(cursor_.scene(), command);
  has_history_ = is_behind_ = true;
  return body;
}

}  // namespace carom
