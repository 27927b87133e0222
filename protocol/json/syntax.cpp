#include "protocol/json/syntax.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "protocol/base/limits.hpp"
#include "protocol/base/text.hpp"

namespace carom {
namespace {

constexpr std::size_t kNone = std::string_view::npos;
constexpr std::string_view kSpace = " \t\r\n";
constexpr std::string_view kDelimiters = " \t\r\n{}[]:,\"";

bool is_digit(char c) { return c >= '0' && c <= '9'; }

Error malformed(std::string_view text, std::size_t offset, std::string_view detail) {
  return {ErrorCode::malformed, fmt::format("{}: {}", place_in_text(text, offset), detail)};
}

void append_utf8(std::string& text, char32_t code) {
  constexpr unsigned kLeadBits[] = {0x00, 0xc0, 0xe0, 0xf0};
  const int following = (code >= 0x80 ? 1 : 0) + (code >= 0x800 ? 1 : 0) + (code >= 0x10000 ? 1 : 0);
  text += static_cast<char>(kLeadBits[following] | code >> (6 * following));
  for (int i = following - 1; i >= 0; --i) text += static_cast<char>(0x80 | ((code >> (6 * i)) & 0x3f));
}

std::string from_utf16(std::string_view bytes, bool big_endian) {
  std::string text;
  const auto next_unit = [&]() -> char32_t {
    if (bytes.size() < 2) throw malformed(text, text.size(), "the UTF-16 text ends in the middle of a character");
    const auto high = static_cast<unsigned char>(bytes[big_endian ? 0 : 1]);
    const auto low = static_cast<unsigned char>(bytes[big_endian ? 1 : 0]);
    bytes.remove_prefix(2);
    return high << 8 | low;
  };
  while (!bytes.empty()) {
    char32_t code = next_unit();
    if ((code & 0xf800) == 0xd800) {
      const char32_t second = code < 0xdc00 ? next_unit() : 0;
      if ((second & 0xfc00) != 0xdc00) throw malformed(text, text.size(), "the text is not valid UTF-16");
      code = 0x10000 + ((code & 0x3ff) << 10 | (second & 0x3ff));
    }
    append_utf8(text, code);
  }
  return text;
}

std::string decoded(std::string_view bytes) {
  using namespace std::string_view_literals;
  if (bytes.starts_with("\xff\xfe\0\0"sv) || bytes.starts_with("\0\0\xfe\xff"sv)) {
    throw malformed("", 0, "this is UTF-32; save the file as UTF-8 or UTF-16");
  }
  if (bytes.starts_with("{\\rtf")) throw malformed("", 0, "this is rich text; save the file as plain text");
  if (bytes.starts_with("\xff\xfe")) return from_utf16(bytes.substr(2), false);
  if (bytes.starts_with("\xfe\xff")) return from_utf16(bytes.substr(2), true);
  // JSON starts with an ASCII character, which in UTF-16 has a zero byte on one side.
  if (bytes.size() >= 2 && (bytes[0] == 0) != (bytes[1] == 0)) return from_utf16(bytes, bytes[0] == 0);
  return std::string(bytes.substr(bytes.starts_with("\xef\xbb\xbf") ? 3 : 0));
}

// One past the closing quote, or kNone if the line ends first.
std::size_t end_of_string(std::string_view text, std::size_t quote) {
  for (std::size_t i = quote + 1; i < text.size() && text[i] != '\n'; ++i) {
    if (text[i] == '"') return i + 1;
    if (text[i] == '\\') ++i;
  }
  return kNone;
}

// One past the comment or unusual space that starts at `start`, or `start` if none does.
std::size_t end_of_filler(std::string_view text, std::size_t start) {
  const std::string_view opening = text.substr(start, 2);
  if (opening == "\u00a0") return start + 2;  // Text copied from a web page has no-break spaces.
  if (opening == "//") return std::min(text.find_first_of("\r\n", start), text.size());
  if (opening != "/*") return start;
  const std::size_t closing = text.find("*/", start + 2);
  if (closing == kNone) throw malformed(text, start, "this comment is never closed with */");
  return closing + 2;
}

// Adds a space for each character, and the line ends as they are.
void append_blank(std::string& text, std::string_view filler) {
  for (const char c : filler) text.append(character_count({&c, 1}), c == '\n' ? '\n' : ' ');
}

struct Token {
  std::size_t start = 0, end = 0;
};

// The token that holds the byte at `offset`, or else the last before it.
Token token_at(std::string_view text, std::size_t offset) {
  Token token;
  for (std::size_t i = text.find_first_not_of(kSpace); i <= offset; i = text.find_first_not_of(kSpace, token.end)) {
    const std::size_t end =
        text[i] == '"' ? end_of_string(text, i) : std::max(i + 1, text.find_first_of(kDelimiters, i));
    token = {i, std::min(end, text.size())};
  }
  return token;
}

// The parser's message gives a cause, then after "last read" the user's own text, then perhaps "; expected ':'".
bool says(std::string_view complaint, std::string_view cause) {
  return complaint.substr(0, complaint.find("last read")).find(cause) != kNone;
}

std::string explain(std::string_view token, std::string_view complaint) {
  if (says(complaint, "number overflow")) return fmt::format("the number {} is too large", excerpt(token));
  if (says(complaint, "ill-formed UTF-8")) return "this text is not valid UTF-8; save the file as UTF-8 or UTF-16";
  if (says(complaint, "control character")) return R"(a control character in text must be escaped, as in \t)";
  if (says(complaint, "invalid string")) return R"(this is not a valid escape; write \\ for a backslash)";
  if (token.starts_with("```")) return "remove the Markdown fence (```) from around the JSON";
  const std::string found =
      token.starts_with('"') ? "the text " + excerpt(token.substr(1, token.size() - 2)) : excerpt(token);
  if (token.starts_with('\'') || token.starts_with("“") || token.starts_with("‘")) {
    return "text needs straight double quotes (\"), unlike " + found;
  }
  if (complaint.ends_with("expected string literal")) return "expected a key in double quotes, not " + found;
  if (complaint.ends_with("expected ':'")) return "expected a colon after the key, not " + found;
  const bool starts_as_number = token.find_first_of("+-.0123456789") == 0;
  const bool has_leading_zero = token.size() > 1 && token[0] == '0' && is_digit(token[1]);
  if (starts_as_number && (says(complaint, "invalid") || has_leading_zero)) {
    return found + " is not a JSON number; write one as 0.5, -3 or 2e6";
  }
  if (complaint.ends_with("expected end of input")) return "expected nothing more after the value, not " + found;
  if (complaint.ends_with("expected '}'")) return "expected a comma or }, not " + found;
  if (complaint.ends_with("expected ']'")) return "expected a comma or ], not " + found;
  return "expected a value (a number, text in double quotes, true, false, null, a list or an object), not " + found;
}

}  // namespace

std::string strict_json_text(std::string_view bytes) {
  if (bytes.size() > kMaxDocumentBytes) {
    throw Error(ErrorCode::too_large,
                fmt::format("the JSON is larger than the limit of {} MiB", kMaxDocumentBytes >> 20));
  }
  std::string source = decoded(bytes);
  if (source.find('\n') == kNone) std::replace(source.begin(), source.end(), '\r', '\n');
  // The parser would take a zero byte for the end of the text.
  if (const std::size_t zero = source.find('\0'); zero != kNone) {
    throw malformed(source, zero, "this is not JSON text: it has a zero byte");
  }

  std::string text;
  text.reserve(source.size());
  char previous = '[';        // The last character that is neither space nor comment.
  std::size_t comma = kNone;  // Where it is, if it is a comma that follows a value.
  for (std::size_t i = 0, end = 0; i < source.size(); i = end) {
    const char c = source[i];
    end = end_of_filler(source, i);
    if (end > i) {
      append_blank(text, std::string_view(source).substr(i, end - i));
      continue;
    }
    end = c == '"' ? end_of_string(source, i) : i + 1;
    if (end == kNone) throw malformed(source, i, "this text has no closing quote on its line");
    if (kSpace.find(c) == kNone) {
      if ((c == '}' || c == ']') && comma != kNone) text[comma] = ' ';
      comma = c == ',' && std::string_view("[{,:").find(previous) == kNone ? text.size() : kNone;
      previous = c;
    }
    text.append(source, i, end - i);
  }
  if (trimmed(text).empty()) throw malformed(text, text.size(), "it is empty; expected JSON");
  return text;
}

std::string place_in_text(std::string_view text, std::size_t offset) {
  const std::string_view before = text.substr(0, offset);
  const std::size_t line_start = before.rfind('\n') + 1;  // 0 on the first line.
  return fmt::format("line {}, column {}", 1 + std::count(before.begin(), before.end(), '\n'),
                     1 + character_count(before.substr(line_start)));
}

Error syntax_error(std::string_view text, std::size_t consumed, std::string_view complaint) {
  if (says(complaint, "unexpected end of input")) {
    return malformed(text, text.find_last_not_of(kSpace) + 1, "the JSON ends too early; a closing } or ] is missing");
  }
  std::size_t offset = std::min(consumed, text.size()) - 1;
  // The parser finds that a word or number is incomplete only on reading what follows it.
  const bool is_bad_word = says(complaint, "invalid literal") || says(complaint, "invalid number");
  if (is_bad_word && offset > 0 && kDelimiters.find(text[offset]) != kNone) --offset;
  const auto [start, end] = token_at(text, offset);
  const std::string_view token = text.substr(start, end - start);
  if (start >= 2 && is_digit(text[start - 2]) && text[start - 1] == ',' && is_digit(token[0])) {
    return malformed(text, start - 1,
                     "a number cannot hold a comma; write a decimal point, as in 0.5, and thousands as in 2000000");
  }
  const bool inside_text = says(complaint, "invalid string");
  return malformed(text, inside_text ? offset : start, explain(token, complaint));
}

}  // namespace carom
