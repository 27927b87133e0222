// From a scene to how each flock looks.
#pragma once

#include "renderer/kinds/emitters/particle_groups.hpp"

namespace carom::emitters {

// `source` is the flock's emitter, or the scene's fireworks.
Range mass_of(Role role, Value source);
DrawBatch troupe_of(Role role, Value source, double exposure);

}  // namespace carom::emitters
