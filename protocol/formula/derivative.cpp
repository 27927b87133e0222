// Forward differentiation: each instruction carries its operands' first and second derivatives on by the chain rule.
#include <cmath>
#include <map>
#include <numbers>
#include <tuple>

#include "protocol/formula/formula.hpp"
#include "protocol/formula/program.hpp"

namespace carom {
namespace formula {
namespace {

using Jet = Formula::Jet;
using std::numbers::ln10;
using std::numbers::ln2;

bool is_constant(const Jet& a) { return a.first == 0 && a.second == 0; }

// f(a), given f, f′ and f″ there.
Jet chain(const Jet& a, double f, double slope, double bend) {
  return {f, slope * a.first, (a.first == 0 ? 0 : bend * a.first * a.first) + (a.second == 0 ? 0 : slope * a.second)};
}

Jet sum(const Jet& a, const Jet& b, double times = 1) {
  return {a.value + times * b.value, a.first + times * b.first, a.second + times * b.second};
}

Jet product(const Jet& a, const Jet& b) {
  return {a.value * b.value, a.first * b.value + a.value * b.first,
          a.second * b.value + 2 * a.first * b.first + a.value * b.second};
}

// From a = q·b, differentiated twice.
Jet quotient(const Jet& a, const Jet& b) {
  const double value = a.value / b.value, first = (a.first - value * b.first) / b.value;
  return {value, first, (a.second - 2 * first * b.first - value * b.second) / b.value};
}

Jet logarithm(const Jet& a, double per = 1) {
  return chain(a, std::log(a.value) / per, 1 / (a.value * per), -1 / (a.value * a.value * per));
}

Jet root(const Jet& a, const Jet&, double f) { return chain(a, f, 0.5 / f, -0.25 / (f * a.value)); }

Jet power(const Jet& a, const Jet& b, double f) {
  if (!is_constant(b)) return chain(product(b, is_constant(a) ? Jet{std::log(a.value)} : logarithm(a)), f, f, f);
  const double n = b.value;
  if (n == 0 || n == 1) return chain(a, f, n, 0);
  return chain(a, f, n * std::pow(a.value, n - 1), n * (n - 1) * std::pow(a.value, n - 2));
}

// Whether `a` is the smaller now or, if they are equal, just after.
bool is_below(const Jet& a, const Jet& b) {
  return std::tie(a.value, a.first, a.second) < std::tie(b.value, b.first, b.second);
}

// These serve the inverse functions, whose slope is 1/√q or 1/q, where q = constant + sign·x².
Jet over_root(const Jet& a, double f, double constant, double sign, double times = 1) {
  const double q = constant + sign * a.value * a.value, slope = times / std::sqrt(q);
  return chain(a, f, slope, -sign * a.value * slope / q);
}

Jet over(const Jet& a, double f, double sign) {
  const double slope = 1 / (1 + sign * a.value * a.value);
  return chain(a, f, slope, -2 * sign * a.value * slope * slope);
}

Jet angle(const Jet& y, const Jet& x, double f) {
  const double squared = x.value * x.value + y.value * y.value;
  const double first = (x.value * y.first - y.value * x.first) / squared;
  return {f, first,
          (x.value * y.second - y.value * x.second - 2 * first * (x.value * x.first + y.value * y.first)) / squared};
}

// `f` is the function's value. Those that have no rule, such as floor, are flat between their jumps.
using Rule = Jet (*)(const Jet& a, const Jet& b, double f);

std::vector<Rule> make_rules() {
  using J = const Jet&;
  const std::map<std::string_view, Rule> by_name = {
      {"abs", [](J a, J, double f) { return chain(a, f, is_below(a, {}) ? -1 : 1, 0); }},
      {"acos", [](J a, J, double f) { return over_root(a, f, 1, -1, -1); }},
      {"acosh", [](J a, J, double f) { return over_root(a, f, -1, 1); }},
      {"asin", [](J a, J, double f) { return over_root(a, f, 1, -1); }},
      {"asinh", [](J a, J, double f) { return over_root(a, f, 1, 1); }},
      {"atan", [](J a, J, double f) { return over(a, f, 1); }},
      {"atan2", angle},
      {"atanh", [](J a, J, double f) { return over(a, f, -1); }},
      {"cbrt", [](J a, J, double f) { return chain(a, f, f / (3 * a.value), -2 * f / (9 * a.value * a.value)); }},
      {"cos", [](J a, J, double f) { return chain(a, f, -std::sin(a.value), -f); }},
      {"cosh", [](J a, J, double f) { return chain(a, f, std::sinh(a.value), f); }},
      {"exp", [](J a, J, double f) { return chain(a, f, f, f); }},
      {"expm1", [](J a, J, double f) { return chain(a, f, std::exp(a.value), std::exp(a.value)); }},
      {"fround", [](J a, J, double) { return a; }},
      {"hypot", [](J a, J b, double f) { return root(sum(product(a, a), product(b, b)), {}, f); }},
      {"ln", [](J a, J, double) { return logarithm(a); }},
      {"log", [](J a, J, double) { return logarithm(a); }},
      {"log10", [](J a, J, double) { return logarithm(a, ln10); }},
      {"log1p", [](J a, J, double) { return logarithm(sum(a, {1})); }},
      {"log2", [](J a, J, double) { return logarithm(a, ln2); }},
      {"max", [](J a, J b, double) { return is_below(a, b) ? b : a; }},
      {"min", [](J a, J b, double) { return is_below(a, b) ? a : b; }},
      {"pow", power},
      {"sin", [](J a, J, double f) { return chain(a, f, std::cos(a.value), -f); }},
      {"sinh", [](J a, J, double f) { return chain(a, f, std::cosh(a.value), f); }},
      {"sqrt", root},
      {"tan", [](J a, J, double f) { return chain(a, f, 1 + f * f, 2 * f * (1 + f * f)); }},
      {"tanh", [](J a, J, double f) { return chain(a, f, 1 - f * f, -2 * f * (1 - f * f)); }},
  };
  std::vector<Rule> rules;
  for (const Function& function : functions())
    rules.push_back(by_name.contains(function.name) ? by_name.at(function.name) : nullptr);
  return rules;
}

Jet derivatives(const Instruction& instruction, const Jet& a, const Jet& b, const Jet& c, double f) {
  static const std::vector<Rule> kRules = make_rules();
  if (instruction.operation == Operation::select) return is_true(a.value) ? b : c;
  if (is_constant(a) && is_constant(b)) return {};
  switch (instruction.operation) {
    case Operation::add: return sum(a, b);
    case Operation::subtract: return sum(a, b, -1);
    case Operation::multiply: return product(a, b);
    case Operation::divide: return quotient(a, b);
    case Operation::remainder: return sum(a, b, -std::round((a.value - f) / b.value));
    case Operation::power: return power(a, b, f);
    case Operation::negate: return sum({}, a, -1);
    case Operation::call:
      return kRules[instruction.function] != nullptr ? kRules[instruction.function](a, b, f) : Jet{};
    default: return {};
  }
}

}  // namespace
}  // namespace formula

Formula::Jet Formula::differentiated(std::span<const Jet> values) const {
  using namespace formula;
  double temporaries[kMaxTemporaries][3];  // Each is written before it is read, so they are not made as jets.
  const auto jet = [&](Operand operand) -> Jet {
    if (operand.bank == Operand::constant) return {program_->constants[operand.index]};
    if (operand.bank == Operand::variable) return values[operand.index];
    const auto& [value, first, second] = temporaries[operand.index];
    return {value, first, second};
  };
  for (const Instruction& instruction : program_->instructions) {
    const Jet a = jet(instruction.operands[0]), b = jet(instruction.operands[1]), c = jet(instruction.operands[2]);
    auto& [value, first, second] = temporaries[instruction.target];
    value = evaluate(instruction, a.value, b.value, c.value);
    const Jet result = derivatives(instruction, a, b, c, value);
    first = result.first;
    second = result.second;
  }
  return jet(program_->result);
}

}  // namespace carom
