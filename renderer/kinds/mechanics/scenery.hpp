// Grids and axes. Each view draws its lines under the particles, and writes its numbers over them.
#pragma once

#include "renderer/kinds/mechanics/draw_context.hpp"

namespace carom::mechanics {

// The orbit view has a ruled ground, and three axes through the origin. Their numbers give way to all other labels.
void draw_orbit_scenery(DrawContext& context);
void write_orbit_axes(DrawContext& context);

// A flat view is a graph, with its axes along the left and the bottom of the plot area, so no pan or zoom loses them.
void draw_flat_scenery(DrawContext& context);
void write_flat_axes(DrawContext& context);

}  // namespace carom::mechanics
