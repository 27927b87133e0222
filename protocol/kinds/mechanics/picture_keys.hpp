// The keys of a mechanics scene that change what is shown, and never the motion.
#pragma once

#include <string_view>
#include <vector>

#include "protocol/schema/parameter.hpp"

namespace carom {

Parameter camera_keys();
Parameter look_keys();
Parameter slider_keys();

// The value from which an animation of an unset camera key starts.
std::vector<double> starting_view(Value scene, std::string_view path);

}  // namespace carom
