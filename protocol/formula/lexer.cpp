#include "protocol/formula/lexer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "protocol/base/error.hpp"
#include "protocol/base/limits.hpp"
#include "protocol/base/text.hpp"

namespace carom::formula {
namespace {

// Each spelling and what it means, with the longer of two that start alike first.
constexpr std::pair<std::string_view, std::string_view> kSymbols[] = {
    {"===", "=="}, {"!==", "!="}, {"**", "^"}, {"<=", "<="}, {">=", ">="}, {"==", "=="}, {"!=", "!="}, {"&&", "&&"},
    {"||", "||"},  {"+", "+"},    {"-", "-"},  {"*", "*"},   {"/", "/"},   {"%", "%"},   {"^", "^"},   {"<", "<"},
    {">", ">"},    {"!", "!"},    {"?", "?"},  {":", ":"},   {"(", "("},   {")", ")"},   {",", ","},   {"−", "-"},
    {"×", "*"},    {"·", "*"},    {"÷", "/"},  {"≤", "<="},  {"≥", ">="},  {"≠", "!="},
};

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }

// Takes a token off the front of `rest`.
Token next_token(std::string_view& rest, int column) {
  const auto cut = [&rest](std::size_t length) { return std::exchange(rest, rest.substr(length)).substr(0, length); };

  if (is_digit(rest[0]) || (rest[0] == '.' && rest.size() > 1 && is_digit(rest[1]))) {
    double number = 0;
    const auto [end, failure] = std::from_chars(rest.data(), rest.data() + rest.size(), number);
    if (failure != std::errc{}) refuse(column, "this number is too large or too small to hold");
    return {Token::Type::number, cut(end - rest.data()), column, number};
  }
  if (name_length(rest) > 0) {
    const std::size_t prefix = lowercase(rest.substr(0, 5)) == "math." ? 5 : 0;
    return {Token::Type::name, cut(prefix + name_length(rest.substr(prefix))), column};
  }
  if (constexpr std::string_view kPi = "π"; rest.starts_with(kPi)) {
    cut(kPi.size());
    return {Token::Type::name, "pi", column};
  }
  for (const auto& [spelling, meaning] : kSymbols) {
    if (!rest.starts_with(spelling)) continue;
    cut(spelling.size());
    return {Token::Type::symbol, meaning, column};
  }

  if (rest[0] == '=' || rest[0] == '&' || rest[0] == '|')
    refuse(column, fmt::format("write {0}{0} instead of {0}", rest[0]));
  std::size_t length = 1;
  while (length < rest.size() && character_count(rest.substr(length, 1)) == 0) ++length;
  refuse(column, excerpt(rest.substr(0, length)) + " cannot be part of a formula");
}

}  // namespace

std::size_t name_length(std::string_view text) {
  std::size_t length = 0;
  while (length < text.size()) {
    // UTF-8 sorts as its characters do. Keyboards have a micro sign beside the Greek mu.
    const std::string_view pair = text.substr(length, 2);
    if ((pair >= "Α" && pair <= "ω" && pair.size() == 2 && pair != "π") || pair == "\u00b5") {
      length += 2;
    } else if (is_letter(text[length]) || (length > 0 && is_digit(text[length]))) {
      ++length;
    } else {
      break;
    }
  }
  return length;
}

void refuse(int column, const std::string& detail) {
  throw Error(Fault{"", fmt::format("column {}: {}", column, detail), column});
}

std::vector<Token> tokenize(std::string_view text) {
  if (character_count(text) > kMaxFormulaLength) {
    refuse(kMaxFormulaLength + 1, fmt::format("a formula may have at most {} characters", kMaxFormulaLength));
  }
  std::vector<Token> tokens;
  int column = 1;
  while (!text.empty()) {
    const std::string_view before = text;
    if (trimmed(text.substr(0, 1)).empty()) {
      text.remove_prefix(1);
    } else if (text.starts_with("\u00a0")) {  // A no-break space.
      text.remove_prefix(2);
    } else {
      tokens.push_back(next_token(text, column));
    }
    column += static_cast<int>(character_count(before.substr(0, before.size() - text.size())));
  }
  tokens.push_back({Token::Type::end, "", column});
  return tokens;
}

}  // namespace carom::formula
