#pragma once

#include <span>

#include "renderer/film/cpu/occlusion.hpp"

namespace carom {

// Paints the backdrop and the shapes of one tile. It uses the list up.
void paint_tile(const Scenery& scenery, std::span<Listed> shapes, const Rect& tile, float exposure,
                const TileSink& sink);

}  // namespace carom
