// Parses by precedence climbing, and emits instructions as it goes.
#include <fmt/core.h>

#include <algorithm>
#include <numbers>
#include <utility>

#include "protocol/base/suggestion.hpp"
#include "protocol/base/text.hpp"
#include "protocol/formula/formula.hpp"
#include "protocol/formula/lexer.hpp"
#include "protocol/formula/program.hpp"

namespace carom {
namespace formula {
namespace {

constexpr std::size_t kMaxNameBytes = 32;

// From the loosest to the tightest.
enum Precedence { kChoice, kEither, kBoth, kEquality, kOrder, kSum, kProduct, kSign, kPower };

struct Infix {
  std::string_view symbol;
  Precedence precedence;
  Operation operation;
};

constexpr Infix kTimes = {"*", kProduct, Operation::multiply};
constexpr Infix kInfixes[] = {
    {"?", kChoice, Operation::select},        {"||", kEither, Operation::either},
    {"&&", kBoth, Operation::both},           {"==", kEquality, Operation::equal},
    {"!=", kEquality, Operation::not_equal},  {"<", kOrder, Operation::less},
    {"<=", kOrder, Operation::less_equal},    {">", kOrder, Operation::greater},
    {">=", kOrder, Operation::greater_equal}, {"+", kSum, Operation::add},
    {"-", kSum, Operation::subtract},         kTimes,
    {"/", kProduct, Operation::divide},       {"%", kProduct, Operation::remainder},
    {"^", kPower, Operation::power},
};

constexpr std::pair<std::string_view, double> kConstants[] = {
    {"pi", std::numbers::pi},       {"e", std::numbers::e},
    {"ln2", std::numbers::ln2},     {"ln10", std::numbers::ln10},
    {"log2e", std::numbers::log2e}, {"log10e", std::numbers::log10e},
    {"sqrt2", std::numbers::sqrt2}, {"sqrt1_2", std::numbers::sqrt2 / 2},
};

class Compiler {
 public:
  Compiler(std::string_view text, const std::vector<std::string_view>& variables, const Formula::Parameters& parameters)
      : tokens_(tokenize(text)), variables_(variables.begin(), variables.end()), parameters_(parameters) {}

  Program compile() && {
    if (peek().type == Token::Type::end) refuse(1, "the formula is empty");
    program_.results = {expression(kChoice)};
    if (peek().is(")")) refuse(peek().column, "this ) closes nothing");
    if (peek().type != Token::Type::end) unexpected("an operator");
    return std::move(program_);
  }

 private:
  const Token& peek() const { return tokens_[next_]; }

  bool accept(std::string_view symbol) {
    if (!peek().is(symbol)) return false;
    ++next_;
    return true;
  }

  [[noreturn]] void unexpected(std::string_view expected) const {
    const Token& token = peek();
    if (token.type == Token::Type::end)
      refuse(token.column, fmt::format("the formula ends too early; expected {}", expected));
    const auto is_number = [this](std::size_t i) { return tokens_[i].type == Token::Type::number; };
    if (token.is(",") && next_ > 0 && is_number(next_ - 1) && is_number(next_ + 1)) {
      refuse(token.column, "a number cannot hold a comma; write a decimal point, as in 0.5");
    }
    refuse(token.column, fmt::format("expected {}, not {}", expected, excerpt(token.text)));
  }

  void close(const Token& opening) {
    if (!accept(")")) unexpected(fmt::format("a ) to close the ( at column {}", opening.column));
  }

  const Infix* next_infix() const {
    const Token& token = peek();
    const bool number_after_bracket = token.type == Token::Type::number && tokens_[next_ - 1].is(")");
    if (token.type == Token::Type::name || token.is("(") || number_after_bracket) return &kTimes;
    const auto* found = std::ranges::find_if(kInfixes, [&](const Infix& infix) { return token.is(infix.symbol); });
    return found == std::end(kInfixes) ? nullptr : found;
  }

  // Reads operators that bind at least as tightly as `loosest`. All recursion passes through here.
  Operand expression(int loosest) {
    if (depth_++ > kMaxFormulaNesting)
      refuse(peek().column, fmt::format("nesting is deeper than the limit of {}", kMaxFormulaNesting));
    Operand left = operand();
    bool left_is_comparison = false;
    for (const Infix* infix = next_infix(); infix != nullptr && infix->precedence >= loosest; infix = next_infix()) {
      // JavaScript would compare c with the 0 or 1 that a < b gives, which nobody means.
      if (std::exchange(left_is_comparison, infix->precedence == kOrder) && left_is_comparison) {
        refuse(peek().column, "comparisons do not chain; write a < b && b < c");
      }
      accept(infix->symbol);  // An implicit product has none.
      if (infix->precedence == kChoice) {
        const Operand if_true = expression(kChoice);
        if (!accept(":")) unexpected("a : and the value for when the condition is false");
        left = emit({Operation::select}, left, if_true, expression(kChoice));
      } else {
        left = emit({infix->operation}, left, expression(infix->precedence == kPower ? kPower : infix->precedence + 1));
      }
    }
    --depth_;
    return left;
  }

  Operand operand() {
    const Token& token = peek();
    if (accept("+")) return expression(kSign);
    if (accept("-")) return emit({Operation::negate}, expression(kSign));
    if (accept("!")) return emit({Operation::invert}, expression(kSign));
    if (accept("(")) {
      const Operand inner = expression(kChoice);
      close(token);
      return inner;
    }
    if (token.type != Token::Type::number && token.type != Token::Type::name) unexpected("a number, a name or (");
    ++next_;
    return token.type == Token::Type::number ? constant(token.number) : named(token);
  }

  Operand named(const Token& token) {
    for (const auto& [known, value] : parameters_) {
      if (known == token.text) return constant(value);
    }
    std::string name = lowercase(token.text);
    auto variable = std::ranges::find(variables_, token.text);
    if (variable == variables_.end()) variable = std::ranges::find(variables_, name);
    if (variable != variables_.end())
      return {Operand::variable, static_cast<std::uint32_t>(variable - variables_.begin())};

    if (name.starts_with("math.")) name.erase(0, 5);
    for (const auto& [known, value] : kConstants) {
      if (known == name) return constant(value);
    }
    for (std::size_t i = 0; i < functions().size(); ++i) {
      if (functions()[i].name == name) return call(token, static_cast<std::uint8_t>(i));
    }
    if (name == "random")
      refuse(token.column, "random is not allowed, since a scene must give the same run every time");
    refuse(token.column,
           fmt::format("unknown name {}; {}", excerpt(token.text), advice(std::string(token.text), name)));
  }

  std::string advice(const std::string& typed, const std::string& name) const {
    std::vector<std::string> own = variables_;
    for (const auto& [parameter, value] : parameters_) own.push_back(parameter);
    for (const std::string& first : own) {
      if (lowercase(first) == name) return fmt::format("did you mean \"{}\"?", first);
      for (const std::string& second : own) {
        if (first + second == typed || first + second == name)
          return fmt::format("did you mean \"{}*{}\"?", first, second);
      }
    }
    std::vector<std::string> known = own;
    for (const Function& function : functions()) known.emplace_back(function.name);
    for (const auto& [constant_name, value] : kConstants) known.emplace_back(constant_name);
    if (nearest(name, known)) return suggestion(name, known);
    return own.empty() ? "there are no variables here" : "a variable must be " + alternatives(own);
  }

  Operand call(const Token& name, std::uint8_t index) {
    const Function& function = functions()[index];
    const Instruction instruction{Operation::call, index};
    const Token& opening = peek();
    if (!accept("(")) unexpected(fmt::format("( after {}", function.name));
    const Operand first = expression(kChoice);
    Operand result = first;
    int count = 1;
    for (; accept(","); ++count) result = emit(instruction, result, expression(kChoice));
    close(opening);
    if (function.arguments != Function::kAnyCount && count != function.arguments) {
      refuse(name.column, fmt::format("{} takes {}, not {}", function.name,
                                      function.arguments == 1 ? "1 argument" : "2 arguments", count));
    }
    return count == 1 ? emit(instruction, first, constant(function.identity)) : result;
  }

  Operand constant(double value) {
    program_.constants.push_back(value);
    return {Operand::constant, static_cast<std::uint32_t>(program_.constants.size() - 1)};
  }

  // Adds an instruction, unless its result is known now. Temporaries form a stack, with the operands on top.
  Operand emit(Instruction instruction, Operand a, Operand b = {}, Operand c = {}) {
    instruction.operands = {a, b, c};
    if (std::ranges::count(instruction.operands, Operand::constant, &Operand::bank) == 3) {
      const std::vector<double>& known = program_.constants;
      return constant(evaluate(instruction, known[a.index], known[b.index], known[c.index]));
    }
    temporaries_ -= std::ranges::count(instruction.operands, Operand::temporary, &Operand::bank);
    instruction.target = temporaries_++;
    program_.temporaries = std::max(program_.temporaries, temporaries_);
    program_.instructions.push_back(instruction);
    return {Operand::temporary, instruction.target};
  }

  const std::vector<Token> tokens_;
  const std::vector<std::string> variables_;
  const Formula::Parameters& parameters_;
  std::size_t next_ = 0, depth_ = 0;
  std::uint32_t temporaries_ = 0;
  Program program_;
};

}  // namespace
}  // namespace formula

Formula::Formula(std::string_view text, const std::vector<std::string_view>& variables, const Parameters& parameters)
    : program_(std::make_shared<const formula::Program>(formula::Compiler(text, variables, parameters).compile())) {}

// Built-in names match in any case, but a capital letter is free: physics needs E, M, T and V.
std::string Formula::objection_to_name(std::string_view name, const std::vector<std::string_view>& variables) {
  using namespace formula;
  if (name.empty() || name.size() > kMaxNameBytes || name_length(name) != name.size())
    return fmt::format("a name is a letter and then letters, digits or _, up to {} in all", kMaxNameBytes);
  const std::string plain = name.size() == 1 ? std::string(name) : lowercase(name);
  if (std::ranges::count(variables, plain) > 0) return plain + " is a variable of formulas already";
  if (std::ranges::count(functions(), plain, &Function::name) > 0) return plain + " is a function of formulas already";
  const bool is_constant = std::ranges::any_of(kConstants, [&](const auto& known) { return known.first == plain; });
  return is_constant ? plain + " is a constant of formulas already" : "";
}

double Formula::operator()(std::span<const double> values) const { return (*program_)(values.data()); }

bool Formula::holds(std::span<const double> values) const { return formula::is_true((*this)(values)); }

std::size_t Formula::comparisons() const {
  return std::ranges::count_if(program_->instructions, formula::is_comparison, &formula::Instruction::operation);
}

}  // namespace carom
