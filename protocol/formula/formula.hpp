// Users' formulas, compiled once.
//
//   Formula inside("x^2 + y^2 < 1", {"x", "y"});
//   bool hit = inside.holds(std::array{0.5, 0.5});
//
// `values` always follow the order of the variables. Any number of threads may use a formula at once.
#pragma once

#include <cstddef>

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

  const formula::Program& program() const { return *program_; }
  std::size_t comparisons() const;

 private:
  std::shared_ptr<const formula::Program> program_;
};

}  // namespace carom
