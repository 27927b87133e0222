// The rungs that a viewer's picture steps down when its link is slow: first quality, then size. There are few, so that
// viewers on similar links meet on one and share its encoder.
#pragma once

#include <cstddef>
#include <string_view>

#include "renderer/engine/frame.hpp"

namespace carom {

enum class StreamCodec { h264, jpeg };

constexpr std::string_view codec_name(StreamCodec codec) { return codec == StreamCodec::h264 ? "h264" : "jpeg"; }

// Rung 0 is the best. Each has about 1/√2 of the bytes of the one above.
inline constexpr int kLowestFullSizeRung = 4;
inline constexpr int kLowestRung = 14;

// All that decides an encoder's output. Viewers with equal encodings get the same bytes.
struct Encoding {
  StreamCodec codec = StreamCodec::jpeg;
  Size size;
  double fps = 0;               // Only H.264 has a frame rate.
  std::size_t frame_bytes = 0;  // The limit on H.264's average frame, or on a still.
  int quality = 0;              // JPEG's quality, which for a still is the least, or H.264's quantizer.
  Size least_size;              // Set for a still alone, which shrinks towards it to fit its bytes.

  bool is_still() const { return least_size.width > 0; }
  bool operator==(const Encoding&) const = default;
};

// `size` is that of the top rung.
Encoding live_encoding(StreamCodec codec, Size size, double fps, int rung);

// The still that follows frames of that rung. Below the top, it should take `bytes`, give or take a half.
Encoding still_encoding(Size size, int rung, double bytes);

}  // namespace carom
