// The pieces that messages are made of.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace carom {

std::string lowercase(std::string_view text);
std::string_view trimmed(std::string_view text);
std::size_t character_count(std::string_view utf8);

// "a, b or c".
std::string alternatives(const std::vector<std::string>& words);

// A user's text in quotes: cut short if long, and with nothing in it that a terminal would act on.
std::string excerpt(std::string_view text);

// "2,000,000" or "0.012".
std::string readable(double number);

}  // namespace carom
