#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace carom {

// A curve from (0, 0) to (1, 1): how much of a change is done when a share of its time has passed.
class Easing {
 public:
  static const std::vector<std::string>& names();

  // `name` is one of names().
  explicit Easing(std::string_view name);

  double operator()(double progress) const;

  // The progress at which it peaks below 0 or above 1. Most never do.
  const std::vector<double>& overshoots() const;

 private:
  struct Curve;
  static const std::vector<Curve>& curves();

  const Curve* curve_;
};

}  // namespace carom
