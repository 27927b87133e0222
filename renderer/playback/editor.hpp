// Makes a user's changes to a run: edits of its scene, commands on its world, seeks, and recordings of these.
#pragma once

#include "protocol/scene/ids.hpp"
#include "protocol/timeline/recording.hpp"
#include "renderer/playback/pointing.hpp"
#include "renderer/playback/run.hpp"

namespace carom {

// A change that is refused throws, and changes nothing.
class Editor {
 public:
  explicit Editor(Run& run) : run_(run) {}

  const Scene& scene() const { return run_.scene(); }

  // Applies live keys from the next tick. Any other change restarts the run from 0, and returns true. New items of the
  // scene's lists are given ids that this editor has never used.
  bool change_scene(const Scene& edited, const std::stop_token& stop = {});

  // Carries out a command that acts on the world, whose `screen` is a place in a frame of that size. Returns the id of
  // the body that it added, if any.
  std::optional<std::int64_t> act(const Command& command, Size size = kTimelineFrame, const std::stop_token& stop = {});

  void seek(PlaybackTime time);

  // Replays the scene to the tick at `from`, and writes down the commands and edits from then on. Until the recording
  // ends, seeks and edits that restart the run throw `conflict`, and changes that it has no room for `too_large`.
  void start_recording(PlaybackTime from);
  bool is_recording() const { return recording_.has_value(); }
  void discard_recording();

  // Makes the scene the one that the recording began with, plus timeline entries that do it all again, to the same
  // state bit for bit. Time goes back to where the recording began.
  void keep_recording();

 private:
  std::optional<Recording::Step> prepare_edit(const Scene& next, const std::stop_token& stop);
  Recording& recording();

  Run& run_;
  std::optional<Recording> recording_;
  IdLedger ids_;
};

}  // namespace carom
