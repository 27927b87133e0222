// All that an editor knows. It is made of shared values that never change, so it is cheap to copy for another thread.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "protocol/base/playback_time.hpp"
#include "protocol/timeline/script.hpp"

namespace carom {

struct RunSnapshot {
  Scene scene;  // The settings as they stand: the script's start, with all its edits.
  Script script;
  PlaybackTime time{};
};

// A recording marks a place in the history, and writes down the edits of the look, which the history leaves out.
struct Recording {
  RunSnapshot before;  // The run as it was when the recording began.
  Scene start;         // The script's start, without those edits.
  History look;
  std::size_t scene_bytes = start.root().dump().size();
};

// What Undo restores.
struct Version : RunSnapshot {
  std::optional<Recording> recording;
};

enum class Action { edit, add, remove, launch, pointer, seek, reset, record, keep, discard };
inline constexpr std::array<std::string_view, 10> kActionNames{"edit", "add",   "remove", "launch", "pointer",
                                                               "seek", "reset", "record", "keep",   "discard"};

struct UndoStep {
  Action action;
  Version version;     // The version on the far side of the action.
  bool keeps_history;  // The action added no step, so the pointer's moves since then stay.
  bool keeps_time;     // The action did not move time, so neither does undoing it.
  std::size_t bytes;   // Roughly what the version holds that the present one does not.
};

using UndoStack = std::vector<std::shared_ptr<const UndoStep>>;  // The newest step is last.

struct EditorState {
  Version present;
  UndoStack undo, redo;
  std::int64_t unused_id = 0;  // No item of the scene's lists has had this id, or a higher one.
};

}  // namespace carom
