// A lab at one moment. It is plain data, so a checkpoint can hold its bytes.
#pragma once

#include <limits>
#include <vector>

#include "renderer/kinds/mechanics/model.hpp"

namespace carom::mechanics {

inline constexpr double kNever = std::numeric_limits<double>::infinity();

struct Motion {
  Place position{}, velocity{}, acceleration{};
};

struct Particle {
  Motion motion;
  double born = 0;  // The time from which the particle's own t counts.
  double mass = 0;  // An event can change it.
  double work = 0;  // Its share of the work done since the last edit.
  Color color;
  bool grounded = false, has_friction = false;
  bool stopped = false;  // A stopped particle stays where it was, and exerts no forces.
  bool is_unstable = false;
};

// How one comparison of an event stands, in terms of the gap a − b.
struct Watch {
  enum class Phase : std::uint8_t {
    unseen,
    starting,  // The sides start level, which is no meeting unless they stay so.
    apart,
    closing,  // The gap is within the tolerance, and has yet to cross 0 or turn back.
    met,
    rebounding,  // They have met, and the motion has jumped since, so the least gap parts them.
    faded,       // The gap has died away into rounding error, without a meeting.
  };

  double side = 0;            // The gap's sign, or NaN.
  double next_time = kNever;  // Its next change within the step under way.
  Phase phase = Phase::unseen, next_phase = Phase::unseen;
};

struct TriggerState {
  double false_since = -kNever, fired_at = -kNever;
  bool holds = false, spent = false;
};

// All the lists are in the model's order.
struct State {
  std::vector<Particle> particles;
  std::vector<TriggerState> triggers;
  std::vector<Watch> watches;
  std::vector<double> tensions;  // One for each link, in newtons. A rod that pushes has a negative one.
};

}  // namespace carom::mechanics
