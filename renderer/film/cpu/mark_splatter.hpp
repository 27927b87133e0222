// Adds marks into a picture of light, as the Splatter adds points: sorted by tile, a block at a time, and then summed
// in the cache, in their own order. A mark is listed in each tile that it touches.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <stop_token>
#include <vector>

#include "renderer/film/cpu/tile_sink.hpp"
#include "renderer/film/cpu/tiled_light.hpp"
#include "renderer/film/ink.hpp"

namespace carom {

// The fields of film/marks.glsl's Mark. Dots leave the last four alone.
struct alignas(64) MarkBatch {
  static constexpr std::size_t kSize = 256;

  float x[kSize], y[kSize], reach[kSize], strength[kSize];
  std::uint32_t color[kSize];  // Red in the lowest byte, then green and blue.
  float along_x[kSize], along_y[kSize], span[kSize], slope[kSize];
};

using MarkSink = std::function<void(const MarkBatch& batch, std::size_t count)>;

struct MarkLayer {
  Ink ink;
  std::size_t items = 0;
  std::size_t batches_each = 1;
  std::function<void(std::size_t item, const MarkSink& sink)> source;  // Threads call it at once.
};

struct MarkBlock;

class MarkSplatter {
 public:
  MarkSplatter();
  ~MarkSplatter();

  // Marks that are too many to hold at once go in passes, and all but the last are added to the light here. Returns
  // whether there was only one.
  bool sort(Size size, std::span<const MarkLayer> layers, TiledLight& light, const std::stop_token& stop);

  // Adds the last pass of sort() to the light.
  void finish(TiledLight& light, const std::stop_token& stop) const;
  // Paints the only pass of sort() for `sink`, in place of finish(). It takes just the tiles' places from the light.
  void paint(const TiledLight& light, const TileSink& sink, const std::stop_token& stop) const;

 private:
  void add_pass(TiledLight& light, const std::stop_token& stop) const;

  std::vector<MarkBlock> blocks_;
  std::size_t sorted_ = 0;  // The present pass has sorted this many blocks.
};

}  // namespace carom
