// What a session shows of itself, and the changes that can be asked of it.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>

#include "renderer/engine/frame.hpp"
#include "renderer/playback/editor_state.hpp"

namespace carom {

class Editor;
class Timeline;

// A scene with the text of its sections. An edit writes only those that it changed, away from the network thread.
class PublishedScene {
 public:
  explicit PublishedScene(const Scene& from, const PublishedScene* before = nullptr);

  std::string json(bool with_timeline = true) const;

  const Scene scene;
  std::uint64_t timeline_version = 0;  // Rises with each change to the timeline.

 private:
  std::vector<std::shared_ptr<const std::string>> texts_;  // These are in the order of the scene's keys.
};

// The settings of a session that are no part of its scene.
struct SessionOptions {
  Size size;
  double fps = 60;
  std::optional<std::string> name;
  bool keep = false;  // When idle, the session is put away rather than ended.
};

struct SessionState : SessionOptions {
  const Script& script() const { return editor->present.script; }

  bool paused = false;
  PlaybackTime time{};
  std::int64_t run = 0;  // Rises whenever the run's past is rewritten.
  std::shared_ptr<const EditorState> editor;
  std::shared_ptr<const PublishedScene> published;
  std::uint64_t revision = 0;  // Rises with each change.
};

// The keys of a session's JSON that its state gives, but for the scene.
Json state_json(const SessionState& state);

Json history_json(const SessionState& state);

// The keys that the timeline holds at that time, with their values, as a JSON list.
Json held_json(const Timeline& timeline, PlaybackTime time);

struct SessionChange {
  using SceneEdit = std::function<Scene(const PublishedScene& present)>;
  using OptionsEdit = std::function<void(SessionOptions& options)>;
  using EditorCall = std::function<void(Editor& editor)>;

  const Command* command(Command::Type type) const;  // Null unless the change is a command of that type.

  std::variant<SceneEdit, Command, OptionsEdit, EditorCall> what;
  std::string gesture;  // Changes that follow one another under the same gesture are undone together.
};

struct ChangeOutcome {
  SessionState state;
  std::optional<std::int64_t> body_id;
};

}  // namespace carom
