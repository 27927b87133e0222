#include "server/storage/sql/postgres_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/locale/utf.hpp>
#include <charconv>

namespace carom::postgres {
namespace {

constexpr char kEscape = '\x1b';

// Gives the length of the first character, or 0 if that is invalid.
std::size_t character_length(std::string_view bytes) {
  namespace utf = boost::locale::utf;
  const char* end = bytes.data();
  const utf::code_point character = utf::utf_traits<char>::decode(end, bytes.data() + bytes.size());
  return utf::is_valid_codepoint(character) ? static_cast<std::size_t>(end - bytes.data()) : 0;
}

}  // namespace

std::string translate(std::string_view sql) {
  constexpr std::string_view kHint = " INDEXED BY ";
  std::string translated;
  int highest = 0;  // As in SQLite, a bare ? is the argument after the highest so far.
  while (!sql.empty()) {
    std::size_t length = 1;
    if (sql.starts_with(kHint)) {
      length = std::min(sql.find_first_of(" )", kHint.size()), sql.size());
    } else if (sql.front() == '?') {
      int number = highest + 1;
      length =
          static_cast<std::size_t>(std::from_chars(sql.data() + 1, sql.data() + sql.size(), number).ptr - sql.data());
      highest = std::max(highest, number);
      translated += fmt::format("${}", number);
    } else {
      if (sql.front() == '\'') length = std::min(sql.find('\'', 1), sql.size() - 1) + 1;
      translated += sql.substr(0, length);
    }
    sql.remove_prefix(length);
  }
  return translated;
}

std::string escape(std::string_view bytes) {
  std::string text;
  text.reserve(bytes.size());
  while (!bytes.empty()) {
    const std::size_t length = bytes.front() == '\0' || bytes.front() == kEscape ? 0 : character_length(bytes);
    if (length == 0) text += fmt::format("{}{:02x}", kEscape, static_cast<unsigned char>(bytes.front()));
    text += bytes.substr(0, length);
    bytes.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return text;
}

std::string unescape(std::string_view text) {
  std::string bytes;
  for (std::size_t at = text.find(kEscape); at != text.npos && at + 3 <= text.size(); at = text.find(kEscape)) {
    unsigned char byte = 0;
    std::from_chars(text.data() + at + 1, text.data() + at + 3, byte, 16);
    bytes.append(text.substr(0, at)).push_back(static_cast<char>(byte));
    text.remove_prefix(at + 3);
  }
  return bytes.append(text);
}

}  // namespace carom::postgres
