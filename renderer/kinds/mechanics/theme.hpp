// Colours that can be read against a background, be it dark or light.
#pragma once

#include "protocol/base/color.hpp"

namespace carom::mechanics {

class Theme {
 public:
  explicit Theme(Color behind);

  // The opaque colour that lies that share of the way from the background to the foreground.
  Color gray(double share) const;

  // The colour, made lighter or darker until it has that contrast ratio with the background, as WCAG defines it.
  Color legible(Color color, double contrast = kForText) const;

  static constexpr double kForText = 5.5, kForLines = 3.6, kForFills = 2.2;

  const Color background;
  const bool is_dark;
  const Color foreground;
};

inline Color faded(Color color, double alpha) {
  color.alpha *= static_cast<float>(alpha);
  return color;
}

}  // namespace carom::mechanics
