#include <fmt/core.h>

#include <sstream>

#include "protocol/base/text.hpp"
#include "server/cli/command_line.hpp"

namespace carom::cli {
namespace {

constexpr std::string_view kPurpose =
    "Carom simulates particles and renders them: live in a browser, or to video, pictures and numbers.";

// A term, and beside it a description that is wrapped in a column of its own.
std::string row(const std::string& term, const std::string& description, std::size_t indent) {
  constexpr std::size_t kWidth = 100;
  std::string text, line = fmt::format("  {:{}}", term + ' ', indent - 3);
  std::istringstream words(description);
  for (std::string word; words >> word; line += ' ' + word) {
    if (line.size() + 1 + word.size() <= kWidth) continue;
    text += line + '\n';
    line.assign(indent - 1, ' ');
  }
  return text + line + '\n';
}

std::string term_of(const Flag& flag) {
  std::string term = flag.letter == 0 ? flag.name() : flag.short_name() + ", " + flag.name();
  return flag.value_name().empty() ? term : term + ' ' + flag.value_name();
}

std::string description_of(const Flag& flag) {
  const Parameter& parameter = flag.parameter;
  std::string text = parameter.help;
  if (parameter.type == Parameter::Type::choice) text += " One of " + alternatives(parameter.names) + '.';
  const Value preset = parameter.default_value.root();
  if (preset.is_number()) text += fmt::format(" [{}]", preset.number());
  if (preset.is_text()) text += fmt::format(" [{}]", preset.text());
  if (flag.environment) text += fmt::format(" (${})", flag.variable());
  return text;
}

std::string usage_of(const Subcommand& subcommand) {
  std::string usage = "carom " + subcommand.name;
  bool has_optional_flags = false;
  for (const Flag& flag : subcommand.flags) {
    const bool required = flag.parameter.is_required;
    if (flag.positional) {
      const std::string name = flag.name() + (flag.parameter.type == Parameter::Type::list ? "..." : "");
      usage += ' ' + (required ? name : '[' + name + ']');
    } else if (required) {
      usage += fmt::format(" {} {}", flag.letter == 0 ? flag.name() : flag.short_name(), flag.value_name());
    } else {
      has_optional_flags = true;
    }
  }
  return has_optional_flags ? usage + " [flags]" : usage;
}

// A line that roff takes as plain text, and prints as it can be typed.
std::string roff(std::string_view text) {
  static const std::map<char, std::string> kEscapes{
      {'\\', "\\e"}, {'-', "\\-"}, {'\'', "\\(aq"}, {'`', "\\(ga"}, {'"', "\\(dq"}};
  std::string line = "\\&";
  for (const char letter : text) line += kEscapes.contains(letter) ? kEscapes.at(letter) : std::string{letter};
  return line + '\n';
}

}  // namespace

std::string help_text(const std::vector<Subcommand>& subcommands) {
  std::string commands, examples;
  for (const Subcommand& subcommand : subcommands) {
    commands += row(subcommand.name, subcommand.summary, 13);
    examples += "  " + subcommand.examples.front() + '\n';
  }
  return fmt::format(
      "{}\n\nUsage: carom COMMAND [flags]\n\nCommands:\n{}\nExamples:\n{}\n"
      "`carom COMMAND --help` lists a command's flags, and `carom --version` gives the version.\n",
      kPurpose, commands, examples);
}

std::string help_text(const Subcommand& subcommand) {
  std::string rows, examples;
  for (const Flag& flag : subcommand.flags) rows += row(term_of(flag), description_of(flag), 30);
  for (const std::string& example : subcommand.examples) examples += "  " + example + '\n';
  return fmt::format("{}\n\nUsage: {}\n\n{}{}Examples:\n{}", subcommand.summary, usage_of(subcommand), rows,
                     rows.empty() ? "" : "\n", examples);
}

std::string man_page(const std::vector<Subcommand>& subcommands) {
  std::string page = ".TH CAROM 1 \"\" \"Carom " CAROM_VERSION "\"\n";
  // The macros go back to HY and AD after each example.
  page += ".nr HY 0\n.nh\n.ds AD l\n.ad l\n";
  page += ".SH NAME\ncarom \\- remote renderer for particle physics\n.SH SYNOPSIS\n.nf\n";
  for (const Subcommand& subcommand : subcommands) page += roff(usage_of(subcommand));
  page += roff("carom [COMMAND] --help") + roff("carom --version");
  page += ".fi\n.SH DESCRIPTION\n" + roff(kPurpose) +
          "Results go to standard output, and progress and messages to standard error.\n"
          "Defaults stand in square brackets, and environment variables in round ones.\n.SH COMMANDS\n";
  for (const Subcommand& subcommand : subcommands) {
    page += ".SS " + subcommand.name + '\n' + roff(subcommand.summary);
    for (const Flag& flag : subcommand.flags) page += ".TP\n.B " + roff(term_of(flag)) + roff(description_of(flag));
    page += ".PP\nExamples:\n.PP\n.RS 2\n.EX\n";
    for (const std::string& example : subcommand.examples) page += roff(example);
    page += ".EE\n.RE\n";
  }
  return page +
         ".SH EXIT STATUS\n0 if the work is done, 1 if it failed, and 2 for bad usage or a bad scene.\n"
         ".SH SEE ALSO\nThe manual, in\n.IR /usr/share/doc/carom .\n";
}

}  // namespace carom::cli
