// Paints the ruled ground, a span of pixels at a time.
#pragma once

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

#include "renderer/film/cpu/canvas.hpp"

namespace carom::mechanics {

// The camera has no roll, so a row of pixels sees a straight line of the ground at one depth, and all of these change
// evenly along it. Places are in cells.
struct GroundRow {
  glm::vec2 place, across;      // At the first pixel, and from one pixel to the next.
  glm::vec2 down, down_across;  // From one row to the next, and how that changes along the row.
  glm::vec2 middle;             // The middle of the ruled patch.
  float per_radius_squared, half_width, floor_alpha, line_alpha;
  glm::vec3 paint;
};

void rule(const GroundRow& row, const BackdropSpan& span);

}  // namespace carom::mechanics
