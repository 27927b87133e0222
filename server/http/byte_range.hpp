// The Range header of RFC 9110.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace carom::http {

// A range holds none of the file's bytes unless `first` is below `end`.
struct ByteRange {
  std::uint64_t first, end;
};

// Gives nothing unless the header is one range of bytes: the RFC lets a server answer any other in full.
std::optional<ByteRange> parse_range(std::string_view header, std::uint64_t size);

}  // namespace carom::http
