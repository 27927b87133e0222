// A compiled formula: a straight list of instructions, each naming its operands and where its result goes. Nothing
// is pushed or popped and nothing jumps, so `-0.5*x - 0.1*vx` is three instructions. Formulas have no side effects,
// which lets a choice compute both its branches.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "protocol/base/limits.hpp"

namespace carom::formula {

enum class Operation : std::uint8_t {
  add,
  subtract,
  multiply,
  divide,
  remainder,
  power,
  negate,
  less,
  less_equal,
  greater,
  greater_equal,
  equal,
  not_equal,
  both,
  either,
  invert,
  select,
  call,
};

struct Function {
  static constexpr int kAnyCount = -1;  // One or more arguments, combined in pairs, starting from `identity`.

  std::string_view name;
  int arguments;
  double (*apply)(double, double);
  double identity = 0;
  void (*apply_to_each)(const double* arguments, double* results,
                        std::size_t count) = nullptr;  // Null unless it vectorizes.
};

std::span<const Function> functions();

struct Operand {
  enum Bank : std::uint16_t { constant, variable, temporary };
  Bank bank = constant;
  std::uint16_t index = 0;
};

struct Instruction {
  Operation operation;
  std::uint8_t function = 0;  // A call names its function by its index in functions().
  std::uint16_t target = 0;   // A temporary.
  std::array<Operand, 3> operands;
};

// Each level of nesting holds at most two results while it reads a third.
inline constexpr std::size_t kMaxTemporaries = 2 * kMaxFormulaNesting + 3;

struct Program {
  std::vector<double> constants{0};  // The first stands in for the operands that an instruction does not use.
  std::vector<Instruction> instructions;
  Operand result;

  double run(std::span<const double> variables) const;
};

// The powers that inverse-square forces need, at a fraction of the cost of pow().
inline double cube(double x) { return x * x * x; }
inline double root_cubed(double x) { return x * std::sqrt(x); }

inline bool is_true(double value) { return value < 0 || value > 0; }

// What one instruction computes. The compiler folds constants with it, so folding never changes a result.
double evaluate(const Instruction& instruction, double a, double b, double c);

}  // namespace carom::formula
