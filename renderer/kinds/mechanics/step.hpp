// One step of a group, with its dense output: a polynomial in time for each of the numbers that are integrated.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "protocol/formula/enclosure.hpp"

namespace carom::mechanics {

using formula::Enclosure;

struct Span {
  double from, to;
};

// A polynomial in θ, which runs from 0 to 1 over a step.
struct Curve {
  double operator()(double time) const {
    if (time >= end) return last;
    const double theta = (time - start) / (end - start);
    double sum = terms[degree];
    for (int k = degree - 1; k >= 0; --k) sum = sum * theta + terms[k];
    return sum;
  }

  Enclosure operator()(Span span) const;

  // The rate of change, given its value at the end.
  Curve derivative(double last_slope) const {
    Curve slope{start, end, length, last_slope, std::max(degree - 1, 0)};
    for (int k = 1; k <= degree; ++k) slope.terms[k - 1] = terms[k] * (k / length);
    return slope;
  }

  double start, end, length, last;
  int degree;
  std::array<double, 8> terms{};
};

struct Step {
  // Arrays are padded to whole blocks of this many numbers.
  static constexpr std::size_t kBlock = 8;

  struct Header {
    double start = 0, end = 0;
    double length = 0;  // A fixed step is exactly dt long, which end − start is not.
    std::size_t size = 0, stride = 0;
    bool is_swapped = false, has_corrections = false;
  };

  static std::size_t padded(std::size_t size) { return (size + kBlock - 1) / kBlock * kBlock; }

  // The values and the slopes at the two ends, which give a cubic. Four more arrays can raise it to degree 7.
  double* y0() { return &data[at.is_swapped ? 2 * at.stride : 0]; }
  double* y1() { return &data[at.is_swapped ? 0 : 2 * at.stride]; }
  double* f0() { return y0() + at.stride; }
  double* f1() { return y1() + at.stride; }
  double* corrections() { return &data[4 * at.stride]; }

  // Makes it a step of no length, which ends in this state.
  void hold(double time, const double* y, const double* f, std::size_t size, bool is_adaptive);

  // Makes its end the start of the next.
  void roll() { at = {at.end, at.end, 0, at.size, at.stride, !at.is_swapped}; }

  // In Hairer's form, y0 + θ(d + (1 − θ)(p + θ(q + (1 − θ)(c₀ + θ(c₁ + (1 − θ)(c₂ + θc₃)))))), multiplied out.
  Curve curve(std::size_t i) {
    if (at.length == 0) return {at.start, at.end, 1, y1()[i], 0, {y1()[i]}};
    const double d = y1()[i] - y0()[i], first = at.length * f0()[i], p = first - d, q = d - p - at.length * f1()[i];
    if (!at.has_corrections) return {at.start, at.end, at.length, y1()[i], 3, {y0()[i], first, q - p, -q}};
    const double* c = corrections() + i;
    const double c0 = c[0], c1 = c[at.stride], c2 = c[2 * at.stride], c3 = c[3 * at.stride];
    return {at.start,
            at.end,
            at.length,
            y1()[i],
            7,
            {y0()[i], first, q - p + c0, c1 + c2 - q - 2 * c0, c0 - 2 * c1 - 3 * c2 + c3, c1 + 3 * (c2 - c3),
             3 * c3 - c2, -c3}};
  }

  Curve slope(std::size_t i) { return curve(i).derivative(f1()[i]); }

  Header at;
  std::vector<double> data;
};

}  // namespace carom::mechanics
