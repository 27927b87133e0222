#pragma once

#include <memory>

#include "renderer/engine/simulation.hpp"

namespace carom::emitters {

std::unique_ptr<Simulation> start_run(const Scene& scene, RenderContext& context);

}  // namespace carom::emitters
