#include "renderer/playback/cursor.hpp"

#include <algorithm>

#include "renderer/kinds/kinds.hpp"

namespace carom {

Cursor::Cursor(const Timeline& timeline)
    : scene_(timeline.opening_scene()), clock_(factory_of(scene_).tick_length(scene_)) {}

Moment Cursor::moment() const {
  const double fraction = static_cast<double>((time_ % kTick).count()) / static_cast<double>(kTick.count());
  return {.tick = time_ / kTick,
          .ahead = fraction * clock_.tick_length(),
          .time = clock_.simulated_at(time_),
          .tick_length = clock_.tick_length()};
}

void Cursor::stride(const Timeline& timeline, PlaybackTime target) {
  PlaybackTime reach = (time_ / kTick + 1) * kTick;
  if (on_tick()) {
    scene_ = timeline.scene_at(time_);
    clock_.set_pace(time_, factory_of(scene_).tick_length(scene_));
    const auto activity = timeline.next_activity(time_);
    reach = activity ? std::max(reach, *activity / kTick * kTick) : target;
  }
  time_ = std::min(reach, target);
}

void Cursor::jump(const Timeline& timeline, PlaybackTime tick, const std::optional<PaceClock>& clock) {
  while (!clock && time_ < tick) stride(timeline, tick);
  clock_ = clock.value_or(clock_);
  time_ = tick;
  scene_ = timeline.scene_at(tick);
}

PlaybackTime Cursor::find(const Timeline& timeline, double simulated, PlaybackTime limit) const {
  for (Cursor ahead = *this; ahead.time_ < limit;) {
    ahead.stride(timeline, limit);
    if (ahead.moment().time >= simulated) return ahead.clock_.playback_at(simulated);
  }
  return limit;
}

}  // namespace carom
