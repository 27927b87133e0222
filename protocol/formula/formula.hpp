// Users' formulas, compiled once.
//
//   Formula inside("x^2 + y^2 < 1", {"x", "y"});
//   bool hit = inside.holds(std::array{0.5, 0.5});
//
// `values` always follow the order of the variables. Any number of threads may use a formula at once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace carom {

namespace formula {
struct Program;
}

class Formula {
 public:
  // One variable's values for many evaluations. If they are all the same, only the first is read.
  struct Column {
    const double* values = nullptr;
    bool is_shared = false;
  };

  // A value, with its first and second derivatives along some course.
  struct Jet {
    double value = 0, first = 0, second = 0;
  };

  // How a condition stands. `sides` has two bits for each comparison: which of its sides is the greater, if either.
  struct Verdict {
    std::uint64_t sides = 0;
    bool holds = false;
  };
  static constexpr std::size_t kMostComparisons = 32;

  // Named numbers, which match in their own case only.
  using Parameters = std::vector<std::pair<std::string, double>>;

  // Throws an Error with one fault, which has a column and no pointer.
  Formula(std::string_view text, const std::vector<std::string_view>& variables, const Parameters& parameters = {});

  // Why a parameter cannot have this name, or nothing if it can.
  static std::string objection_to_name(std::string_view name, const std::vector<std::string_view>& variables);

  // A condition gives 1 or 0.
  double operator()(std::span<const double> values) const;

  // Whether the value is true: neither 0 nor NaN.
  bool holds(std::span<const double> values) const;

  // Adds one evaluation to each of `sums`, with the very bits that operator() gives.
  void add_to(std::span<double> sums, std::span<const Column> values) const;

  // The derivatives are exact. At a corner they are those just after it.
  Jet differentiated(std::span<const Jet> values) const;

  // Here `a == b` also holds if a and b have changed places since `earlier_sides`. With no earlier sides, which is 0,
  // it does not hold. The formula may have up to kMostComparisons.
  Verdict judge(std::span<const double> values, std::uint64_t earlier_sides) const;

  bool uses(std::size_t variable) const;
  std::size_t comparisons() const;

 private:
  std::shared_ptr<const formula::Program> program_;
};

}  // namespace carom
