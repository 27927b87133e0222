// Mechanics: a physics lab of point masses that follow formulas or forces, in 3D and in double precision. Both engines
// run it on the processor.
//
//   model                        the scene, compiled
//   group, integrator, path     one smooth step of many particles
//   stepper                      landings, friction's stops, faults and events within a step
//   world                        the clock, edits, and looking ahead
//   trails, framing              what the picture remembers and foresees
//   picture                      the drawing, with scenery, arrows and labels
#pragma once

#include "renderer/engine/simulation.hpp"

namespace carom::mechanics {

const SimulationFactory& mechanics_factory();

}  // namespace carom::mechanics
