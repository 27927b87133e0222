#include "renderer/playback/editor.hpp"

#include <utility>

#include "protocol/base/error.hpp"
#include "renderer/kinds/kinds.hpp"
#include "renderer/playback/driver.hpp"
#include "renderer/playback/scene_check.hpp"

namespace carom {

bool Editor::change_scene(const Scene& edited, const std::stop_token& stop) {
  const Scene next = ids_.filled(scene(), edited);
  if (next == scene()) return false;
  const bool restart = scene().needs_restart(next);
  restart || !factory_of(next).same_start(scene(), next) ? check_scene(run_.engine_, next) : check_live_keys(run_.engine_, next);
  std::optional<Recording::Step> step = recording_ ? prepare_edit(next, stop) : std::nullopt;
  run_.change_scene(next, restart);
  if (recording_ && step) recording_->add(run_.time(), std::move(*step));
  if (recording_ && !step) recording_.emplace(next, run_.time());
  return restart;
}

// Brings the run to where a timeline can make the edit too, and gives the step that will. At the very start there is
// none: the edit changes what the run starts from.
std::optional<Recording::Step> Editor::prepare_edit(const Scene& next, const std::stop_token& stop) {
  if (run_.time() == PlaybackTime{} && !run_.driver_->has_history()) return std::nullopt;
  // Live, a new pace waits for the next tick while the rest of the edit does not. A timeline cannot tell them apart.
  const bool changes_pace =
      scene().kind() == next.kind() && factory_of(next).tick_length(next) != factory_of(next).tick_length(scene());
  const PlaybackTime wait = changes_pace ? (kTick - run_.time() % kTick) % kTick : PlaybackTime{};
  Recording::Step step = recording_->step_for(scene(), next, run_.time() + wait);
  run_.advance(wait);
  run_.simulated_time(stop);  // In a replay the simulation sees each edit, so it must see the last one now.
  return step;
}

std::optional<std::int64_t> Editor::act(const Command& command, Size size, const std::stop_token& stop) {
  std::optional<std::int64_t> body;
  run_.at_present(stop, [&](Simulation& simulation, const Scene& now) {
    const Command placed = in_world_terms(command, simulation, now, size);
    Recording::Step step = recording_ ? recording_->step_for(placed) : Recording::Step{};
    body = run_.driver_->act(placed, stop);
    if (recording_) recording_->add(run_.time(), std::move(step));
  });
  if (body) ids_.note_used(*body);
  return body;
}

void Editor::seek(PlaybackTime time) {
  if (recording_) throw Error(ErrorCode::conflict, "a recording is under way; keep or discard it first");
  run_.seek(time);
}

void Editor::start_recording(PlaybackTime from) {
  seek(from / kTick * kTick);
  recording_.emplace(scene(), run_.time());
}

void Editor::discard_recording() {
  recording();
  recording_.reset();
}

void Editor::keep_recording() {
  const Scene performed = recording().kept(scene(), run_.time());
  const PlaybackTime from = recording_->from();
  check_live_keys(run_.engine_, performed);
  recording_.reset();
  run_.change_scene(performed, true);
  run_.seek(from);
}

Recording& Editor::recording() {
  if (!recording_) throw Error(ErrorCode::conflict, "no recording is under way");
  return *recording_;
}

}  // namespace carom
