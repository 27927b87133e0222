// The command line. A subcommand is a table of parameters and a function; its parsing, validation, environment
// variables and help all come from the table. To add a flag, add a row and read it:
//
//   {param::integer("max_sessions", "The most that run at once.").within(1).by_default(64)}   // --max-sessions N
//   options.max_sessions = arguments["max_sessions"].integer();
//
// A boolean is a switch, and a list may be repeated. A parameter's title names its value in the help.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/schema/parameter.hpp"

namespace carom::cli {

struct Flag {
  Parameter parameter;
  bool positional = false;
  bool environment = false;         // CAROM_MAX_SESSIONS is read when --max-sessions is not given.
  char letter = 0;                  // The short form, as in -o.
  std::vector<std::string> covers;  // Other keys that it sets, whose faults are reported under its name.

  std::string name() const;        // --max-sessions, or SCENE for a positional one.
  std::string short_name() const;  // -o, or empty if it has none.
  std::string variable() const;
  std::string value_name() const;
};

// The lists, one after another.
std::vector<Flag> joined(const std::vector<std::vector<Flag>>& lists);
// Lets each of the flags be set by its environment variable too.
std::vector<Flag> with_variables(std::vector<Flag> flags);

// What the user gave. Making one throws an `invalid` Error, whose pointers are the flags' keys, if any of it is wrong.
class Arguments {
 public:
  using Words = std::map<std::string, std::vector<std::string>, std::less<>>;

  Arguments(const std::vector<Flag>& flags, Words words);

  // Validated, with defaults filled in.
  Value operator[](std::string_view key) const { return values_[key]; }
  Value values() const { return values_.root(); }
  // A whole number that has no default.
  template <class Number>
  std::optional<Number> if_set(std::string_view key) const {
    return values_[key].is_set() ? std::optional{static_cast<Number>(values_[key].integer())} : std::nullopt;
  }

  // These give the words as typed, which matters for file names that are not UTF-8. word() gives the last one.
  std::vector<std::string> words(std::string_view key) const;
  std::optional<std::string> word(std::string_view key) const;

  // Validates the words, and `others`, against another table. Words that it has no key for are left out.
  Document read_as(std::vector<Parameter> table, Words others = {}) const;

 private:
  Words words_;
  Document values_;
};

struct Subcommand {
  std::string name;
  std::string summary;
  std::vector<Flag> flags;
  std::vector<std::string> examples;
  std::function<void(const Arguments&)> run;  // A failure is thrown as an Error.

  std::vector<std::string> flag_names() const;  // Includes --help, and leaves out the positional flags.
};

std::vector<std::string> names_of(const std::vector<Subcommand>& subcommands);

// Returns the exit status: 0 done, 1 failed, 2 bad usage or a bad scene.
int run(int argc, const char* const* argv, const std::vector<Subcommand>& subcommands);

std::string help_text(const std::vector<Subcommand>& subcommands);
std::string help_text(const Subcommand& subcommand);
std::string man_page(const std::vector<Subcommand>& subcommands);

// Tells a shell what the last of the words after `carom` could become, one to a line. A last line of ":files" says
// that a file's name would do too.
std::string completions(const std::vector<Subcommand>& subcommands, std::span<const std::string_view> words);

}  // namespace carom::cli
