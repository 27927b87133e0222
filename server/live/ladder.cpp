#include "server/live/ladder.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace carom {
namespace {

struct Rung {
  double scale;
  int h264_quantizer, jpeg_quality;
};

// Three steps of the quantizer save as much as a scale of 0.84. Past about 34, a smaller and cleaner picture looks
// better. The JPEG qualities give about the same steps in bytes.
constexpr std::array<Rung, kLowestRung + 1> kRungs{{{1, 23, 80},
                                                    {1, 26, 66},
                                                    {1, 29, 48},
                                                    {1, 32, 34},
                                                    {1, 34, 24},
                                                    {3. / 4, 32, 36},
                                                    {2. / 3, 33, 32},
                                                    {1. / 2, 31, 44},
                                                    {1. / 2, 34, 28},
                                                    {3. / 8, 32, 36},
                                                    {1. / 3, 33, 30},
                                                    {1. / 4, 31, 36},
                                                    {1. / 4, 34, 22},
                                                    {1. / 6, 32, 34},
                                                    {1. / 6, 35, 18}}};

Size scaled(Size size, int rung) {
  constexpr double kLeastLongSide = 160;
  const double scale = std::max(kRungs.at(rung).scale, kLeastLongSide / std::max(size.width, size.height));
  if (scale >= 1) return size;
  const auto side = [&](int full) { return std::max(2, 2 * static_cast<int>(std::lround(full * scale / 2))); };
  return {std::min(side(size.width), size.width), std::min(side(size.height), size.height)};
}

// Half a bit a pixel at 1080p and above. A smaller frame packs the same particles closer, and needs more for each
// pixel.
double top_frame_bytes(Size size) {
  const auto area = static_cast<double>(size.area());
  return std::max(area, std::sqrt(area * 1920 * 1080)) / 16;
}

}  // namespace

Encoding live_encoding(StreamCodec codec, Size size, double fps, int rung) {
  const Size frame = scaled(size, rung);
  if (codec == StreamCodec::jpeg) return {.codec = codec, .size = frame, .quality = kRungs.at(rung).jpeg_quality};
  return {.codec = codec,
          .size = frame,
          .fps = fps,
          .frame_bytes = static_cast<std::size_t>(std::max(256.0, top_frame_bytes(size) * std::exp2(-rung / 2.0))),
          .quality = kRungs.at(rung).h264_quantizer};
}

Encoding still_encoding(Size size, int rung, double bytes) {
  // A power of two, so that viewers on similar links share a still.
  const double rounded = std::exp2(std::round(std::log2(std::clamp(bytes, 1e3, 1e9))));
  return {.size = size,
          .frame_bytes = rung == 0 ? std::numeric_limits<std::size_t>::max() : static_cast<std::size_t>(rounded),
          .quality = kRungs.at(rung).jpeg_quality + 12,
          .least_size = scaled(size, rung)};
}

}  // namespace carom
