// Where particles start. Every layout, filled or outlined, becomes a list of triangles cut to the walls. A particle's
// id picks its triangle, so the gradient runs along the shape, and chance picks its place within that.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "renderer/kinds/billiards/figure.hpp"
#include "renderer/kinds/billiards/table.hpp"

namespace carom::billiards {

class Layout {
 public:
  // Throws `invalid` if none of it is inside the walls.
  Layout(spec::Position position, const Table& table);

  const std::vector<Patch>& patches() const { return patches_; }

  // Gives the exact shape if the patches only come close to it, and is otherwise empty.
  const std::function<bool(Point)>& holds() const { return holds_; }
  std::size_t surest_patch() const { return surest_patch_; }  // One whose middle is in that shape, if any is.

 private:
  void keep_inside(const std::vector<Patch>& patches, const Table& table);

  std::vector<Patch> patches_;
  std::function<bool(Point)> holds_;
  std::size_t surest_patch_ = 0;
};

}  // namespace carom::billiards
