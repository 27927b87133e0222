// Adds millions of points into a picture of light.
//
// Writes all over a frame would miss the cache, so points are first sorted by tile, a block at a time, into records of
// four bytes. One thread then adds up each tile, in the cache, from every block's run of records for it. No thread
// needs a copy of the frame, and the order of a pixel's sum follows from the points alone, so it is the same at any
// thread count and vector width.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <stop_token>
#include <vector>

#include "renderer/film/cpu/tiled_light.hpp"
#include "renderer/film/film.hpp"

namespace carom {

// Arrays are aligned, and kSize long.
struct PointBatch {
  static constexpr std::size_t kSize = 1024;

  std::size_t count;
  const float *x, *y;
  const std::uint16_t* shade;
  // Arrays of four bytes a point that the source will read next. They are fetched while this batch is sorted, so that
  // waiting for memory overlaps that work.
  std::array<const void*, 5> upcoming{};
};

// Gives the batch of that index, which lasts until the thread's next call. Threads call it at once.
using PointSource = std::function<PointBatch(std::size_t index)>;

class Splatter {
 public:
  void splat(const SplatParams& points, std::size_t batches, const PointSource& source, TiledLight& light,
             const std::stop_token& stop);

  // The SIMD kernels need these types.
  struct Pass;
  struct Piece {
    std::size_t tile, first_block, end_block;
    std::size_t first_of_tile = 0, count_of_tile = 1;  // A tile's pieces lie side by side in the list.
  };

 private:
  std::vector<Piece> cut_into_pieces(const Pass& pass);
  void sum_tiles(const Pass& pass, float gain, TiledLight& light);

  Pages<Quad> piece_sums_;
  Pages<std::uint32_t> records_;
  std::vector<std::uint16_t> run_starts_;  // Each block has a start for each tile.
};

}  // namespace carom
