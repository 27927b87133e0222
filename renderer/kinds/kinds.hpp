#pragma once

#include "protocol/scene/scene.hpp"
#include "renderer/engine/simulation.hpp"

namespace carom {

// The factory that protocol/kinds/table.hpp gives for the scene's kind.
const SimulationFactory& factory_of(const Scene& scene);

}  // namespace carom
