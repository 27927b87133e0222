// Marks are light with a size and shape of its own: round dots, and bars at any angle. film/marks.glsl makes them.
//
// They fall on the same film as points do, and their order does not matter. Ink that glows has colour and no density,
// so it adds up. Ink that covers has, where its opacity is c, a density of c / (1 - c), which the tone curve turns back
// into c. Where such marks overlap, they show their mean colour.
#pragma once

namespace carom {

// What the marks of one layer have in common.
struct Ink {
  static constexpr float kMostOpacity = 0.99F;

  bool dots = true;  // Marks that are not dots are bars.
  bool covers = false;
  float softness = 0;  // A dot goes from a disc, at 0, to a puff.
  float gain = 1;      // Multiplies the colour.
};

}  // namespace carom
