#include <algorithm>
#include <cctype>

#include "protocol/base/text.hpp"
#include "server/cli/command_line.hpp"

namespace carom::cli {
namespace {

std::string shouted(std::string text) {
  for (char& letter : text) {
    letter = letter == ' ' ? '_' : static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  }
  return text;
}

// Tables take numbers in quotes, so only switches and lists need more than quoting.
std::string as_json(const Parameter& parameter, const std::vector<std::string>& words) {
  if (parameter.type == Parameter::Type::list) {
    std::string list;
    for (const std::string& word : words) list += (list.empty() ? "" : ",") + json_string(word);
    return '[' + list + ']';
  }
  if (parameter.type == Parameter::Type::boolean) {
    const std::string word = lowercase(words.back());
    if (word == "true" || word == "1" || word == "yes") return "true";
    if (word == "false" || word == "0" || word == "no") return "false";
  }
  return json_string(words.back());
}

}  // namespace

std::string Flag::name() const {
  if (positional) return shouted(parameter.title);
  std::string name = "--" + parameter.key;
  std::ranges::replace(name, '_', '-');
  return name;
}

std::string Flag::short_name() const { return letter == 0 ? "" : std::string{'-', letter}; }

std::string Flag::variable() const { return "CAROM_" + shouted(parameter.key); }

std::string Flag::value_name() const {
  using Type = Parameter::Type;
  if (positional || parameter.type == Type::boolean) return "";
  if (parameter.type == Type::number || parameter.type == Type::integer)
    return parameter.units == "s" ? "SECONDS" : "N";
  return shouted(parameter.title);
}

std::vector<Flag> joined(const std::vector<std::vector<Flag>>& lists) {
  std::vector<Flag> flags;
  for (const std::vector<Flag>& list : lists) flags.insert(flags.end(), list.begin(), list.end());
  return flags;
}

std::vector<Flag> with_variables(std::vector<Flag> flags) {
  for (Flag& flag : flags) flag.environment = true;
  return flags;
}

Arguments::Arguments(const std::vector<Flag>& flags, Words words) : words_(std::move(words)) {
  std::vector<Parameter> table;
  for (const Flag& flag : flags) table.push_back(flag.parameter);
  values_ = read_as(std::move(table));
}

std::vector<std::string> Arguments::words(std::string_view key) const {
  const auto found = words_.find(key);
  return found == words_.end() ? std::vector<std::string>{} : found->second;
}

std::optional<std::string> Arguments::word(std::string_view key) const {
  const std::vector<std::string> given = words(key);
  return given.empty() ? std::nullopt : std::optional{given.back()};
}

Document Arguments::read_as(std::vector<Parameter> table, Words others) const {
  others.insert(words_.begin(), words_.end());
  std::string members;
  for (const Parameter& parameter : table) {
    const std::vector<std::string>& given = others[parameter.key];
    if (given.empty()) continue;
    members += (members.empty() ? "" : ",") + json_string(parameter.key) + ':' + as_json(parameter, given);
  }
  return read_document(param::object("", "", std::move(table)), '{' + members + '}');
}

}  // namespace carom::cli
