// Particles that are stepped together, each in a lane of the same arrays. Groups have no effect on one another, so
// each can take many steps while it is in the cache, on a thread of its own.
#pragma once

#include <span>
#include <vector>

#include "renderer/kinds/mechanics/state.hpp"

namespace carom::mechanics {

struct Group {
  // Neighbouring lanes with the same formulas and the same t, which are evaluated as one batch.
  struct Batch {
    std::size_t first, count;
    const Law* law;
    double born;
  };

  Group(const Model& model, std::span<const Particle> particles, std::vector<std::size_t> indices);

  // Whether no lane can be stepped without the others.
  bool is_indivisible() const { return members.size() == 1 || !springs.empty() || !gravitations.empty(); }

  std::vector<std::size_t> members;  // Each lane's particle.
  std::vector<Batch> batches;
  std::vector<double> masses;     // 1 where a path gives the acceleration.
  std::vector<double> gravities;  // The acceleration of gravity, for those that feel it.
  std::vector<Spring> springs;    // Springs and gravitations name lanes here.
  std::vector<Gravitation> gravitations;
  bool follows_paths = false, has_triggers = false;
};

// Particles that interact, however indirectly, share a group. The rest fill small groups.
std::vector<Group> groups_of(const Model& model, std::span<const Particle> particles);

}  // namespace carom::mechanics
