#pragma once

#include "renderer/engine/frame.hpp"

namespace carom {

// Fills `to`, at the size that it has, with the whole of `from`. Each pixel is the mean of the area that it covers, so
// fine sand does not shimmer. Both frames have 8 bits a channel.
void downscale(const Frame& from, Frame& to);

// The largest size of the same shape within `bounds`. It is never larger than `size`.
Size fit_within(Size size, Size bounds);

}  // namespace carom
