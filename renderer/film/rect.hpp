#pragma once

#include <algorithm>

#include "renderer/engine/frame.hpp"

namespace carom {

// Pixels from (left, top) up to, but not including, (right, bottom).
struct Rect {
  int left = 0, top = 0, right = 0, bottom = 0;

  static Rect of(Size size) { return {0, 0, size.width, size.height}; }

  bool empty() const { return right <= left || bottom <= top; }
  Rect grown(int by) const { return empty() ? Rect{} : Rect{left - by, top - by, right + by, bottom + by}; }

  Rect within(const Rect& other) const {
    const Rect shared{std::max(left, other.left), std::max(top, other.top), std::min(right, other.right),
                      std::min(bottom, other.bottom)};
    return shared.empty() ? Rect{} : shared;
  }

  Rect joined(const Rect& other) const {
    if (empty() || other.empty()) return empty() ? other : *this;
    return {std::min(left, other.left), std::min(top, other.top), std::max(right, other.right),
            std::max(bottom, other.bottom)};
  }
};

}  // namespace carom
