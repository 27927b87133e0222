// What a scene's timeline does to it, as a pure function of playback time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "protocol/base/playback_time.hpp"
#include "protocol/scene/command.hpp"
#include "protocol/scene/scene.hpp"

namespace carom {

class Timeline {
 public:
  explicit Timeline(const Scene& scene);

  // One thing that is done on arriving at a tick: an edit, or a command.
  struct Step {
    Scene scene;  // The scene with the edits so far, this one included.
    std::optional<Command> command;
  };

  // The scene with the edits up to and at that tick, and each animated key at its value for `time`. Until the first
  // of either, that is the scene itself. From then on its own `timeline` is empty, so that the cost of a call does not
  // grow with the timeline.
  Scene scene_at(PlaybackTime time) const;

  // The scene at the very start, before the steps of tick 0.
  Scene opening_scene() const;

  // The scene with the edits up to and at that tick, but not animated.
  Scene written_at(PlaybackTime time) const;

  // The earliest time, at or after `time`, at which an animation is under way or a step is due. Until then nothing
  // happens, so a seek can take the ticks in between at once.
  std::optional<PlaybackTime> next_activity(PlaybackTime time) const;

  // A tick's steps, counted from 0.
  std::optional<Step> step(std::int64_t tick, std::size_t index) const;

  // The times at which each animated or edited number is at its least and its greatest: a few, however long the
  // timeline.
  std::vector<PlaybackTime> turning_points() const;

  // The length of a video: `record_duration`, or its default.
  PlaybackTime duration() const;

 private:
  struct Tracks;
  std::shared_ptr<const Tracks> tracks_;
};

// The scene as written, and as it stands at each turning point of its timeline.
std::vector<Scene> extremes_of(const Scene& scene);

}  // namespace carom
