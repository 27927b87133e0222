// One moment of a lab, drawn.
#pragma once

#include "renderer/film/cpu/canvas.hpp"
#include "renderer/film/cpu/lettering.hpp"
#include "renderer/kinds/mechanics/framing.hpp"
#include "renderer/kinds/mechanics/trails.hpp"

namespace carom::mechanics {

struct Snapshot {
  spec::Scene scene;
  const World& world;
  const Trails& trails;
  const Survey& survey;
  Framing framing;
  double tick;  // Fractional between two ticks.
};

void draw(const Snapshot& snapshot, Size size, Canvas& canvas, Lettering& lettering);

}  // namespace carom::mechanics
