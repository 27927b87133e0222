// Runs a program on enclosures. See de Figueiredo and Stolfi, "Affine arithmetic: concepts and applications" (2004).
#include "protocol/formula/enclosure.hpp"

#include <algorithm>
#include <numbers>

#include "protocol/formula/program.hpp"

namespace carom::formula {
namespace {

using std::numbers::pi;
using Shape = Function::Shape;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kRounding = std::numeric_limits<double>::epsilon();

Enclosure between(double low, double high, unsigned features) {
  const bool is_bounded = std::isfinite(high - low);
  return {low, high, is_bounded ? (low + high) / 2 : 0, 0, is_bounded ? (high - low) / 2 : kInfinity, features};
}

Enclosure anything() { return between(-kInfinity, kInfinity, Enclosure::kJump); }

// Lets each of the two bounds improve the other.
Enclosure tightened(Enclosure e) {
  if (!(e.low <= e.high)) return anything();
  e.error += kRounding * (std::abs(e.middle) + std::abs(e.slope));
  if (!(e.error <= (e.high - e.low) / 2) || !std::isfinite(e.error)) return between(e.low, e.high, e.features);
  const double reach = std::abs(e.slope) + e.error;
  e.low = std::clamp(e.middle - reach, e.low, e.high);
  e.high = std::clamp(e.middle + reach, e.low, e.high);
  return e;
}

Enclosure negative(const Enclosure& a) { return {-a.high, -a.low, -a.middle, -a.slope, a.error, a.features}; }

Enclosure with(Enclosure e, unsigned features) {
  e.features |= features;
  return e;
}

Enclosure either_of(const Enclosure& a, const Enclosure& b) {
  if (a.is_undefined() || b.is_undefined()) return anything();
  return between(std::min(a.low, b.low), std::max(a.high, b.high), Enclosure::kJump);
}

// f(a), for an f that turns only at 0 or at the extremes that the caller adds. The line is the chord. A curve that
// bends one way lies within twice its middle's distance of its chord, and three samples also allow for an inflection.
template <class F>
Enclosure curve(const Enclosure& a, F f, double low = kInfinity, double high = -kInfinity) {
  if (a.is_constant()) return Enclosure::of(f(a.low));
  const bool spans_zero = a.low < 0 && a.high > 0;
  const double first = f(a.low), last = f(a.high), at_zero = spans_zero ? f(0.0) : first;
  if (std::isnan(first) && std::isnan(last) && std::isnan(at_zero)) return Enclosure::of(first);
  if (std::isnan(first + last) || (spans_zero && !std::isfinite(at_zero))) return anything();
  const double width = a.high - a.low, chord = (last - first) / width;
  double bend = spans_zero ? std::abs(at_zero - first + chord * a.low) : 0;
  for (const double share : {0.2, 0.5, 0.8})
    bend = std::max(bend, std::abs(f(a.low + share * width) - first - (last - first) * share));
  return tightened({std::min({low, first, last, at_zero}), std::max({high, first, last, at_zero}),
                    first + chord * (a.middle - a.low), chord * a.slope, std::abs(chord) * a.error + 2 * bend,
                    a.features});
}

Enclosure reciprocal(const Enclosure& a) {
  return a.low <= 0 && a.high >= 0 ? anything() : curve(a, [](double x) { return 1 / x; });
}

// exp(u) is lost in rounding below u = −40, and tanh(u) is flat beyond ±20.
unsigned steepness(double low, double high, double flat_below, double flat_above) {
  constexpr double kWidest = 8;
  return std::min(high, flat_above) - std::max(low, flat_below) > kWidest ? unsigned{Enclosure::kSteep} : 0;
}

Enclosure exponential(const Enclosure& a) {
  return with(curve(a, [](double x) { return std::exp(x); }), steepness(a.low, a.high, -40, kInfinity));
}

Enclosure power(const Enclosure& a, const Enclosure& b) {
  if (!b.is_constant()) return a.low > 0 ? exponential(b * curve(a, [](double x) { return std::log(x); })) : anything();
  if (b.low == 2) return square(a);
  const Enclosure e = curve(a, [&](double x) { return evaluate({Operation::power}, x, b.low, 0); });
  if (std::abs(b.low) <= kSteepPower) return e;
  return with(e, steepness(std::log(std::max({e.low, -e.high, 0.0})), std::log(e.magnitude()), -40, kInfinity));
}

// Whether the enclosure holds `phase` plus a multiple of `period`.
bool passes(const Enclosure& a, double phase, double period) {
  return std::ceil((a.low - phase) / period) <= std::floor((a.high - phase) / period);
}

Enclosure wave(const Enclosure& a, const Function& function) {
  const double crest = function.apply(0, 0) == 0 ? pi / 2 : 0;
  const double low = passes(a, crest + pi, 2 * pi) ? -1 : kInfinity, high = passes(a, crest, 2 * pi) ? 1 : -kInfinity;
  if (!(a.high - a.low < 2 * pi)) return between(-1, 1, a.features);
  return curve(a, [&](double x) { return function.apply(x, 0); }, low, high);
}

Enclosure angle(const Enclosure& y, const Enclosure& x) {
  const auto arctangent = [](const Enclosure& a) { return curve(a, [](double u) { return std::atan(u); }); };
  if (x.low > 0) return arctangent(y * reciprocal(x));
  if (y.low > 0 || y.high < 0) return Enclosure::of(std::copysign(pi / 2, y.low)) - arctangent(x * reciprocal(y));
  if (x.high < 0 && y.low >= 0) return Enclosure::of(pi) + arctangent(y * reciprocal(x));
  return between(-pi, pi, Enclosure::kJump);
}

Enclosure greater_of(const Enclosure& a, const Enclosure& b) {
  const Enclosure lead = a - b;
  if (lead.low >= 0 || lead.high <= 0) return lead.low >= 0 ? a : b;
  return between(std::max(a.low, b.low), std::max(a.high, b.high), a.features | b.features | Enclosure::kCorner);
}

Enclosure stairs(double first, double last) {
  return first == last ? Enclosure::of(first) : between(first, last, Enclosure::kJump);
}

Enclosure remainder(const Enclosure& a, const Enclosure& b) {
  if (b.magnitude() == 0) return Enclosure::of(std::numeric_limits<double>::quiet_NaN());
  const Enclosure ratio = a * reciprocal(b), whole = stairs(std::trunc(ratio.low), std::trunc(ratio.high));
  if (whole.is_constant()) return a - b * whole;
  return between(a.low < 0 ? -b.magnitude() : 0, a.high > 0 ? b.magnitude() : 0, Enclosure::kJump);
}

Enclosure call(const Function& function, const Enclosure& a, const Enclosure& b) {
  const auto f = [&](double x) { return function.apply(x, 0); };
  switch (function.shape) {
    case Shape::smooth: return curve(a, f);
    case Shape::exponential: return with(curve(a, f), steepness(a.low, a.high, -40, kInfinity));
    case Shape::hyperbolic: return with(curve(a, f), steepness(a.low, a.high, -20, 20));
    case Shape::wave: return wave(a, function);
    case Shape::tangent: return passes(a, pi / 2, pi) ? anything() : curve(a, f);
    case Shape::stairs: return stairs(f(a.low), f(a.high));
    case Shape::absolute:
      if (a.low >= 0 || a.high <= 0) return a.low >= 0 ? a : negative(a);
      return between(0, a.magnitude(), a.features | Enclosure::kCorner);
    case Shape::greatest: return greater_of(a, b);
    case Shape::least: return negative(greater_of(negative(a), negative(b)));
    case Shape::length: return curve(square(a) + square(b), [](double x) { return std::sqrt(x); });
    case Shape::angle: return angle(a, b);
    case Shape::power: return power(a, b);
    case Shape::bits: break;
  }
  return anything();
}

// 0 or 1 if the truth is certain, and otherwise both.
Enclosure truth(const Enclosure& a) {
  if (a.is_constant()) return Enclosure::of(is_true(a.low));
  return stairs(a.low > 0 || a.high < 0, 1);
}

Enclosure compare(const Instruction& instruction, const Enclosure& a, const Enclosure& b) {
  const Enclosure lead = a - b;
  const double first = evaluate(instruction, lead.low, 0, 0), last = evaluate(instruction, lead.high, 0, 0);
  const bool is_certain = first == last && !(lead.low < 0 && lead.high > 0);
  return is_certain ? Enclosure::of(first) : stairs(0, 1);
}

Enclosure apply(const Instruction& instruction, const Enclosure& a, const Enclosure& b, const Enclosure& c) {
  if (instruction.operation == Operation::select) {
    const Enclosure condition = truth(a);
    return !condition.is_constant() ? either_of(b, c) : condition.low != 0 ? b : c;
  }
  if (a.is_constant() && b.is_constant()) return Enclosure::of(evaluate(instruction, a.low, b.low, 0));
  if (instruction.operation == Operation::both) return truth(a) * truth(b);
  if (instruction.operation == Operation::either) return greater_of(truth(a), truth(b));
  if (a.is_undefined() || b.is_undefined()) return Enclosure::of(evaluate(instruction, a.low, b.low, 0));
  switch (instruction.operation) {
    case Operation::add: return a + b;
    case Operation::subtract: return a - b;
    case Operation::multiply: return &a == &b ? square(a) : a * b;
    case Operation::divide: return a * reciprocal(b);
    case Operation::remainder: return remainder(a, b);
    case Operation::power: return power(a, b);
    case Operation::negate: return negative(a);
    case Operation::invert: return Enclosure::of(1) - truth(a);
    case Operation::call: return call(functions()[instruction.function], a, b);
    default: return compare(instruction, a, b);
  }
}

}  // namespace

Enclosure operator+(const Enclosure& a, const Enclosure& b) {
  if (a.is_undefined() || b.is_undefined()) return a.is_undefined() ? a : b;
  return tightened({a.low + b.low, a.high + b.high, a.middle + b.middle, a.slope + b.slope, a.error + b.error,
                    a.features | b.features});
}

Enclosure operator-(const Enclosure& a, const Enclosure& b) { return a + negative(b); }

// θ² lies from 0 to 1, so half of its term goes to the middle and half to the error.
Enclosure operator*(const Enclosure& a, const Enclosure& b) {
  if (a.is_undefined() || b.is_undefined()) return a.is_undefined() ? a : b;
  if (a.magnitude() == 0 || b.magnitude() == 0) return Enclosure::of(0);
  const auto times = [](double x, double y) { return x == 0 || y == 0 ? 0 : x * y; };
  const auto [low, high] =
      std::minmax({times(a.low, b.low), times(a.low, b.high), times(a.high, b.low), times(a.high, b.high)});
  const double bend = a.slope * b.slope / 2;
  return tightened({low, high, a.middle * b.middle + bend, a.slope * b.middle + b.slope * a.middle,
                    std::abs(bend) + a.error * (std::abs(b.middle) + std::abs(b.slope) + b.error) +
                        b.error * (std::abs(a.middle) + std::abs(a.slope)),
                    a.features | b.features});
}

Enclosure square(const Enclosure& a) {
  Enclosure e = a * a;
  if (e.low < 0) e.low = 0;
  return e;
}

void Program::run(const Enclosure* inputs, Enclosure* out) const {
  Scratch<Enclosure> scratch(temporaries);
  Enclosure literals[3];
  const auto read = [&](Operand operand, int slot) -> const Enclosure& {
    if (operand.bank == Operand::constant) return literals[slot] = Enclosure::of(constants[operand.index]);
    return operand.bank == Operand::variable ? inputs[operand.index] : scratch.data()[operand.index];
  };
  for (const Instruction& instruction : instructions) {
    const auto& [a, b, c] = instruction.operands;
    scratch.data()[instruction.target] = apply(instruction, read(a, 0), read(b, 1), read(c, 2));
  }
  for (const Operand result : results) *out++ = read(result, 0);
}

}  // namespace carom::formula
