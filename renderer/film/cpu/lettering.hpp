// Lines of text on a canvas, in any script.
//
//   Lettering lettering;
//   lettering.write(canvas, "v = 3 m/s", {100, 200}, 20, color);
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
  class Cache;
  std::unique_ptr<Cache> cache_;
};

}  // namespace carom
