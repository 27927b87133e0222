// The steps around a strict JSON parser that make it tolerant, and its errors helpful.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "protocol/base/error.hpp"

namespace carom {

// `bytes` as UTF-8 with no byte-order mark, and with spaces in place of comments and trailing commas, so that every
// other character keeps its line and column. Throws Error.
std::string strict_json_text(std::string_view bytes);

// "line 3, column 14".
std::string place_in_text(std::string_view text, std::size_t offset);

// Says what is wrong with `text`, in which the parser gave up after reading `consumed` bytes, with `complaint`.
Error syntax_error(std::string_view text, std::size_t consumed, std::string_view complaint);

}  // namespace carom
