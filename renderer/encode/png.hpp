#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "renderer/engine/frame.hpp"

namespace carom {

struct PngText {
  std::string keyword;
  std::string text;  // UTF-8.
};

struct PngOptions {
  int effort = 1;  // zlib's level, from 1 to 9. The pixels are the same at each.
  std::optional<double> dpi;
  std::vector<PngText> texts;  // Written ahead of the pixels, so a reader finds them without decoding.
};

using ByteSink = std::function<void(std::string_view)>;

// A PNG of the frame's depth, with alpha only if the frame is transparent. The sink gets it in pieces, and may throw.
void write_png(const Frame& frame, const PngOptions& options, const ByteSink& sink);

std::string encode_png(const Frame& frame, const PngOptions& options = {});

}  // namespace carom
