// Kinematic particles whose formulas give a displacement, a position or a velocity.
#pragma once

#include "renderer/kinds/mechanics/state.hpp"

namespace carom::mechanics {

Motion start_of_path(const Model& model, std::size_t index);

// The ground bears only a particle that is already on it, so that the caller can find the moment of landing.
Motion step_along_path(const Model& model, std::size_t index, const Particle& particle, const Motion& from,
                       Interval interval);

}  // namespace carom::mechanics
