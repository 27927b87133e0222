#include "renderer/film/cpu/tiled_light.hpp"

#include <algorithm>

#include "renderer/engine/parallel.hpp"

namespace carom {

void TiledLight::begin(Size size, int margin) {
  if (light_.size() != size || light_.margin() != margin) {
    light_ = {};
    columns_ = (size.width + 2 * margin + kTile - 1) / kTile;
    rows_ = (size.height + 2 * margin + kTile - 1) / kTile;
    tiles_ = Pages<Tile>(static_cast<std::size_t>(columns_) * rows_);
    light_ = LightBuffer(size, margin);
  }
  for (std::size_t index = 0; index < tiles_.size(); ++index) tiles_[index].touched = false;
}

void TiledLight::finish() {
  parallel_for(rows_, [&](std::size_t row) {
    for (int column = 0; column < columns_; ++column) finish_tile(column, static_cast<int>(row));
  });
  light_.lit = Patches(light_.size());
  for (std::size_t index = 0; index < tiles_.size(); ++index) {
    const auto [left, top, right, bottom] = area(index);
    if (tiles_[index].touched) light_.lit.add({left, top, right + 1, bottom + 1});
  }
}

// Clears what an earlier exposure left in the tile, and adds what its neighbours' points cast over its edges.
void TiledLight::finish_tile(int column, int row) {
  const auto source = [&](int x, int y) {
    const Tile* tile = x >= 0 && y >= 0 ? &tiles_[y * columns_ + x] : nullptr;
    return tile != nullptr && tile->touched ? tile : nullptr;
  };
  const Tile *before = source(column - 1, row), *above = source(column, row - 1), *corner = source(column - 1, row - 1);
  Tile& tile = tiles_[row * columns_ + column];
  const int left = column * kTile - light_.margin(), top = row * kTile - light_.margin();
  if (tile.lit && !tile.touched) {
    for (int y = 0; y < kTile; ++y) {
      for (int part = 0; part < LightBuffer::kParts; ++part) std::fill_n(light_.row(top + y, part) + left, kTile, 0.0F);
    }
    tile.lit = false;
  }
  const auto add = [&](int x, int y, Quad value) {
    if (value[LightBuffer::kDensity] == 0) return;
    for (int part = 0; part < LightBuffer::kParts; ++part) light_.row(top + y, part)[left + x] += value[part];
    tile.lit = true;
  };
  for (int i = 0; before != nullptr && i < kTile; ++i) add(0, i, before->right[i]);
  for (int i = 0; above != nullptr && i < kTile; ++i) add(i, 0, above->below[i]);
  if (corner != nullptr) add(0, 0, corner->below[kTile]);
}

}  // namespace carom
