// Turns light into a picture on the processor. gl/develop.comp does so on a device, and derives the tone curve.
#pragma once

#include "renderer/film/cpu/effects.hpp"

namespace carom {

// All that goes into a picture besides the light itself.
struct ToneMapInputs {
  bool painted;  // The light's fourth part is already how much it covers, not a density.
  bool radiant;  // The light's colour may exceed its density.
  const LightBuffer* afterglow;
  float fade;
  const Bloom* bloom;
  const Stroke& stroke;
  Color stroke_color, background;
};

void develop(const ToneMapInputs& inputs, const LightBuffer& light, Frame& frame);

// A rectangle of the frame, and what it has in it.
struct Region {
  Rect area;
  LightRows light;  // Rows start at the area's corner, and are read in whole vectors.
  bool has_afterglow = false, has_bloom = false, has_stroke = false;
};

// One rectangle, on the calling thread: for light that is still in the cache.
void develop(const ToneMapInputs& inputs, const Region& region, Frame& frame);

}  // namespace carom
