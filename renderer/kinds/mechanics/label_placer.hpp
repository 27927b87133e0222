// Finds places for labels, in pixels. A label never overlaps another or leaves the frame, and avoids lines where it
// can.
#pragma once

#include <optional>
#include <vector>

#include "renderer/engine/frame.hpp"
#include "renderer/math/plane.hpp"

namespace carom::mechanics {

class LabelPlacer {
 public:
  explicit LabelPlacer(Size frame) : frame_(frame.width, frame.height) {}

  void reserve(Bounds bounds) { reserved_.push_back(bounds); }
  void avoid(Point from, Point to) { lines_.emplace_back(from, to); }
  bool is_clear(Bounds bounds) const;  // Whether it is inside the frame and not reserved.

  struct Placed {
    Bounds bounds;
    bool is_far;  // It needs a line to what it names.
  };

  // Reserves a box of that size at least `clearance` from `anchor`, as near to it and to `direction` as there is room.
  std::optional<Placed> place(Point size, Point anchor, Point direction, double clearance);

 private:
  Point frame_;
  std::vector<Bounds> reserved_;
  std::vector<std::pair<Point, Point>> lines_;
};

}  // namespace carom::mechanics
