#include "server/cli/command_line.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <set>

#include "protocol/base/suggestion.hpp"
#include "protocol/base/text.hpp"
#include "server/cli/console.hpp"

namespace carom::cli {
namespace {

[[noreturn]] void refuse(const std::string& message) { throw Error(ErrorCode::invalid, message); }

std::string see_help(const Subcommand& subcommand) { return "see `carom " + subcommand.name + " --help`"; }

CLI::Option* declare(CLI::App& parser, const Flag& flag) {
  const std::string names = flag.letter == 0 ? flag.name() : flag.short_name() + ',' + flag.name();
  if (flag.parameter.type == Parameter::Type::boolean) return parser.add_flag(names);
  CLI::Option* option = parser.add_option(flag.positional ? flag.parameter.key : names)->take_all();
  const bool takes_the_rest = flag.positional && flag.parameter.type == Parameter::Type::list;
  return takes_the_rest ? option->expected(1, -1)->allow_extra_args() : option;
}

void refuse_leftovers(const Subcommand& subcommand, std::vector<std::string> leftovers) {
  std::erase(leftovers, "--");
  if (leftovers.empty()) return;
  const std::string& word = leftovers.front();
  const std::string help = see_help(subcommand);
  if (!word.starts_with('-')) refuse(subcommand.name + " did not expect " + excerpt(word) + "; " + help);
  const std::string flag = word.substr(0, word.find('='));
  const std::optional<std::string> meant = nearest(flag, subcommand.flag_names());
  refuse(subcommand.name + " has no flag " + excerpt(flag) + "; " + (meant ? "did you mean " + *meant + "?" : help));
}

// Runs a subcommand, and remembers where each value came from, to say so if the value is wrong.
class Invocation {
 public:
  explicit Invocation(const Subcommand& subcommand) : subcommand_(subcommand) {}

  void run(int argc, const char* const* argv) {
    try {
      subcommand_.run(Arguments(subcommand_.flags, parse(argc, argv)));
    } catch (const CLI::CallForHelp&) {
      print(help_text(subcommand_));
    } catch (const CLI::ParseError& error) {
      refuse(std::string(error.what()) + "; " + see_help(subcommand_));
    } catch (const Error& error) {
      if (error.faults().empty()) throw;
      std::vector<Fault> faults;
      for (Fault fault : error.faults()) {
        fault.pointer = place_of(fault.pointer);
        if (faults.empty() || faults.back().pointer != fault.pointer) faults.push_back(std::move(fault));
      }
      throw Error(std::move(faults));
    }
  }

 private:
  Arguments::Words parse(int argc, const char* const* argv) {
    CLI::App parser;
    parser.allow_extras();
    std::vector<const CLI::Option*> options;
    for (const Flag& flag : subcommand_.flags) options.push_back(declare(parser, flag));
    try {
      parser.parse(argc, argv);
    } catch (const CLI::ArgumentMismatch&) {
      refuse(std::string(argv[argc - 1]) + " needs a value; " + see_help(subcommand_));
    }
    refuse_leftovers(subcommand_, parser.remaining());

    Arguments::Words words;
    for (std::size_t i = 0; i < options.size(); ++i) {
      const Flag& flag = subcommand_.flags[i];
      std::vector<std::string>& given = words[flag.parameter.key] = options[i]->results();
      const char* variable = flag.environment ? std::getenv(flag.variable().c_str()) : nullptr;
      if (given.empty() && variable && *variable != '\0') {
        given.emplace_back(variable);
        from_environment_.insert(&flag);
      }
      if (given.empty() && flag.parameter.is_required) {
        refuse(subcommand_.name + " needs " + flag.name() + ", as in `" + subcommand_.examples.front() + "`");
      }
    }
    return words;
  }

  // A flag's name for a pointer to its key. Any other pointer is into the scene, and stays as it is.
  std::string place_of(const std::string& pointer) const {
    const std::string key = pointer.empty() ? "" : pointer.substr(1, pointer.find('/', 1) - 1);
    for (const Flag& flag : subcommand_.flags) {
      if (flag.parameter.key != key && std::ranges::count(flag.covers, key) == 0) continue;
      return from_environment_.contains(&flag) ? flag.variable() : flag.name();
    }
    return pointer;
  }

  const Subcommand& subcommand_;
  std::set<const Flag*> from_environment_;
};

const Subcommand& find(const std::vector<Subcommand>& subcommands, const std::string& name) {
  const auto found = std::ranges::find(subcommands, name, &Subcommand::name);
  if (found != subcommands.end()) return *found;
  const std::vector<std::string> names = names_of(subcommands);
  if (name.starts_with('-')) refuse("the command comes first, ahead of its flags; expected " + alternatives(names));
  refuse("there is no command " + excerpt(name) + "; " + suggestion(name, names));
}

void dispatch(int argc, const char* const* argv, const std::vector<Subcommand>& subcommands) {
  const std::string first = argv[1];
  if (first == "--version") return print("carom " CAROM_VERSION "\n");
  if (first == "--man") return print(man_page(subcommands));
  if (first == "--complete")
    return print(completions(subcommands, std::vector<std::string_view>(argv + 2, argv + argc)));
  if (first == "--help" || first == "-h" || first == "help") {
    return print(argc > 2 ? help_text(find(subcommands, argv[2])) : help_text(subcommands));
  }
  Invocation(find(subcommands, first)).run(argc - 1, argv + 1);
}

int exit_status(ErrorCode code) {
  const bool is_the_input = code == ErrorCode::malformed || code == ErrorCode::invalid ||
                            code == ErrorCode::too_large || code == ErrorCode::not_found;
  return is_the_input ? 2 : 1;
}

}  // namespace

std::vector<std::string> Subcommand::flag_names() const {
  std::vector<std::string> names{"--help"};
  for (const Flag& flag : flags) {
    if (!flag.positional) names.push_back(flag.name());
  }
  return names;
}

std::vector<std::string> names_of(const std::vector<Subcommand>& subcommands) {
  std::vector<std::string> names(subcommands.size());
  std::ranges::transform(subcommands, names.begin(), &Subcommand::name);
  return names;
}

int run(int argc, const char* const* argv, const std::vector<Subcommand>& subcommands) {
  // A closed pipe, or a file past its size limit, is then an error that can be reported and cleaned up after.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  if (argc < 2) {
    tell(help_text(subcommands));
    return 2;
  }
  try {
    dispatch(argc, argv, subcommands);
    return 0;
  } catch (const Error& error) {
    complain(error.what());
    return exit_status(error.code());
  } catch (const std::bad_alloc&) {
    complain("out of memory: use fewer particles or a smaller frame");
  } catch (const std::exception& error) {
    complain(error.what());
  }
  return 1;
}

}  // namespace carom::cli
