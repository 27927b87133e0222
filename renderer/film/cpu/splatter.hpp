// Adds millions of points into a picture of light.
//
// Writes all over a frame would miss the cache, so points are first sorted by tile, a block at a time, into records of
// four bytes. One thread then adds up each tile, in the cache, from every block's run of records for it. No thread
// needs a copy of the frame, and the order of a pixel's sum follows from the points alone, so it is the same at any
// thread count and vector width.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <stop_token>
#include <vector>

#include "renderer/film/cpu/tiled_light.hpp"
#include "renderer/film/film.hpp"

namespace carom {

// Some points in flight. Each is at (x, y) − (vx, vy) × (due − clock) × count_time, where the clock wraps around. They
// are read where they are kept, so that waiting for memory overlaps the work on them. Arrays are aligned, and kSize
// long.
struct PointBatch {
  static constexpr std::size_t kSize = 1024;

  std::size_t count;
  const float *x, *y, *vx, *vy;
  const std::uint32_t* due;
  const std::uint16_t* shade;
  std::uint32_t clock;
  float count_time;
};

// Gives the batch of that index, which lasts until the thread's next call. Threads call it at once.
using PointSource = std::function<PointBatch(std::size_t index)>;

class Splatter {
 public:
  void splat(const SplatParams& points, std::size_t batches, const PointSource& source, TiledLight& light,
             const std::stop_token& stop);

  // For the kernels.
  struct Pass;
  struct Piece {
    std::size_t tile, first_block, end_block;
    std::size_t first_of_tile = 0, count_of_tile = 1;  // Among the pieces.
  };

 private:
  std::vector<Piece> cut_into_pieces(const Pass& pass);
  void sum_tiles(const Pass& pass, float gain, TiledLight& light);

  Pages<Quad> piece_sums_;
  Pages<std::uint32_t> records_;
  std::vector<std::uint16_t> run_starts_;  // For each block and tile.
};

}  // namespace carom
