#include <algorithm>
#include <utility>

#include "protocol/presets/presets.hpp"
#include "server/cli/command_line.hpp"

namespace carom::cli {
namespace {

using Type = Parameter::Type;
using Words = std::span<const std::string_view>;

struct Offer {
  std::vector<std::string> words;
  bool files = false;
};

const Flag* flag_named(const Subcommand& subcommand, std::string_view word) {
  const auto found = std::ranges::find_if(subcommand.flags, [&](const Flag& flag) {
    return !flag.positional && (word == flag.name() || (flag.letter != 0 && word == flag.short_name()));
  });
  return found == subcommand.flags.end() ? nullptr : &*found;
}

// The flag that the word after these is a value of, if any.
const Flag* flag_after(const Subcommand& subcommand, Words words) {
  const Flag* waiting = nullptr;
  std::size_t positionals = 0;
  for (const std::string_view word : words) {
    if (std::exchange(waiting, nullptr) != nullptr) continue;
    const Flag* flag = flag_named(subcommand, word);
    if (flag != nullptr && flag->parameter.type != Type::boolean) waiting = flag;
    if (word == "-" || !word.starts_with('-')) ++positionals;
  }
  if (waiting != nullptr) return waiting;
  for (const Flag& flag : subcommand.flags) {
    if (flag.positional && (flag.parameter.type == Type::list || positionals-- == 0)) return &flag;
  }
  return nullptr;
}

Offer values_of(const Flag* flag) {
  if (flag == nullptr) return {};
  const Parameter& value = flag->parameter.type == Type::list ? flag->parameter.item() : flag->parameter;
  return {flag->parameter.key == "scene" ? preset_names() : value.names, value.type == Type::text};
}

Offer offer_for(const std::vector<Subcommand>& subcommands, Words before, std::string_view word) {
  if (before.empty() && word.starts_with('-')) return {{"--help", "--man", "--version"}};
  if (before.empty() || (before.size() == 1 && before.front() == "help")) return {names_of(subcommands)};
  const auto subcommand = std::ranges::find(subcommands, before.front(), &Subcommand::name);
  if (subcommand == subcommands.end()) return {};
  if (!word.starts_with('-')) return values_of(flag_after(*subcommand, before.subspan(1)));

  const std::size_t equals = word.find('=');
  if (equals == std::string_view::npos) return {subcommand->flag_names()};
  Offer offer = values_of(flag_named(*subcommand, word.substr(0, equals)));
  for (std::string& value : offer.words) value.insert(0, word.substr(0, equals + 1));
  return offer;
}

}  // namespace

std::string completions(const std::vector<Subcommand>& subcommands, Words words) {
  if (words.empty()) return "";
  const Offer offer = offer_for(subcommands, words.first(words.size() - 1), words.back());
  std::string lines;
  for (const std::string& word : offer.words) {
    if (word.starts_with(words.back())) lines += word + '\n';
  }
  return offer.files ? lines + ":files\n" : lines;
}

}  // namespace carom::cli
