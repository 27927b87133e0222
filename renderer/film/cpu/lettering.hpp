// Text for a canvas, in the font that the build embeds, so that it looks the same on every machine.
//
//   Lettering lettering;
//   lettering.write(canvas, "v = 3 m/s", {100, 200}, 20, color);
//
// A line is set from left to right, one glyph for each character.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "renderer/film/cpu/canvas.hpp"

namespace carom {

class Lettering {
 public:
  Lettering();
  ~Lettering();

  // `size` is the height of an em, in pixels. `text` is UTF-8.
  double width(std::string_view text, double size);

  // `start` is the left end of the baseline.
  void write(Canvas& canvas, std::string_view text, Point start, double size, Color color);

  // The text or, if it is wider than `most`, its start and an ellipsis.
  std::string shortened(std::string_view text, double size, double most);

 private:
  class Font;
  std::unique_ptr<Font> font_;
};

}  // namespace carom
