#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace carom::formula {

struct Token {
  enum class Type { number, name, symbol, end };

  Type type;
  std::string_view text;  // A symbol has its plainest spelling: ^ for **, and - for −.
  int column;             // Columns count characters, from 1.
  double number = 0;

  bool is(std::string_view symbol) const { return type == Type::symbol && text == symbol; }
};

// The tokens of `text`, and then an `end`. Numbers and names are as long as they can be. Throws Error.
std::vector<Token> tokenize(std::string_view text);

// The bytes of the name that `text` begins with. Its letters are Latin or Greek.
std::size_t name_length(std::string_view text);

[[noreturn]] void refuse(int column, const std::string& detail);

}  // namespace carom::formula
