#include "protocol/formula/program.hpp"

#include <bit>
#include <cmath>
#include <limits>

#include "protocol/base/cloned.hpp"
#include "protocol/formula/sine.hpp"

namespace carom::formula {
namespace {

// Where C and JavaScript differ, formulas follow JavaScript: NaN is false and spreads through pow, min and max, and
// halves round up.

constexpr double kInfinity = std::numeric_limits<double>::infinity();

double power(double base, double exponent) {
  if (exponent == 2) return base * base;
  if (exponent == 3) return cube(base);
  if (exponent == 1.5) return root_cubed(base);
  if (std::abs(base) == 1 && !std::isfinite(exponent)) return std::numeric_limits<double>::quiet_NaN();
  return std::pow(base, exponent);
}

std::uint32_t to_uint32(double x) {
  return std::isfinite(x) ? static_cast<std::uint32_t>(static_cast<std::int64_t>(std::fmod(x, 0x1p32))) : 0;
}

CAROM_CLONED void abs_of_each(const double* arguments, double* results, std::size_t count) {
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i) results[i] = std::abs(arguments[i]);
}

CAROM_CLONED void sqrt_of_each(const double* arguments, double* results, std::size_t count) {
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i) results[i] = std::sqrt(arguments[i]);
}

CAROM_CLONED void sine_of_each(const double* angles, double* results, std::size_t count, std::uint64_t quarters) {
  std::int64_t too_large = 0;
#pragma omp simd reduction(+ : too_large)
  for (std::size_t i = 0; i < count; ++i) too_large += std::abs(angles[i]) <= kLargestQuickAngle ? 0 : 1;
  if (too_large == 0) {
#pragma omp simd
    for (std::size_t i = 0; i < count; ++i) results[i] = quick_sine(angles[i], quarters);
  } else {
    for (std::size_t i = 0; i < count; ++i) results[i] = quarters == 0 ? sine(angles[i]) : cosine(angles[i]);
  }
}

void sin_of_each(const double* angles, double* results, std::size_t count) { sine_of_each(angles, results, count, 0); }
void cos_of_each(const double* angles, double* results, std::size_t count) { sine_of_each(angles, results, count, 1); }

using Shape = Function::Shape;

constexpr Function kFunctions[] = {
    {"abs", 1, [](double x, double) { return std::abs(x); }, Shape::absolute, 0, abs_of_each},
    {"acos", 1, [](double x, double) { return std::acos(x); }},
    {"acosh", 1, [](double x, double) { return std::acosh(x); }},
    {"asin", 1, [](double x, double) { return std::asin(x); }},
    {"asinh", 1, [](double x, double) { return std::asinh(x); }},
    {"atan", 1, [](double x, double) { return std::atan(x); }},
    {"atan2", 2, [](double y, double x) { return std::atan2(y, x); }, Shape::angle},
    {"atanh", 1, [](double x, double) { return std::atanh(x); }},
    {"cbrt", 1, [](double x, double) { return std::cbrt(x); }},
    {"ceil", 1, [](double x, double) { return std::ceil(x); }, Shape::stairs},
    {"clz32", 1, [](double x, double) -> double { return std::countl_zero(to_uint32(x)); }, Shape::bits},
    {"cos", 1, [](double x, double) { return cosine(x); }, Shape::wave, 0, cos_of_each},
    {"cosh", 1, [](double x, double) { return std::cosh(x); }, Shape::hyperbolic},
    {"exp", 1, [](double x, double) { return std::exp(x); }, Shape::exponential},
    {"expm1", 1, [](double x, double) { return std::expm1(x); }, Shape::exponential},
    {"floor", 1, [](double x, double) { return std::floor(x); }, Shape::stairs},
    {"fround", 1, [](double x, double) -> double { return static_cast<float>(x); }, Shape::stairs},
    {"hypot", Function::kAnyCount, [](double a, double b) { return std::hypot(a, b); }, Shape::length, 0},
    {"imul", 2, [](double a, double b) -> double { return static_cast<std::int32_t>(to_uint32(a) * to_uint32(b)); },
     Shape::bits},
    {"ln", 1, [](double x, double) { return std::log(x); }},
    {"log", 1, [](double x, double) { return std::log(x); }},
    {"log10", 1, [](double x, double) { return std::log10(x); }},
    {"log1p", 1, [](double x, double) { return std::log1p(x); }},
    {"log2", 1, [](double x, double) { return std::log2(x); }},
    {"max", Function::kAnyCount, [](double a, double b) { return a > b || std::isnan(a) ? a : b; }, Shape::greatest,
     -kInfinity},
    {"min", Function::kAnyCount, [](double a, double b) { return a < b || std::isnan(a) ? a : b; }, Shape::least,
     kInfinity},
    {"pow", 2, power, Shape::power},
    {"round", 1, [](double x, double) { return x - std::trunc(x) == -0.5 ? std::ceil(x) : std::round(x); },
     Shape::stairs},
    {"sign", 1, [](double x, double) { return is_true(x) ? std::copysign(1.0, x) : x; }, Shape::stairs},
    {"sin", 1, [](double x, double) { return sine(x); }, Shape::wave, 0, sin_of_each},
    {"sinh", 1, [](double x, double) { return std::sinh(x); }, Shape::hyperbolic},
    {"sqrt", 1, [](double x, double) { return std::sqrt(x); }, Shape::smooth, 0, sqrt_of_each},
    {"tan", 1, [](double x, double) { return std::tan(x); }, Shape::tangent},
    {"tanh", 1, [](double x, double) { return std::tanh(x); }, Shape::hyperbolic},
    {"trunc", 1, [](double x, double) { return std::trunc(x); }, Shape::stairs},
};

[[gnu::always_inline]] inline double apply(const Instruction& instruction, double a, double b, const double& c) {
  switch (instruction.operation) {
    case Operation::add: return a + b;
    case Operation::subtract: return a - b;
    case Operation::multiply: return a * b;
    case Operation::divide: return a / b;
    case Operation::remainder: return std::fmod(a, b);
    case Operation::power: return power(a, b);
    case Operation::negate: return -a;
    case Operation::less: return a < b;
    case Operation::less_equal: return a <= b;
    case Operation::greater: return a > b;
    case Operation::greater_equal: return a >= b;
    case Operation::equal: return a == b;
    case Operation::not_equal: return a != b;
    case Operation::both: return is_true(a) && is_true(b);
    case Operation::either: return is_true(a) || is_true(b);
    case Operation::invert: return !is_true(a);
    case Operation::select: return is_true(a) ? b : c;
    case Operation::call: break;
  }
  return kFunctions[instruction.function].apply(a, b);
}

}  // namespace

std::span<const Function> functions() { return kFunctions; }

double evaluate(const Instruction& instruction, double a, double b, double c) { return apply(instruction, a, b, c); }

void Program::run(const double* inputs, double* out) const {
  Scratch<double> scratch(temporaries);
  double* const held = scratch.data();
  const double* const banks[] = {constants.data(), inputs, held};
  const auto value = [&banks](Operand operand) -> const double& { return banks[operand.bank][operand.index]; };
  for (const Instruction& instruction : instructions) {
    const auto& [a, b, c] = instruction.operands;
    held[instruction.target] = apply(instruction, value(a), value(b), value(c));
  }
  for (const Operand result : results) *out++ = value(result);
}

}  // namespace carom::formula
