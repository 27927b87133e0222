#include "protocol/base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <optional>

namespace carom {
namespace {

constexpr std::size_t kLongestExcerpt = 60;

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) == 0x80; }

// The UTF-8 character that `text` starts with, if it steers a terminal or cannot be seen.
std::optional<char32_t> hidden_character(std::string_view text) {
  constexpr std::pair<char32_t, char32_t> kHidden[] = {
      {0, 0x1f}, {0x7f, 0xa0}, {0xad, 0xad}, {0x2000, 0x200f}, {0x2028, 0x202f}, {0x205f, 0x206f}, {0xfeff, 0xfeff}};
  const auto lead = static_cast<unsigned char>(text[0]);
  const std::size_t length = std::max(std::countl_one(lead), 1);
  if (continues_character(text[0]) || length > std::min<std::size_t>(text.size(), 3)) return std::nullopt;
  char32_t code = length == 1 ? lead : lead & (0x7f >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if (!continues_character(byte)) return std::nullopt;
    code = code << 6 | (byte & 0x3f);
  }
  const auto holds_it = [code](const auto& span) { return code >= span.first && code <= span.second; };
  return std::ranges::any_of(kHidden, holds_it) ? std::optional(code) : std::nullopt;
}

}  // namespace

std::string lowercase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  }
  return lower;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const std::size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpace) + 1 - first);
}

std::size_t character_count(std::string_view utf8) {
  return utf8.size() - std::count_if(utf8.begin(), utf8.end(), continues_character);
}

std::string alternatives(const std::vector<std::string>& words) {
  std::string text;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (i > 0) text += i + 1 == words.size() ? " or " : ", ";
    text += words[i];
  }
  return text;
}

std::string excerpt(std::string_view text) {
  std::size_t end = std::min(text.size(), kLongestExcerpt);
  while (end > 0 && end < text.size() && continues_character(text[end])) --end;
  std::string shown = "\"";
  for (std::size_t i = 0; i < end;) {
    const std::optional<char32_t> hidden = hidden_character(text.substr(i));
    shown += hidden ? fmt::format("\\u{:04x}", std::uint32_t{*hidden}) : std::string(1, text[i]);
    i += hidden ? std::max(std::countl_one(static_cast<unsigned char>(text[i])), 1) : 1;
  }
  return shown + (end < text.size() ? "...\"" : "\"");
}

std::string readable(double number) {
  std::string text = fmt::format("{}", number);
  if (number != std::floor(number) || std::abs(number) < 1e5 || std::abs(number) >= 1e16) return text;
  const std::size_t sign = number < 0 ? 1 : 0;
  for (std::size_t end = text.size(); end > sign + 3;) text.insert(end -= 3, 1, ',');
  return text;
}

}  // namespace carom
