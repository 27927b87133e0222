#pragma once

#include "protocol/scene/scene.hpp"

namespace carom::mechanics {

// Throws `invalid`, naming the rod or rope, if one cannot hold at the scene's start or contradicts others.
void check_links(const Scene& scene);

}  // namespace carom::mechanics
