// Billiards: millions of particles that fly straight inside a convex boundary, reflect like light, and ignore each
// other.
//
//   table, layout, initial_state   the walls, the starting shape, and the first flights
//   flight.glsl                    the maths of a flight and a bounce, for both engines
//   particle_buffer                the flights, in arrays or on a device
//   lighting                       colour, brightness and size
#pragma once

#include "renderer/engine/simulation.hpp"

namespace carom::billiards {

const SimulationFactory& billiards_factory();

}  // namespace carom::billiards
