// The `packed` form of a performance, for one that has too many steps for a scene: lines that are each a JSON list of
// steps, compressed by zlib, in base64.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "protocol/json/json.hpp"

namespace carom {

// `steps` has one step on each line.
std::string pack_steps(std::string_view steps);

// Gives a list of steps that are not yet validated, and takes their bytes from `budget`. Throws an `invalid` Error.
Json unpack_steps(std::string_view packed, std::size_t& budget);

}  // namespace carom
