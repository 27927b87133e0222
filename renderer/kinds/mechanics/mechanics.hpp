// Mechanics: a physics lab of point masses that follow formulas or forces, in 3D and in double precision. Both engines
// run it on the processor.
//
//   model, law, trigger, potential       the scene, compiled
//   group, system, step                  particles that are stepped together, and their state
//   dynamics, constraints                the equations of motion
//   adaptive, fixed_step                 the methods that take one smooth step
//   search, guards, watcher              what happens within a step
//   settler                              impacts, contacts, friction and switches between steps
//   stepper, world                       a group through time, and all of them through edits
//   trails, preview, framing             what the picture remembers and foresees
//   picture                              the drawing
#pragma once

#include "renderer/engine/simulation.hpp"

namespace carom::mechanics {

const SimulationFactory& mechanics_factory();

}  // namespace carom::mechanics
