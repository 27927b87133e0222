#pragma once

#include <functional>

#include "protocol/base/color.hpp"
#include "protocol/json/value.hpp"

namespace carom {

// The colour at a place from 0 to 1.
using Gradient = std::function<Color(double)>;

Gradient gradient_of(Value gradient);

}  // namespace carom
