// Light that is painted a tile at a time, and handed on while it is still in the cache.
#pragma once

#include <functional>
#include <stop_token>

#include "renderer/film/cpu/light_buffer.hpp"

namespace carom {

// Takes one tile's light, whose rows are aligned and as long as a whole tile's, or a run of dark tiles. Threads call it
// at once, until they have covered the frame.
using TileSink = std::function<void(const Rect& area, const LightRows& light)>;

// Tiles are numbered along the rows.
struct TileSource {
  Size size;
  int side;
  std::function<bool(std::size_t index, const Rect& tile)> is_dark;
  std::function<void(std::size_t index, const Rect& tile)> paint;  // This paints a tile and gives it to the sink.
};

void paint_tiles(const TileSource& source, const TileSink& sink, const std::stop_token& stop);

}  // namespace carom
