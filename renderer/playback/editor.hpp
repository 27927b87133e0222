// Makes a user's changes to a run, each by giving it a new script: edits, commands, seeks, recordings, undo and redo.
#pragma once

#include <functional>
#include <string>

#include "protocol/scene/ids.hpp"
#include "renderer/playback/editor_state.hpp"
#include "renderer/playback/pointing.hpp"
#include "renderer/playback/run.hpp"

namespace carom {

// A change that is refused throws, and changes nothing.
class Editor {
 public:
  // A check sees each scene before the run does, and throws to refuse it. The default is check_live_keys().
  using Check = std::function<void(const Scene&)>;

  // With a state, the run takes its script and its time from that.
  explicit Editor(Run& run, std::optional<EditorState> state = {}, Check check = {});

  const Scene& scene() const { return state_.present.scene; }
  EditorState state() const;

  // Changes that follow one another under the same gesture, unless it is empty, are undone together.
  void set_gesture(std::string gesture) { gesture_ = std::move(gesture); }

  // An edit of the motion applies from the present tick, and one of the look or the timeline to the whole run. An edit
  // of a key that is not live restarts the run from 0, and returns true. New items of the scene's lists are given ids
  // that this editor has never used.
  bool change_scene(const Scene& edited, const std::stop_token& stop = {});

  // Carries out a command that acts on the world, whose `screen` is a place in a frame of that size. Returns the id of
  // the body that it added, if any.
  std::optional<std::int64_t> act(const Command& command, Size size = kTimelineFrame, const std::stop_token& stop = {});

  // Drops the history, and replays the scene as it stands.
  void seek(PlaybackTime time, Action action = Action::seek);

  // Begins at the present, or seeks to the tick at `from`. Until the recording ends, seeks and edits that a timeline
  // could not make throw `conflict`, and changes that it has no room for `too_large`.
  void start_recording(std::optional<PlaybackTime> from);

  // Makes the history, with the recorded edits of the look, part of the timeline. Time goes back to where the recording
  // began.
  void keep_recording();

  // With `revert`, the run goes back to how it was when the recording began.
  void discard_recording(bool revert);

  // These two throw `conflict` if there is no such step.
  void undo();
  void redo();

 private:
  Version present() const;
  const Recording& recording() const;
  Version with_live_edit(const Scene& next) const;
  void check_room(const Version& next) const;
  void commit(Version next);
  void remember(Action action, Version before, bool keeps_time);
  void travel(UndoStack& from, UndoStack& to);
  void limit_history(const std::stop_token& stop);

  Run& run_;
  EditorState state_;
  Check check_;
  IdLedger ids_;
  std::string gesture_, last_gesture_;
  bool is_pressed_ = false;
};

}  // namespace carom
