// Bounds on a quantity over a stretch of time, by interval and affine arithmetic together. They let a search skip a
// stretch in which nothing can happen, however brief the thing that it looks for.
#pragma once

#include <cmath>
#include <limits>

namespace carom::formula {

// As θ runs from −1 to 1 across the stretch, the quantity stays from `low` to `high`, and within `error` of
// middle + slope × θ. If it is NaN throughout, so are these.
struct Enclosure {
  // What may lie within the stretch. A steep part is a rise so sharp, and so flat on both sides, that samples can miss
  // it.
  enum Feature : unsigned { kSteep = 1, kCorner = 2, kJump = 4 };

  double low, high, middle, slope, error;
  unsigned features;

  static Enclosure of(double value) { return {value, value, value, 0, 0, 0}; }
  static Enclosure line(double from, double to) {
    return {std::fmin(from, to), std::fmax(from, to), (from + to) / 2, (to - from) / 2, 0, 0};
  }

  bool is_undefined() const { return std::isnan(low); }
  bool is_constant() const { return low == high || is_undefined(); }
  double magnitude() const { return std::fmax(-low, high); }
};

Enclosure operator+(const Enclosure& a, const Enclosure& b);
Enclosure operator-(const Enclosure& a, const Enclosure& b);
Enclosure operator*(const Enclosure& a, const Enclosure& b);
Enclosure square(const Enclosure& a);
inline double square(double a) { return a * a; }

}  // namespace carom::formula
