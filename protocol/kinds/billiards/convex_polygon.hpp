#pragma once

#include <vector>

#include "protocol/base/error.hpp"
#include "protocol/json/value.hpp"

namespace carom {

// A Parameter::Rule for a list of three or more [x, y]: they go once round a convex polygon that has an inside, in
// either direction. Vertices in the middle of a straight edge are allowed.
std::vector<Fault> check_convex_polygon(Value vertices);

}  // namespace carom
