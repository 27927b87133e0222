// Paints marks into one tile. Most are tiny, and working one out at a time would leave the processor waiting on its
// divisions. So all the arithmetic is done for a group at once, and what is left is to add a colour to each pixel.
//
// A mark has no light outside its bounds, so it may be painted over any more of the tile's pixels, and needs no masks.
#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "renderer/film/cpu/mark_block.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "renderer/film/cpu/mark_tile.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "renderer/film/cpu/lanes-inl.hpp"
#include "renderer/film/cpu/light-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace carom::HWY_NAMESPACE {
namespace {
using namespace lanes;

struct Shapes {
#include "renderer/film/marks.glsl"
};

// Rows of pixels come in spans of this many on every target, so that each adds up the very same numbers.
constexpr int kSpan = 8;
static_assert(kLanes <= kSpan);

constexpr std::uint32_t kFetchedAhead = 64;  // The count is of marks.

// A vector, to be read a lane at a time.
template <class T>
struct alignas(32) Each {
  T lane[kLanes];
};

HWY_INLINE Each<float> each(real values) {
  Each<float> result;
  store(values, result.lane);
  return result;
}

HWY_INLINE Each<std::uint32_t> each_whole(real values) {
  Each<std::uint32_t> result;
  store(truncated(values), result.lane);
  return result;
}

HWY_INLINE real centers_from(std::uint32_t pixel) {
  alignas(32) static constexpr float kCenters[kSpan] = {0.5F, 1.5F, 2.5F, 3.5F, 4.5F, 5.5F, 6.5F, 7.5F};
  return load(kCenters) + floats(ints(pixel));
}

// The first pixel whose centre is past `place`, held between 0 and `most`.
HWY_INLINE real pixel_past(real place, real most = kTile) {
  return floats(truncated(min(max(place + 0.5F, 0.0F), most)));
}

// Whole spans that cover `extent` on either side of `center`, as far as the tile goes.
struct Spans {
  HWY_INLINE Spans(real center, real extent) {
    const real pixels = pixel_past(center + extent) - pixel_past(center - extent);
    count = floats(truncated((pixels + (kSpan - 1.0F)) * (1.0F / kSpan))) * kSpan;
    first = pixel_past(center - extent, kTile - count);
  }

  real first, count;
};

// A group is as many marks as a vector has lanes, with their places counted from the tile's corner.
template <bool kCovers>
struct Group {
  HWY_INLINE Group(const MarkRecord* records, const Ink& ink, const Rect& tile) {
    Floats color, compressed;
    LoadInterleaved4(kFloats, &records->x, x.lanes, y.lanes, color, compressed);
    x = x - static_cast<float>(tile.left);
    y = y - static_cast<float>(tile.top);
    reach = decompressed(hn::ShiftRight<16>(BitCast(kInts, compressed)), kLeastReach);
    strength = decompressed(BitCast(kInts, compressed), kLeastStrength);
    const Ints bytes = BitCast(kInts, color);
    const real gain = (kCovers ? real(1.0F) : strength) * (ink.gain / (255 * 255));
    StoreInterleaved4(light_of(bytes, gain), light_of(hn::ShiftRight<8>(bytes), gain),
                      light_of(hn::ShiftRight<16>(bytes), gain), Set(kFloats, kCovers ? 1.0F : 0.0F), kFloats,
                      reinterpret_cast<float*>(colors));
  }

  HWY_INLINE static real decompressed(Ints bits, float least) {
    return BitCast(kFloats, Add(hn::ShiftLeft<kCompressShift>(And(bits, ints(0xffff))),
                                ints(std::bit_cast<std::uint32_t>(least))));
  }

  HWY_INLINE static Floats light_of(Ints bytes, real gain) {
    const real level = floats(And(bytes, ints(0xff)));
    return (level * level * gain).lanes;
  }

  // How much of its colour a mark adds where it has this share of its strength.
  HWY_INLINE static real amount_of(real share, real its_strength) {
    if (!kCovers) return share;
    const real opacity = min(share * its_strength, Ink::kMostOpacity);
    return opacity / (1.0F - opacity);
  }

  real x, y, reach, strength;
  Quad colors[kLanes];
};

template <int kSide>
HWY_INLINE void add_squares(const Each<float> (&amounts)[kSide][kSide], const Each<std::uint32_t>& corners,
                            const Quad* colors, std::size_t count, Quad* HWY_RESTRICT sums) {
  for (std::size_t dot = 0; dot < count; ++dot) {
    Quad* corner = sums + corners.lane[dot];
    const Quad color = colors[dot];
#pragma GCC unroll 36
    for (int i = 0; i < kSide * kSide; ++i)
      corner[i / kSide * kSumsStride + i % kSide] += color * amounts[i / kSide][i % kSide].lane[dot];
  }
}

#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
// Wide targets make the same sums two or four pixels at a time.
HWY_INLINE void add_squares(const Each<float> (&amounts)[4][4], const Each<std::uint32_t>& corners, const Quad* colors,
                            std::size_t count, Quad* HWY_RESTRICT sums) {
  alignas(32) float rows[4][4 * kLanes];
#pragma GCC unroll 4
  for (int row = 0; row < 4; ++row) {
    const auto column = [&](int i) HWY_ATTR { return Load(kFloats, amounts[row][i].lane); };
    StoreInterleaved4(column(0), column(1), column(2), column(3), kFloats, rows[row]);
  }
  // Each pixel of a vector picks its own amount from the row's four.
  constexpr hn::CappedTag<float, 16> kWide;
  constexpr hn::RebindToUnsigned<decltype(kWide)> kWords;
  constexpr std::size_t kWidth = hn::MaxLanes(kWide), kVectors = 16 / kWidth;
  const auto picking = [&](std::uint32_t first) HWY_ATTR {
    return Add(Mul(hn::ShiftRight<2>(Iota(kWords, first)), Set(kWords, 0x04040404)), Set(kWords, 0x03020100));
  };
  const decltype(picking(0)) picks[2] = {picking(0), picking(8)};
  for (std::size_t dot = 0; dot < count; ++dot) {
    float* corner = reinterpret_cast<float*>(sums + corners.lane[dot]);
    const auto color = LoadDup128(kWide, reinterpret_cast<const float*>(colors + dot));
#pragma GCC unroll 8
    for (std::size_t i = 0; i < 4 * kVectors; ++i) {
      const auto row = BitCast(kWords, LoadDup128(kWide, rows[i / kVectors] + 4 * dot));
      float* to = corner + i / kVectors * 4 * kSumsStride + i % kVectors * kWidth;
      StoreU(LoadU(kWide, to) + color * BitCast(kWide, TableLookupBytes(row, picks[i % kVectors])), kWide, to);
    }
  }
}
#endif

// With a square of fixed size, dots take no branches.
template <int kSide, bool kCovers>
HWY_INLINE void paint_small_dots(const Group<kCovers>& dots, std::size_t count, float softness,
                                 Quad* HWY_RESTRICT sums) {
  const real left = pixel_past(dots.x - kSide * 0.5F, kTile - kSide),
             top = pixel_past(dots.y - kSide * 0.5F, kTile - kSide);
  const real sharpness = 1.0F / Shapes().dot_edge(dots.reach, softness);
  real across[kSide];
#pragma GCC unroll 6
  for (int column = 0; column < kSide; ++column) {
    const real dx = left - dots.x + (column + 0.5F);
    across[column] = (dots.reach * dots.reach - dx * dx) * sharpness;
  }
  Each<float> amounts[kSide][kSide];
#pragma GCC unroll 6
  for (int row = 0; row < kSide; ++row) {
    const real dy = top - dots.y + (row + 0.5F), down = dy * dy * sharpness;
#pragma GCC unroll 6
    for (int column = 0; column < kSide; ++column) {
      const real share = saturated(across[column] - down);
      store(dots.amount_of(share * share, dots.strength), amounts[row][column].lane);
    }
  }
  add_squares(amounts, each_whole(top * kSumsStride + left), dots.colors, count, sums);
}

template <bool kCovers>
HWY_INLINE void paint_dots(const Group<kCovers>& dots, std::size_t count, float softness, Quad* HWY_RESTRICT sums) {
  const Spans columns(dots.x, dots.reach);
  const auto lefts = each_whole(columns.first), rights = each_whole(columns.first + columns.count);
  const auto tops = each_whole(pixel_past(dots.y - dots.reach)), bottoms = each_whole(pixel_past(dots.y + dots.reach));
  const auto xs = each(dots.x), ys = each(dots.y), squares = each(dots.reach * dots.reach),
             strengths = each(dots.strength);
  const auto sharpnesses = each(1.0F / Shapes().dot_edge(dots.reach, softness));
  for (std::size_t dot = 0; dot < count; ++dot) {
    const real sharpness = sharpnesses.lane[dot];
    const Quad color = dots.colors[dot];
    for (std::uint32_t column = lefts.lane[dot]; column < rights.lane[dot]; column += kLanes) {
      const real dx = centers_from(column) - xs.lane[dot], across = (squares.lane[dot] - dx * dx) * sharpness;
      Each<float> amounts[kTile];
      real dy = static_cast<float>(tops.lane[dot]) + 0.5F - ys.lane[dot];
      for (std::uint32_t row = tops.lane[dot]; row < bottoms.lane[dot]; ++row, dy = dy + 1.0F) {
        const real share = saturated(across - dy * dy * sharpness);
        store(dots.amount_of(share * share, strengths.lane[dot]), amounts[row].lane);
      }
      for (std::size_t row = tops.lane[dot]; row < bottoms.lane[dot]; ++row) {
#pragma GCC unroll 8
        for (std::size_t i = 0; i < kLanes; ++i) sums[row * kSumsStride + column + i] += color * amounts[row].lane[i];
      }
    }
  }
}

// A bar is cut into slices along whichever of x and y it follows more: the major axis. Each slice is the same few
// pixels long, and a vector holds a pixel of each of several.
template <bool kCovers>
HWY_INLINE void paint_bars(const Group<kCovers>& bars, const AxisRecord* axes, std::size_t count,
                           Quad* HWY_RESTRICT sums) {
  real along_x, along_y, span, slope;
  LoadInterleaved4(kFloats, &axes->along_x, along_x.lanes, along_y.lanes, span.lanes, slope.lanes);
  const mask steep = abs(along_y) > abs(along_x);
  const real major = select(steep, bars.y, bars.x), minor = select(steep, bars.x, bars.y);
  const real along = select(steep, along_y, along_x), aside = select(steep, along_x, along_y);
  const real half = bars.reach / max(abs(along), 0.5F), lean = aside * along / max(along * along, 0.25F);
  const Spans slices(major, abs(along) * span + abs(aside) * bars.reach);
  // A long bar may pass the tile by.
  const real miss = abs(minor + (kTile * 0.5F - major) * lean - kTile * 0.5F) - half - abs(lean) * (kTile * 0.5F);
  const real width = select(miss < kTile * 0.5F, min(half * 2.0F + 1.0F, kTile));

  const auto firsts = each_whole(slices.first), ends = each_whole(slices.first + slices.count),
             widths = each_whole(width);
  const auto steps = each_whole(select(steep, 1.0F, kSumsStride));
  const auto majors = each(major), minors = each(minor), alongs = each(along), asides = each(aside),
             halves = each(half);
  const auto leans = each(lean), spans = each(span), reaches = each(bars.reach), slopes = each(slope),
             strengths = each(bars.strength);
  for (std::size_t bar = 0; bar < count; ++bar) {
    const Quad color = bars.colors[bar];
    const std::uint32_t pixels = widths.lane[bar], step = steps.lane[bar];
    const auto stride = static_cast<float>(kSumsStride + 1 - step);  // Slices lie this far apart.
    for (std::uint32_t slice = firsts.lane[bar]; slice < ends.lane[bar]; slice += kLanes) {
      const real centers = centers_from(slice), ahead = centers - majors.lane[bar];
      const real start = pixel_past(ahead * leans.lane[bar] + (minors.lane[bar] - halves.lane[bar]),
                                    static_cast<float>(kTile - pixels));
      const auto starts = each_whole((centers - 0.5F) * stride + start * static_cast<float>(step));
      const real beside = start + (0.5F - minors.lane[bar]);
      real u = ahead * alongs.lane[bar] + beside * asides.lane[bar],
           v = beside * alongs.lane[bar] - ahead * asides.lane[bar];
      Each<float> amounts[kTile];
      for (std::uint32_t pixel = 0; pixel < pixels; ++pixel, u = u + asides.lane[bar], v = v + alongs.lane[bar]) {
        const real share = saturated(spans.lane[bar] - abs(u)) * saturated(reaches.lane[bar] - abs(v));
        store(bars.amount_of(share * max(1.0F + u * slopes.lane[bar], 0.0F), strengths.lane[bar]), amounts[pixel].lane);
      }
      Quad* to = sums;
      for (std::uint32_t pixel = 0; pixel < pixels; ++pixel, to += step) {
#pragma GCC unroll 8
        for (std::size_t i = 0; i < kLanes; ++i) to[starts.lane[i]] += color * amounts[pixel].lane[i];
      }
    }
  }
}

template <bool kCovers>
HWY_NOINLINE HWY_FLATTEN void paint_run(const MarkBlock& block, std::size_t list, const Rect& tile, Quad* sums) {
  const Ink& ink = block.ink;
  for (std::size_t first = block.starts[list], end = block.starts[list + 1]; first < end; first += kLanes) {
    const MarkRecord* ahead = &block.marks[std::min(first + kFetchedAhead, end)];
    __builtin_prefetch(ahead);
    __builtin_prefetch(ahead + 4);
    const Group<kCovers> group(&block.marks[first], ink, tile);
    const std::size_t count = std::min(kLanes, end - first);
    if (!ink.dots) {
      paint_bars(group, &block.axes[first], count, sums);
    } else if (block.greatest_reach <= 2) {
      paint_small_dots<4>(group, count, ink.softness, sums);
    } else if (block.greatest_reach <= 3) {
      paint_small_dots<6>(group, count, ink.softness, sums);
    } else {
      paint_dots(group, count, ink.softness, sums);
    }
  }
}

// Runs are too short for the processor to see the next one coming.
void prefetch_run(const MarkBlock& block, std::size_t tile) {
  const std::uint32_t end = std::min(block.starts[tile + 1], block.starts[tile] + kFetchedAhead);
  for (std::uint32_t i = block.starts[tile]; i < end; i += 4) {
    __builtin_prefetch(&block.marks[i]);
    if (!block.ink.dots) __builtin_prefetch(&block.axes[i]);
  }
}

// Returns whether the tile has any marks. If not, the sums are left as they were.
bool sum_tile(std::span<const MarkBlock> blocks, std::size_t tile, const TiledLight& light, Quad* sums) {
  bool touched = false;
  for (const MarkBlock& block : blocks) {
    if (&block != &blocks.back()) prefetch_run((&block)[1], tile);
    for (const std::size_t list : {tile, light.tiles()}) {
      if (!block.has_any(list)) continue;
      if (!std::exchange(touched, true)) std::memset(sums, 0, sizeof(Quad) * kSumsStride * kSumsStride);
      (block.ink.covers ? paint_run<true> : paint_run<false>)(block, list, light.area(tile), sums);
    }
  }
  return touched;
}

}  // namespace

void add_marks_to_light(std::span<const MarkBlock> blocks, std::size_t tile, TiledLight& light) {
  alignas(64) Quad sums[kSumsStride * kSumsStride];
  if (sum_tile(blocks, tile, light, sums)) store_tile(sums, 1, light, tile);
}

void give_marks_to_sink(std::span<const MarkBlock> blocks, std::size_t tile, const TiledLight& light,
                        const TileSink& sink) {
  const Rect area = light.area(tile).within(Rect::of(light.light().size()));
  alignas(64) Quad sums[kSumsStride * kSumsStride];
  if (!sum_tile(blocks, tile, light, sums)) return sink(area, {});
  alignas(64) float rows[kTile][LightBuffer::kParts][kTile];
  for (int y = 0; y < kTile; ++y) part_row(sums + y * kSumsStride, rows[y]);
  sink(area, {rows[0][0], std::ptrdiff_t{LightBuffer::kParts} * kTile, kTile});
}

}  // namespace carom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace carom {

HWY_EXPORT(add_marks_to_light);
HWY_EXPORT(give_marks_to_sink);

void paint_marks(std::span<const MarkBlock> blocks, std::size_t tile, TiledLight& light) {
  HWY_DYNAMIC_DISPATCH(add_marks_to_light)(blocks, tile, light);
}

void paint_marks(std::span<const MarkBlock> blocks, std::size_t tile, const TiledLight& light, const TileSink& sink) {
  HWY_DYNAMIC_DISPATCH(give_marks_to_sink)(blocks, tile, light, sink);
}

}  // namespace carom
#endif
