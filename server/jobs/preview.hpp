#pragma once

#include "renderer/engine/frame.hpp"

namespace carom {

// A small, opaque copy with 8 bits a channel, fit for a JPEG.
Frame preview_of(const Frame& frame);

}  // namespace carom
