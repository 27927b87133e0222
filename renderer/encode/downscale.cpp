#include "renderer/encode/downscale.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "renderer/encode/yuv.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "renderer/encode/downscale.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace carom::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

void add_weighted_row(const std::uint8_t* row, std::uint16_t weight, std::size_t count, std::uint16_t* sums) {
  const hn::ScalableTag<std::uint16_t> words;
  const hn::Rebind<std::uint8_t, decltype(words)> bytes;
  std::size_t i = 0;
  for (; i + hn::Lanes(words) <= count; i += hn::Lanes(words)) {
    const auto weighted = hn::Mul(hn::PromoteTo(words, hn::LoadU(bytes, row + i)), hn::Set(words, weight));
    hn::StoreU(hn::Add(hn::LoadU(words, sums + i), weighted), words, sums + i);
  }
  for (; i < count; ++i) sums[i] += static_cast<std::uint16_t>(row[i] * weight);
}

// Each output pixel is a weighted sum of `taps` neighbours, from `firsts[x]` on.
void shrink_row(const std::uint16_t* sums, const int* firsts, const std::uint16_t* weights, int taps, int width,
                std::uint8_t* row) {
  const hn::CappedTag<std::int32_t, 4> channels;
  const hn::Rebind<std::uint16_t, decltype(channels)> words;
  const hn::Rebind<std::uint8_t, decltype(channels)> bytes;
  for (int x = 0; x < width; ++x, weights += taps, row += 4) {
    for (std::size_t channel = 0; channel < 4; channel += hn::Lanes(channels)) {
      const std::uint16_t* source = sums + std::ptrdiff_t{4} * firsts[x] + channel;
      auto sum = hn::Set(channels, 1 << 15);
      for (int tap = 0; tap < taps; ++tap, source += 4) {
        sum = hn::Add(sum, hn::Mul(hn::PromoteTo(channels, hn::LoadU(words, source)), hn::Set(channels, weights[tap])));
      }
      hn::StoreU(hn::DemoteTo(bytes, hn::ShiftRight<16>(sum)), bytes, row + channel);
    }
  }
}

}  // namespace carom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace carom {
namespace {

HWY_EXPORT(add_weighted_row);
HWY_EXPORT(shrink_row);

// Along one axis, lists the source pixels that each output pixel covers, with weights that add up to 256.
struct Coverage {
  int taps;
  std::vector<int> firsts;
  std::vector<std::uint16_t> weights;  // `taps` for each output pixel.

  Coverage(int from, int to) : taps(std::min(from, from % to == 0 ? from / to : from / to + 2)) {
    // In units of 1/to of a source pixel, output pixel i spans [i·from, (i+1)·from).
    for (std::int64_t i = 0; i < to; ++i) {
      const auto share_before = [&](std::int64_t source) {
        return (std::clamp<std::int64_t>(source * to - i * from, 0, from) * 256 + from / 2) / from;
      };
      const int first = std::min(static_cast<int>(i * from / to), from - taps);
      firsts.push_back(first);
      for (int source = first; source < first + taps; ++source) {
        weights.push_back(static_cast<std::uint16_t>(share_before(source + 1) - share_before(source)));
      }
    }
  }
};

}  // namespace

void downscale(const Frame& from, Frame& to) {
  if (from.layout != Frame::Layout::rgba) return downscale(rgba_of(from), to);
  const Coverage across(from.format.size.width, to.format.size.width);
  const Coverage down(from.format.size.height, to.format.size.height);
  std::vector<std::uint16_t> sums(from.format.row_bytes());
  const std::uint16_t* weight = down.weights.data();
  for (int y = 0; y < to.format.size.height; ++y) {
    std::ranges::fill(sums, 0);
    for (int tap = 0; tap < down.taps; ++tap, ++weight) {
      if (*weight == 0) continue;
      HWY_DYNAMIC_DISPATCH(add_weighted_row)(from.row(down.firsts[y] + tap), *weight, sums.size(), sums.data());
    }
    HWY_DYNAMIC_DISPATCH(shrink_row)(sums.data(), across.firsts.data(), across.weights.data(), across.taps,
                                     to.format.size.width, to.row(y));
  }
}

Size fit_within(Size size, Size bounds) {
  const double scale = std::min({1.0, 1.0 * bounds.width / size.width, 1.0 * bounds.height / size.height});
  const auto scaled = [&](int length) { return std::max(1, static_cast<int>(std::lround(length * scale))); };
  return {scaled(size.width), scaled(size.height)};
}

}  // namespace carom
#endif
