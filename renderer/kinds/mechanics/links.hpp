// What joins particles, as a textbook draws it: springs, rods and ropes, and the pins that hold them.
#pragma once

#include <vector>

#include "renderer/kinds/mechanics/draw_context.hpp"

namespace carom::mechanics {

// A fixed particle to which something is joined.
struct Pin {
  std::size_t particle;
  Point mount;  // The way from the pin to its wall or ceiling, on the screen.
};

std::vector<Pin> pins_of(const DrawContext& context);  // In the particles' order.

// Whether a particle has no name, and is fixed or ends a rod or a rope. Such joints get no label, to keep chains clear.
bool is_joint(const Model& model, std::size_t particle);

void draw_links(DrawContext& context);
void draw_pin(DrawContext& context, const Pin& pin);

}  // namespace carom::mechanics
