#include "renderer/playback/cursor.hpp"

#include <algorithm>
#include <cmath>

#include "renderer/kinds/kinds.hpp"

namespace carom {

Cursor::Cursor(const Timeline& timeline)
    : scene_(timeline.opening_scene()), tick_length_(factory_of(scene_).tick_length(scene_)) {}

Moment Cursor::moment() const {
  const double fraction = static_cast<double>((time_ % kTick).count()) / static_cast<double>(kTick.count());
  return {.tick = time_ / kTick,
          .ahead = fraction * tick_length_,
          .time = simulated_at(time_),
          .tick_length = tick_length_};
}

double Cursor::simulated_at(PlaybackTime time) const {
  const double ticks = static_cast<double>((time - pace_since_).count()) / static_cast<double>(kTick.count());
  return simulated_then_ + ticks * tick_length_;
}

void Cursor::stride(const Timeline& timeline, PlaybackTime target) {
  PlaybackTime reach = (time_ / kTick + 1) * kTick;
  if (on_tick()) {
    scene_ = timeline.scene_at(time_);
    if (const double length = factory_of(scene_).tick_length(scene_); length != tick_length_) {
      simulated_then_ = simulated_at(time_);
      pace_since_ = time_;
      tick_length_ = length;
    }
    const auto activity = timeline.next_activity(time_);
    reach = activity ? std::max(reach, *activity / kTick * kTick) : target;
  }
  time_ = std::min(reach, target);
}

PlaybackTime Cursor::find(const Timeline& timeline, double simulated, PlaybackTime limit) const {
  for (Cursor scout = *this; scout.time_ < limit;) {
    scout.stride(timeline, limit);
    if (scout.moment().time < simulated) continue;
    const double ticks = (simulated - scout.simulated_then_) / scout.tick_length_;
    return scout.pace_since_ + PlaybackTime{std::llround(ticks * static_cast<double>(kTick.count()))};
  }
  return limit;
}

}  // namespace carom
