// Help with names that users misspell.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace carom {

// The candidate that `word` most likely stands for, if any is close.
std::optional<std::string> nearest(std::string_view word, const std::vector<std::string>& candidates);

// `did you mean "star"?` if a candidate is close, and otherwise `expected a, b or c`.
std::string suggestion(std::string_view word, const std::vector<std::string>& candidates);

}  // namespace carom
