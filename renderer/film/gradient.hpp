#pragma once

#include <functional>

#include "protocol/spec/shared.hpp"

namespace carom {

// The colour at a place from 0 to 1.
using Gradient = std::function<Color(double)>;

Gradient gradient_of(spec::Gradient gradient);

}  // namespace carom
