#include "server/live/session_state.hpp"

#include "protocol/json/writing.hpp"
#include "protocol/timeline/steps.hpp"
#include "protocol/timeline/timeline.hpp"

namespace carom {
namespace {

Json next_action(const UndoStack& stack) {
  return stack.empty() ? Json() : Json(kActionNames.at(static_cast<std::size_t>(stack.back()->action)));
}

}  // namespace

PublishedScene::PublishedScene(const Scene& from, const PublishedScene* before) : scene(from) {
  const Value root = scene.root(), old = before ? before->scene.root() : Value{nullptr};
  for (std::size_t i = 0; i < root.size(); ++i) {
    const std::string_view key = root.key(i);
    std::size_t place = 0;
    while (place < old.size() && old.key(place) != key) ++place;
    const bool is_same = place < old.size() && old[key] == root[key];
    texts_.push_back(is_same ? before->texts_[place] : std::make_shared<const std::string>(root[key].dump()));
    if (before && key == "timeline") timeline_version = before->timeline_version + (is_same ? 0 : 1);
  }
}

std::string PublishedScene::json(bool with_timeline) const {
  std::string text = "{}";
  for (std::size_t i = 0; i < texts_.size(); ++i) {
    const std::string_view key = scene.root().key(i);
    text = with_member(std::move(text), key, with_timeline || key != "timeline" ? std::string_view(*texts_[i]) : "[]");
  }
  return text;
}

Json state_json(const SessionState& state) {
  const Script& script = state.script();
  return {{"name", state.name},
          {"time", json_number(to_seconds(state.time))},
          {"duration", json_number(to_seconds(Timeline(state.published->scene).duration()))},
          {"paused", state.paused},
          {"width", state.size.width},
          {"height", state.size.height},
          {"fps", json_number(state.fps)},
          {"keep", state.keep},
          {"recording", state.editor->present.recording.has_value()},
          {"run", state.run},
          {"history", history_json(state)},
          {"held", held_json(Timeline(script.start, script.history), state.time)}};
}

Json history_json(const SessionState& state) {
  const History::Counts counts = state.script().history.counts();
  return {{"edits", counts.edits},
          {"commands", counts.commands},
          {"pointer", counts.pointer},
          {"whole", state.script().is_whole},
          {"undo", next_action(state.editor->undo)},
          {"redo", next_action(state.editor->redo)}};
}

Json held_json(const Timeline& timeline, PlaybackTime time) {
  Json held = Json::array();
  const std::vector<Timeline::Hold> holds = timeline.holds_at(time);
  if (holds.empty()) return held;
  const Scene now = timeline.scene_at(time);
  for (const auto& [path, entry] : holds) {
    if (const Value value = value_at(now.root(), split_path(path)); value.is_set())
      held.push_back({{"path", path}, {"value", value.json()}, {"entry", entry}});
  }
  return held;
}

const Command* SessionChange::command(Command::Type type) const {
  const auto* given = std::get_if<Command>(&what);
  return given && given->type() == type ? given : nullptr;
}

}  // namespace carom
