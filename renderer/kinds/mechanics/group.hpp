// Particles that are stepped together, each in a lane of the same arrays. Groups have no effect on one another, so each
// takes steps of its own size, on any thread.
#pragma once

#include <span>
#include <vector>

#include "renderer/kinds/mechanics/state.hpp"

namespace carom::mechanics {

// A group's rods and ropes, in an order that keeps those with a common end close together.
struct LinkLayout {
  struct End {
    std::size_t link;
    double sign;  // 1 at the link's `from`, and −1 at its `to`.
  };

  std::span<const End> ends_at(std::size_t lane) const { return links.empty() ? std::span<const End>{} : ends[lane]; }

  std::vector<Link> links;
  std::vector<std::size_t> sources;    // Each one's index in the model.
  std::vector<std::vector<End>> ends;  // For each lane that forces can move.
  std::size_t bandwidth = 0;           // The most by which two links with such an end in common differ in index.
};

struct Group {
  struct Member {
    std::size_t particle;
    const Law* law;
    double born;
    // An anchor is stepped again by each group that it acts on, and reported only by its own.
    bool is_guest;
    // A batch keeps the sides of one switch together, as a column.
    std::size_t first_side = 0, side_stride = 0, first_trigger = 0, first_watch = 0;

    bool is_pushed() const { return law->gives == Law::Gives::force; }
    std::size_t side(std::size_t index) const { return first_side + index * side_stride; }
  };

  // Neighbouring lanes with the same formulas and the same t, which are evaluated at once.
  struct Batch {
    std::size_t first, count;
  };

  std::vector<Member> members;
  std::vector<Batch> batches;
  std::vector<double> gravities;  // The acceleration of free fall, for those that feel it.
  std::vector<Spring> springs;    // Springs, gravitations and links name lanes here.
  std::vector<Gravitation> gravitations;
  LinkLayout layout;
  std::size_t sides = 0, triggers = 0, watches = 0;
  bool is_joined = false, has_paths = false, has_flows = false, has_recurrence = false, is_steep = false;
  bool has_moving_paths = false;
  bool is_exact = true;  // It has only paths.
};

// Particles that interact, however indirectly, share a group. The rest are alone or, with fixed steps, fill small
// groups.
std::vector<Group> groups_of(const Model& model, std::span<const Particle> particles);

}  // namespace carom::mechanics
