// Where each particle has been: a point every few ticks, in memory that does not grow with time.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "renderer/kinds/mechanics/world.hpp"

namespace carom::mechanics {

class Trails {
 public:
  static constexpr std::int64_t kTicksApart = 5;
  // The limit for all trails together. With many particles, each trail is shorter than the scene asks.
  static constexpr std::size_t kMostPoints = std::size_t{1} << 17;

  struct Mark {
    double tick, time;
    Place position, velocity;
  };

  // Starts a trail for each particle that has just been born, and drops those of particles that have gone.
  void match(const World& world, std::int64_t tick);
  void mark(const World& world, std::int64_t tick);

  // A particle's marks since `first_tick`, the one before them, and `now`.
  std::vector<Mark> since(std::size_t particle, double first_tick, const Mark& now) const;

  void save(Packer& pack) const;
  void restore(const World& world, Unpacker& unpack);

 private:
  struct Trail {
    std::int64_t id;
    std::deque<Mark> marks;
  };

  std::vector<Trail> trails_;  // In the model's order.
};

// The curve from one mark to the next that has their velocities. `part` runs from 0 to 1.
Place between(const Trails::Mark& from, const Trails::Mark& to, double part);

// The corner of the path between two marks, if the velocity jumped there. `before` is the mark before them.
std::optional<Place> bounce_between(const Trails::Mark& before, const Trails::Mark& from, const Trails::Mark& to);

}  // namespace carom::mechanics
