// Reads a scene's bodies and their surroundings.
#pragma once

#include <cstdint>
#include <stop_token>
#include <vector>

#include "protocol/spec/bodies.hpp"
#include "renderer/kinds/bodies/world.hpp"

namespace carom::bodies {

template <int D>
Surroundings<D> surroundings_of(spec::Scene scene);

// Reads an item of `bodies`, or of an `add` command.
template <int D>
Body<D> body_of(spec::Body item, Vector<D> world_size, std::int64_t id);

// The bodies come in order of id.
template <int D>
std::vector<Body<D>> listed_bodies(spec::Scene scene);

// The listed bodies, then the groups'. Throws `invalid`, saying how many would fit, if a group has no room.
template <int D>
std::vector<Body<D>> all_bodies(spec::Scene scene, const std::stop_token& stop);

// Gives the groups' bodies, whose ids run from `first_id`, the colours of the groups' gradients.
template <int D>
void recolor_groups(spec::Scene scene, std::int64_t first_id, World<D>& world);

}  // namespace carom::bodies
