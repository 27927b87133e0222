// A place on the two clocks: playback time, and the simulated time that its ticks have added up to.
#pragma once

#include "protocol/base/playback_time.hpp"
#include "protocol/scene/scene.hpp"
#include "protocol/timeline/timeline.hpp"
#include "renderer/engine/pace_clock.hpp"
#include "renderer/engine/simulation.hpp"

namespace carom {

class Cursor {
 public:
  explicit Cursor(const Timeline& timeline);

  PlaybackTime time() const { return time_; }
  bool on_tick() const { return time_ % kTick == PlaybackTime::zero(); }
  const Scene& scene() const { return scene_; }  // The scene as it stood when the tick under way began.
  Moment moment() const;
  const PaceClock& clock() const { return clock_; }

  // Moves towards `target`, over as many ticks as the timeline leaves alike.
  void stride(const Timeline& timeline, PlaybackTime target);

  // Goes to a tick, and past its steps. The `clock` of a cursor that has been there spares the strides.
  void jump(const Timeline& timeline, PlaybackTime tick, const std::optional<PaceClock>& clock);

  // Takes up an edit of the scene. The pace changes only when a tick begins.
  void adopt(const Scene& scene) { scene_ = scene; }

  // The playback time, from here on, at which the simulated time is `simulated`, or `limit` if that comes first.
  PlaybackTime find(const Timeline& timeline, double simulated, PlaybackTime limit) const;

 private:
  Scene scene_;
  PlaybackTime time_{};
  PaceClock clock_;
};

}  // namespace carom
