#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "protocol/generate/generate.hpp"
#include "protocol/scene/kind.hpp"
#include "protocol/timeline/entries.hpp"

namespace carom {
namespace {

using Type = Parameter::Type;

// A table's cell needs fewer words than a message does.
constexpr std::pair<std::string_view, std::string_view> kAbridgements[] = {
    {"a number from ", ""},           {"a number or [", "one number or ["}, {"a number ", ""},
    {"a whole number equal to ", ""}, {"a whole number from", "whole,"},    {"a list of ", ""},
    {"numbers from", "numbers,"}};

std::string code_list(const std::vector<std::string>& words) { return fmt::format("`{}`", fmt::join(words, "`, `")); }

std::string values(const Parameter& parameter) {
  if (parameter.type == Type::choice) return code_list(parameter.names);
  if (parameter.type == Type::mix) return code_list(parameter.names) + ", or a list of them";
  if (parameter.type == Type::color) return "a colour";
  if (parameter.type == Type::formula) return "a formula of " + code_list(parameter.names);
  std::string text = expectation(parameter);
  for (const auto& [words, shorter] : kAbridgements) {
    if (const std::size_t at = text.find(words); at != std::string::npos) text.replace(at, words.size(), shorter);
  }
  if (parameter.type == Type::list && parameter.item().type == Type::vector)
    text += ", each " + values(parameter.item());
  return parameter.units.empty() || parameter.units == "×" ? text : fmt::format("{} ({})", text, parameter.units);
}

std::string default_text(const Parameter& parameter) {
  const Value value = parameter.default_value.root();
  if (!value.is_set()) return parameter.is_required ? "required" : "unset";
  if (value.is_text()) return fmt::format("`{}`", value.text());
  std::string text;
  for (const char c : dump_json(value.json())) {
    text += c;
    if (c == ',' || c == ':') text += ' ';
  }
  return "`" + text + "`";
}

// As in "With `layout` `ring`, `star`." A condition that rules out few values names those.
std::string usage(const Parameter& parameter, const Parameter& parent) {
  std::vector<std::string> parts;
  for (const Parameter::Condition& condition : parameter.conditions) {
    std::vector<std::string> others = parent.member(condition.key)->names;
    std::erase_if(others, [&](const std::string& name) { return std::ranges::count(condition.values, name) > 0; });
    const bool by_exception = 4 * others.size() < condition.values.size();
    parts.push_back(fmt::format("{} {}{}", condition.key, by_exception ? "not " : "",
                                code_list(by_exception ? others : condition.values)));
  }
  return parts.empty() ? "" : fmt::format("*For {}.* ", fmt::join(parts, " and "));
}

std::string row(const Parameter& parameter, const Parameter& parent, const std::string& prefix) {
  const bool live_alone = parameter.is_live && !parent.is_live;
  return fmt::format("| `{}{}` | {} | {} | {}{}{} |\n", prefix, parameter.key, values(parameter),
                     default_text(parameter), usage(parameter, parent), parameter.help, live_alone ? " **Live.**" : "");
}

std::string rows(const Parameter& object, const std::string& prefix) {
  std::string text;
  for (const Parameter& member : object.members) {
    text += row(member, object, prefix);
    if (member.type == Type::list && member.item().type == Type::object && member.key != "timeline") {
      text += rows(member.item(), prefix + member.key + ".N.");
    }
    if (member.type == Type::object) text += rows(member, prefix + member.key + ".");
  }
  return text;
}

std::string table(const Parameter& object) {
  return "| Key | Values | Default | Meaning |\n|---|---|---|---|\n" + rows(object, "");
}

bool is_common(const Parameter& member) {
  static const Parameter kCommon = with_common_keys({}).table;
  return kCommon.member(member.key) != nullptr;
}

std::string common_table() {
  Parameter common = with_common_keys({}).table;
  for (Parameter& member : common.members) {
    if (member.key == "kind") member.names = kind_names();
  }
  return table(common);
}

std::string kind_tables(const Kind& kind) {
  std::string text = kind.table.help + "\n";
  for (const Parameter& section : kind.table.members) {
    if (is_common(section)) continue;
    text += fmt::format("\n### `{}`\n\n{}{}\n\n{}", section.key, section.help, section.is_live ? " **All live.**" : "",
                        table(section.type == Type::list ? section.item() : section));
  }
  return text;
}

void replace_block(std::string& page, const std::string& name, const std::string& block) {
  const std::string opening = "<!-- generated: " + name + " -->\n";
  const std::size_t start = page.find(opening), end = page.find("<!-- end -->", start);
  if (end == std::string::npos) throw std::runtime_error("docs/scenes.md needs the lines\n" + opening + "<!-- end -->");
  page.replace(start + opening.size(), end - start - opening.size(), block);
}

}  // namespace

std::string with_reference_tables(std::string page) {
  replace_block(page, "common keys", common_table());
  replace_block(page, "timeline entries", table(timeline_parameter().item()));
  replace_block(page, "commands", table(command_parameter()));
  for (const Kind& kind : kinds()) replace_block(page, kind.name, kind_tables(kind));
  return page;
}

}  // namespace carom
