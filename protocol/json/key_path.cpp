#include "protocol/json/key_path.hpp"

#include <algorithm>
#include <charconv>

#include "protocol/base/error.hpp"
#include "protocol/base/limits.hpp"
#include "protocol/base/text.hpp"

namespace carom {

KeyPath split_path(std::string_view path) {
  std::string_view rest = trimmed(path);
  if (rest.starts_with('/')) rest.remove_prefix(1);
  KeyPath steps(1);
  for (const char c : rest) {
    if (c == '.' || c == '/' || c == '[') {
      steps.emplace_back();
    } else if (c != ']') {
      steps.back() += c;
    }
    if (steps.size() > kMaxNesting) break;
  }
  if (steps.size() > kMaxNesting || std::count(steps.begin(), steps.end(), "") > 0) {
    throw Error(Fault{"", excerpt(path) + " is not a path; write keys with dots between them, as in camera.zoom"});
  }
  return steps;
}

std::string dotted(const KeyPath& path) {
  std::string text;
  for (const std::string& step : path) text += (text.empty() ? "" : ".") + step;
  return text;
}

std::optional<std::size_t> as_index(std::string_view step) {
  std::size_t index = 0;
  const auto [end, failure] = std::from_chars(step.data(), step.data() + step.size(), index);
  if (failure != std::errc{} || end != step.data() + step.size()) return std::nullopt;
  return index;
}

}  // namespace carom
