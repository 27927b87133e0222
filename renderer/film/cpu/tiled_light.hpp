// A picture of light that is added up a tile at a time, each by one thread and in its cache.
//
//   light.begin(size, margin);
//   store_tile(sums, gain, light, tile);  // light-inl.hpp has this, for each tile that has any light.
//   light.finish();
#pragma once

#include <cstddef>

#include "renderer/film/cpu/light_buffer.hpp"

namespace carom {

inline constexpr int kTile = 64;
// A point's four pixels may reach one past its tile. That edge is handed to the neighbours at the end.
inline constexpr int kSumsStride = kTile + 1;

// The four parts of one pixel's light.
using Quad = float __attribute__((vector_size(16)));

class TiledLight {
 public:
  struct Tile {
    Quad right[kTile], below[kTile + 1];
    bool touched;  // The present exposure has reached the tile.
    bool lit;      // The tile's pixels are not all zero.
  };

  void begin(Size size, int margin);
  void finish();

  const LightBuffer& light() const { return light_; }
  int columns() const { return columns_; }
  std::size_t tiles() const { return tiles_.size(); }
  Tile& tile(std::size_t index) { return tiles_[index]; }

  Rect area(std::size_t index) const {
    const int left = static_cast<int>(index) % columns_ * kTile - light_.margin();
    const int top = static_cast<int>(index) / columns_ * kTile - light_.margin();
    return {left, top, left + kTile, top + kTile};
  }

 private:
  void finish_tile(int column, int row);

  LightBuffer light_;
  int columns_ = 0, rows_ = 0;
  Pages<Tile> tiles_;
};

}  // namespace carom
