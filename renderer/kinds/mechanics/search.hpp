// Finds the first moment at which a quantity leaves a range, however briefly it does.
#pragma once

#include <optional>

#include "renderer/kinds/mechanics/step.hpp"

namespace carom::mechanics {

// Both ends are included. A range whose ends are NaN holds NaN alone.
struct Range {
  static constexpr double kInfinity = std::numeric_limits<double>::infinity();
  static constexpr double kLeast = std::numeric_limits<double>::denorm_min();

  // From `low` to `high` on the positive side, or their mirror image.
  static Range toward(double sign, double low, double high) {
    return std::isnan(sign) ? Range{sign, sign} : sign > 0 ? Range{low, high} : Range{-high, -low};
  }

  bool contains(double value) const { return std::isnan(low) ? std::isnan(value) : value >= low && value <= high; }
  bool contains(const Enclosure& bounds) const { return contains(bounds.low) && contains(bounds.high); }

  // The shares of a span until which the quantity is surely inside, and from which it is surely outside, or else 1.
  Span bracket(const Enclosure& bounds) const {
    const bool falls = bounds.slope < 0;
    const double edge = falls ? low : high, start = bounds.middle - bounds.slope;
    const bool starts_inside =
        falls ? bounds.high <= high || start + bounds.error <= high : bounds.low >= low || start - bounds.error >= low;
    const double crossing = (edge - start) / (2 * bounds.slope), doubt = bounds.error / (2 * std::abs(bounds.slope));
    if (!starts_inside || !std::isfinite(crossing + doubt)) return {0, 1};
    return {std::clamp(crossing - doubt, 0.0, 1.0), std::clamp(crossing + doubt, 0.0, 1.0)};
  }

  double low, high;
};

inline double sign_of(double value) { return value > 0 ? 1 : value < 0 ? -1 : value; }

// `quantity` takes a time and gives a number, or takes a Span and gives an Enclosure. It is inside at the span's start.
//
// A stretch whose enclosure is inside is skipped, and any other is narrowed, as in the interval Newton method. A
// quantity that hugs the range's edge would never be cleared so. Each 64th of the span therefore has a budget, after
// which only its end is looked at.
template <class Quantity>
std::optional<double> first_exit(const Quantity& quantity, Range range, Span span) {
  constexpr int kBudget = 256;
  const double length = span.to - span.from;
  const double least = std::numeric_limits<double>::epsilon() * std::max(std::abs(span.to), length);
  double time = span.from, width = length, budget_until = time;
  for (int budget = 0; time < span.to;) {
    if (time >= budget_until) {
      budget = kBudget;
      budget_until = time + std::max(length / 64, least);
    }
    const bool is_hurried = --budget < 0;
    double end = std::min(is_hurried ? budget_until : time + std::max(width, least), span.to);
    const double tried = end - time;
    const Enclosure bounds = quantity(Span{time, end});
    if (!range.contains(bounds)) {
      const bool is_least = is_hurried || tried <= 2 * least;
      if ((is_least || tried <= 1e-9 * length) && !range.contains(quantity(end))) {
        for (double middle = (time + end) / 2; middle > time && middle < end && end - time > 1e-16 * length;
             middle = (time + end) / 2) {
          (range.contains(quantity(middle)) ? time : end) = middle;
        }
        return end;
      }
      if (!is_least) {
        const auto [inside, outside] = range.bracket(bounds);
        width = std::min((outside - inside) * tried + 8 * least, tried / 2);
        time += std::max(inside * tried - 4 * least, 0.0);
        continue;
      }
    }
    time = end;
    width = 2 * tried;
  }
  return std::nullopt;
}

}  // namespace carom::mechanics
