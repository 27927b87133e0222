#include "server/http/byte_range.hpp"

#include <algorithm>
#include <charconv>
#include <limits>

#include "protocol/base/text.hpp"

namespace carom::http {
namespace {

std::optional<std::uint64_t> whole_number(std::string_view text) {
  std::uint64_t number = std::numeric_limits<std::uint64_t>::max();  // What it stays at if the text overflows.
  const char* end = text.data() + text.size();
  if (text.empty() || std::from_chars(text.data(), end, number).ptr != end) return std::nullopt;
  return number;
}

}  // namespace

std::optional<ByteRange> parse_range(std::string_view header, std::uint64_t size) {
  constexpr std::string_view kUnit = "bytes=";
  const std::size_t dash = header.find('-');
  if (!lowercase(header).starts_with(kUnit) || dash == std::string_view::npos) return std::nullopt;
  const std::string_view before = trimmed(header.substr(kUnit.size(), dash - kUnit.size()));
  const std::string_view after = trimmed(header.substr(dash + 1));
  const auto first = whole_number(before), last = whole_number(after);
  if (before.empty() && last) return ByteRange{size - std::min(*last, size), size};
  if (first && after.empty()) return ByteRange{*first, size};
  if (first && last && *first <= *last) return ByteRange{*first, *last < size ? *last + 1 : size};
  return std::nullopt;
}

}  // namespace carom::http
