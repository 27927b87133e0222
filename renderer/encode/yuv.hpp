// Converts RGB to what video codecs take: Y′CbCr by the BT.709 matrix, in limited range.
#pragma once

#include <array>
#include <cstdint>

#include "renderer/engine/frame.hpp"

namespace carom {

// One row of the matrix, in 16-bit fixed point. With Kr = 0.2126, Kb = 0.0722 and Y = Kr·R + (1 − Kr − Kb)·G + Kb·B:
//   Y′ = 16 + 219/255 · Y,   Cb = 128 + 224/255 · (B − Y) / (2 − 2Kb),   Cr = 128 + 224/255 · (R − Y) / (2 − 2Kr).
// Each colour row adds up to 0, so greys stay grey.
struct MatrixRow {
  int red, green, blue, offset;
};
inline constexpr MatrixRow kLuma{11966, 40254, 4064, 16};
inline constexpr MatrixRow kBlueness{-6596, -22188, 28784, 128};
inline constexpr MatrixRow kRedness{28784, -26145, -2639, 128};

struct YuvPlanes {
  Size size;  // Whatever of the frame lies to the right of this size, or below it, is left out.
  std::array<std::uint8_t*, 3> data;
  std::array<int, 3> stride;  // Strides are in bytes.
};

// 8 bits, with one colour for each 2×2 pixels, sited at their centre. The size must be even. The arithmetic is in whole
// numbers, so every processor gives the same bytes. A frame that is YUV already is copied.
void to_yuv420(const Frame& frame, const YuvPlanes& planes);

// 10 bits in 16-bit words, with one colour for each `chroma_step` pixels of a row: 1 is 4:4:4, and 2 is 4:2:2.
void to_yuv_10_bit(const Frame& frame, const YuvPlanes& planes, int chroma_step);

// Converts back, for the odd preview or JPEG of a frame that was drawn for video. It is slow.
Frame rgba_of(const Frame& yuv420);

}  // namespace carom
