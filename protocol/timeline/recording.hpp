// A performance while it is recorded: what is done to a live run, written down so that a timeline can do it again.
//
//   Recording recording(scene, from);
//   Recording::Step step = recording.step_for(command);  // Refuses what could not be kept, before anything has
//   changed.
//   ...act...
//   recording.add(time, std::move(step));
//   Scene performed = recording.kept(present_scene, time);
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "protocol/base/playback_time.hpp"
#include "protocol/scene/scene.hpp"

namespace carom {

class Recording {
 public:
  struct Step {
    std::string action;  // JSON, or empty if there is nothing to do again.
    Document camera;     // Set if the step moves it: all of its keys, afterwards.
    bool is_camera_alone = false;
    PlaybackTime time{};
  };

  // The run must be a plain replay of `scene`, at the whole tick `from`.
  Recording(const Scene& scene, PlaybackTime from);

  PlaybackTime from() const { return from_; }

  // These throw `too_large` if the scene would have no room for the step. The second throws `conflict` for an edit that
  // a timeline cannot make.
  Step step_for(const Command& command) const;
  Step step_for(const Scene& before, const Scene& after, PlaybackTime time) const;

  void add(PlaybackTime time, Step step);

  // The scene that the recording began with, and at the end of its timeline the recording, lasting until `end`. Its
  // name and `record_duration` are those of `present`.
  Scene kept(const Scene& present, PlaybackTime end) const;

 private:
  Step with_room(Step step) const;

  Scene scene_;
  PlaybackTime from_;
  std::vector<Step> steps_;
  std::size_t bytes_ = 0, count_ = 0;
};

inline bool have_same_camera(const Scene& first, const Scene& second) { return first["camera"] == second["camera"]; }

}  // namespace carom
