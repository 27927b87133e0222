// Runs a program over many sets of values: each instruction is one loop, which the compiler turns into vector code. An
// instruction whose operands are all shared, such as cos(0.2*t), runs once for the whole batch.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "protocol/base/cloned.hpp"

#include "protocol/formula/program.hpp"

namespace carom::formula {
namespace {

constexpr std::size_t kLanes = 128;  // Keeps the temporaries in the nearest cache.

template <class Function>
[[gnu::always_inline]] inline void map(double* out, std::size_t count, Column a, Column b, Function function) {
  const double first_a = *a.values, first_b = *b.values;
  if (a.is_shared) {
#pragma omp simd
    for (std::size_t i = 0; i < count; ++i) out[i] = function(first_a, b.values[i]);
  } else if (b.is_shared) {
#pragma omp simd
    for (std::size_t i = 0; i < count; ++i) out[i] = function(a.values[i], first_b);
  } else {
#pragma omp simd
    for (std::size_t i = 0; i < count; ++i) out[i] = function(a.values[i], b.values[i]);
  }
}

CAROM_CLONED void run_lanes(const Instruction& instruction, double* out, std::size_t count, Column a, Column b,
                            Column c) {
  switch (instruction.operation) {
    case Operation::add: return map(out, count, a, b, [](double x, double y) { return x + y; });
    case Operation::subtract: return map(out, count, a, b, [](double x, double y) { return x - y; });
    case Operation::multiply: return map(out, count, a, b, [](double x, double y) { return x * y; });
    case Operation::divide: return map(out, count, a, b, [](double x, double y) { return x / y; });
    case Operation::negate: return map(out, count, a, b, [](double x, double) { return -x; });
    case Operation::less: return map(out, count, a, b, [](double x, double y) { return x < y ? 1.0 : 0.0; });
    case Operation::greater: return map(out, count, a, b, [](double x, double y) { return x > y ? 1.0 : 0.0; });
    case Operation::power:
      if (b.is_shared && *b.values == 2) return map(out, count, a, a, [](double x, double) { return x * x; });
      if (b.is_shared && *b.values == 3) return map(out, count, a, a, [](double x, double) { return cube(x); });
      if (b.is_shared && *b.values == 1.5) return map(out, count, a, a, [](double x, double) { return root_cubed(x); });
      break;
    case Operation::call: {
      const Function& function = functions()[instruction.function];
      if (function.apply_to_each != nullptr) return function.apply_to_each(a.values, out, count);
      return map(out, count, a, b, function.apply);
    }
    default: break;
  }
  // `out` may be where a shared operand is, so those are read first.
  const double first_a = *a.values, first_b = *b.values, first_c = *c.values;
  for (std::size_t i = 0; i < count; ++i) {
    out[i] = evaluate(instruction, a.is_shared ? first_a : a.values[i], b.is_shared ? first_b : b.values[i],
                      c.is_shared ? first_c : c.values[i]);
  }
}

CAROM_CLONED void copy_lanes(double* out, std::size_t count, Column from) {
  if (from.is_shared || from.values != out) map(out, count, from, {out}, [](double value, double) { return value; });
}

struct Temporary {
  void compute(const Instruction& instruction, double* out, std::size_t count, Column a, Column b, Column c) {
    values = out;
    is_shared = a.is_shared && b.is_shared && c.is_shared;
    if (is_shared) {
      *out = evaluate(instruction, *a.values, *b.values, *c.values);
    } else if (instruction.operation == Operation::select && a.is_shared) {
      const Column chosen = is_true(*a.values) ? b : c;
      is_shared = chosen.is_shared;
      std::memmove(out, chosen.values, (is_shared ? 1 : count) * sizeof(double));
    } else {
      run_lanes(instruction, out, count, a, b, c);
    }
  }

  alignas(32) double room[kLanes];
  double* values;
  bool is_shared;
};

}  // namespace

void Program::run(const Column* inputs, double* const* out, std::size_t count) const {
  Scratch<Temporary> scratch(temporaries);
  Temporary* const held = scratch.data();
  for (std::size_t first = 0; first < count; first += kLanes) {
    const std::size_t lanes = std::min(kLanes, count - first);
    const auto column = [&](Operand operand) -> Column {
      if (operand.bank == Operand::constant) return {&constants[operand.index], true};
      if (operand.bank == Operand::temporary) return {held[operand.index].values, held[operand.index].is_shared};
      const Column& variable = inputs[operand.index];
      return variable.is_shared ? variable : Column{variable.values + first};
    };
    for (const Instruction& instruction : instructions) {
      const auto& [a, b, c] = instruction.operands;
      Temporary& target = held[instruction.target];
      target.compute(instruction, instruction.result ? out[*instruction.result] + first : target.room, lanes, column(a),
                     column(b), column(c));
    }
    for (std::size_t i = 0; i < results.size(); ++i) copy_lanes(out[i] + first, lanes, column(results[i]));
  }
}

}  // namespace carom::formula
