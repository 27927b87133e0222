// From light to a picture, on the processor. gl/develop.comp is the same for a device, and derives the tone curve.
#pragma once

#include "renderer/film/cpu/effects.hpp"

namespace carom {

// All that goes into a picture besides the light itself.
struct ToneMapInputs {
  bool painted;  // The light's fourth part is already how much it covers, not a density.
  bool radiant;  // Its colour may exceed its density.
  const LightBuffer* afterglow;
  float fade;
  const Bloom* bloom;
  const Stroke& stroke;
  Color stroke_color, background;
};

void develop(const ToneMapInputs& negative, const LightBuffer& light, Frame& frame);

// A rectangle of the frame, and what it has in it.
struct Stretch {
  Rect area;
  LightRows light;  // From the area's corner. Rows are read in whole vectors.
  bool has_afterglow = false, has_bloom = false, has_stroke = false;
};

// One rectangle, on the calling thread: for light that is still in the cache.
void develop(const ToneMapInputs& negative, const Stretch& stretch, Frame& frame);

}  // namespace carom
