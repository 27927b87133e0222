// From a scene to its bodies and their surroundings.
#pragma once

#include <cstdint>
#include <stop_token>
#include <vector>

#include "protocol/scene/scene.hpp"
#include "renderer/kinds/bodies/body.hpp"

namespace carom::bodies {

template <int D>
Surroundings<D> surroundings_of(const Scene& scene);

// From an item of `bodies`, or of an `add` command.
template <int D>
Body<D> body_of(Value item, Vector<D> world_size, std::int64_t id);

// In order of id.
template <int D>
std::vector<Body<D>> listed_bodies(const Scene& scene);

// The listed bodies, then the groups'. Throws `invalid`, saying how many would fit, if a group has no room.
template <int D>
std::vector<Body<D>> all_bodies(const Scene& scene, const std::stop_token& stop);

Color unpacked(std::uint32_t color);

}  // namespace carom::bodies
