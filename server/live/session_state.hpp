// What a session shows of itself, and the changes that can be asked of it.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>

#include "protocol/base/playback_time.hpp"
#include "protocol/scene/scene.hpp"
#include "renderer/engine/frame.hpp"

namespace carom {

class Editor;

// A scene with what is derived from it once for each change, away from the network thread.
struct PublishedScene {
  explicit PublishedScene(const Scene& from, const PublishedScene* before = nullptr);

  Scene scene;
  std::string json, etag;
  std::string brief_json;          // The scene with an empty timeline.
  std::uint64_t timeline_version;  // Rises with each change to the timeline.
  PlaybackTime duration;
};

struct SessionState {
  std::shared_ptr<const PublishedScene> published;
  Size size;
  double fps = 60;
  bool paused = false;
  PlaybackTime time{};
  std::uint64_t revision = 0;  // Rises with each change.
  bool recording = false;
};

using SceneEdit = std::function<Scene(const PublishedScene& present)>;
struct Reformat {
  std::optional<int> width, height;
  std::optional<double> fps;
};
using EditorCall = std::function<void(Editor& editor)>;
using SessionChange = std::variant<SceneEdit, Command, Reformat, EditorCall>;

struct ChangeOutcome {
  SessionState state;
  std::optional<std::int64_t> body_id;
};

}  // namespace carom
