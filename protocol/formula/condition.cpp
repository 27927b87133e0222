// Conditions that are watched over time, where equality means a crossing.
#include <algorithm>

#include "protocol/formula/formula.hpp"
#include "protocol/formula/program.hpp"

namespace carom {
namespace {

using formula::Instruction;
using formula::Operand;
using formula::Operation;

enum Side : std::uint64_t { kUnknown, kBelow, kAbove, kLevel };

bool is_comparison(const Instruction& instruction) {
  return instruction.operation >= Operation::less && instruction.operation <= Operation::not_equal;
}

Side side_of(double a, double b) { return a < b ? kBelow : a > b ? kAbove : a == b ? kLevel : kUnknown; }

bool have_met(Side earlier, Side now) {
  if (earlier == kUnknown || now == kUnknown) return false;
  return now == kLevel || (earlier != kLevel && earlier != now);
}

}  // namespace

Formula::Verdict Formula::judge(std::span<const double> values, std::uint64_t earlier_sides) const {
  double temporaries[formula::kMaxTemporaries];  // Each is written before it is read.
  const double* const banks[] = {program_->constants.data(), values.data(), temporaries};
  const auto value = [&banks](Operand operand) { return banks[operand.bank][operand.index]; };
  std::uint64_t sides = 0;
  int shift = 0;
  for (const Instruction& instruction : program_->instructions) {
    const double a = value(instruction.operands[0]), b = value(instruction.operands[1]);
    double result = formula::evaluate(instruction, a, b, value(instruction.operands[2]));
    if (is_comparison(instruction)) {
      const Side side = side_of(a, b);
      if (instruction.operation == Operation::equal) result = have_met(Side{earlier_sides >> shift & 3}, side);
      sides |= side << shift;
      shift += 2;
    }
    temporaries[instruction.target] = result;
  }
  return {sides, formula::is_true(value(program_->result))};
}

std::size_t Formula::comparisons() const { return std::ranges::count_if(program_->instructions, is_comparison); }

bool Formula::uses(std::size_t variable) const {
  const auto is_it = [&](Operand operand) { return operand.bank == Operand::variable && operand.index == variable; };
  return is_it(program_->result) || std::ranges::any_of(program_->instructions, [&](const Instruction& instruction) {
           return std::ranges::any_of(instruction.operands, is_it);
         });
}

}  // namespace carom
