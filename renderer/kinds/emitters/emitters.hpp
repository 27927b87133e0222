// Particles that are born, pushed about, fade and die; and fireworks.
//
// Births are decided on the processor (emitter, fireworks) and kept in chunks (particle_groups). An engine's store
// steps and draws the chunks, with maths that is written once (motion.glsl, appearance.glsl).
#pragma once

#include "renderer/engine/simulation.hpp"

namespace carom::emitters {

const SimulationFactory& emitters_factory();

}  // namespace carom::emitters
