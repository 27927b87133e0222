// A compiled formula: a straight list of instructions, each naming its operands and where its result goes. Nothing
// is pushed or popped and nothing jumps, so `-0.5*x - 0.1*vx` is three instructions. Formulas have no side effects,
// which lets a choice compute both its branches.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "protocol/base/limits.hpp"
#include "protocol/formula/enclosure.hpp"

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

inline bool is_comparison(Operation operation) {
  return operation >= Operation::less && operation <= Operation::not_equal;
}

struct Function {
  // What enclosure.cpp must know to bound it. A smooth one turns nowhere but at 0.
  enum class Shape {
    smooth,
    exponential,
    hyperbolic,
    wave,
    tangent,
    stairs,
    absolute,
    greatest,
    least,
    length,
    angle,
    power,
    bits
  };

  static constexpr int kAnyCount = -1;  // One or more arguments, combined in pairs, starting from `identity`.

  std::string_view name;
  int arguments;
  double (*apply)(double, double);
  Shape shape = Shape::smooth;
  double identity = 0;
  void (*apply_to_each)(const double* arguments, double* results,
                        std::size_t count) = nullptr;  // Null unless it vectorizes.
};

std::span<const Function> functions();

struct Operand {
  enum Bank : std::uint8_t { constant, variable, temporary };
  Bank bank = constant;
  std::uint32_t index = 0;
};

struct Instruction {
  Operation operation;
  std::uint8_t function = 0;  // A call names its function by its index in functions().
  std::uint32_t target = 0;   // A temporary.
  std::array<Operand, 3> operands;
  std::optional<std::uint8_t> result;  // A result that it gives, which a batch can write straight to its place.
};

// Room for a program's temporaries. It lies on the stack for any formula as typed, where each level of nesting holds
// at most two results while it reads a third. It is not cleared, as each is written before it is read.
template <class T>
class Scratch {
 public:
  explicit Scratch(std::size_t count) : far_(count > std::size(near_) ? new T[count] : nullptr) {}
  T* data() { return far_ ? far_.get() : near_; }

 private:
  T near_[2 * kMaxFormulaNesting + 3];
  std::unique_ptr<T[]> far_;
};

// One variable's values for many evaluations. If they are all the same, only the first is read.
struct Column {
  const double* values;
  bool is_shared;
};

// A power beyond this rises as sharply as an exponential does.
inline constexpr double kSteepPower = 8;

struct Program {
  void run(const double* inputs, double* out) const;
  void run(const Enclosure* inputs, Enclosure* out) const;
  // Gives `count` values of each result, with the very bits that single runs give.
  void run(const Column* inputs, double* const* out, std::size_t count) const;

  // Runs a program that has one result.
  template <class T>
  T operator()(const T* inputs) const {
    T result{};
    run(inputs, &result);
    return result;
  }

  std::vector<double> constants{0};  // The first stands in for the operands that an instruction does not use.
  std::vector<Instruction> instructions;
  std::vector<Operand> results;
  std::uint32_t temporaries = 0;
  std::uint32_t variables = 0;  // A graph's program has a bit here for each that it reads.
};

// The powers that inverse-square forces need, at a fraction of the cost of pow().
inline double cube(double x) { return x * x * x; }
inline double root_cubed(double x) { return x * std::sqrt(x); }

inline bool is_true(double value) { return value < 0 || value > 0; }

// What one instruction computes. The compiler folds constants with it, so folding never changes a result.
double evaluate(const Instruction& instruction, double a, double b, double c);

}  // namespace carom::formula
