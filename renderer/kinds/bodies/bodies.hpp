// The kinds `discs` and `balls`: round bodies that collide in a box. world.hpp has the physics.
#pragma once

#include "renderer/engine/simulation.hpp"

namespace carom::bodies {

const SimulationFactory& discs_factory();
const SimulationFactory& balls_factory();

}  // namespace carom::bodies
