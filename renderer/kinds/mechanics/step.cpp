#include "renderer/kinds/mechanics/step.hpp"

namespace carom::mechanics {

// The polynomial is moved so that its variable s runs from 0 to 1 over the span. Horner's rule on intervals then
// bounds it, exactly at s = 0. s^k lies below the chord s by at most 1/4 for k = 2, and by 0.62 for k = 7.
Enclosure Curve::operator()(Span span) const {
  constexpr double kSag[] = {0, 0, 0.25, 0.385, 0.473, 0.535, 0.583, 0.62};
  if (end == start) return Enclosure::of(last);
  const double first = (span.from - start) / (end - start), width = (span.to - span.from) / (end - start);
  std::array<double, 8> moved = terms;
  for (int i = 0; first != 0 && i < degree; ++i) {
    for (int k = degree - 1; k >= i; --k) moved[k] += moved[k + 1] * first;
  }
  double scale = 1, rise = 0, sag = 0, error = 0, low = 0, high = 0;
  for (int k = 1; k <= degree; ++k) {
    moved[k] *= scale *= width;
    rise += moved[k];
    sag += moved[k] * kSag[k] / 2;
    error += std::abs(moved[k]) * kSag[k] / 2;
  }
  for (int k = degree; k >= 1; --k) {
    low = std::min(low + moved[k], 0.0);
    high = std::max(high + moved[k], 0.0);
  }
  return {moved[0] + low, moved[0] + high, moved[0] + rise / 2 - sag, rise / 2, error, 0};
}

void Step::hold(double time, const double* y, const double* f, std::size_t size, bool is_adaptive) {
  at = {time, time, 0, size, padded(size)};
  data.assign((is_adaptive ? 8 : 4) * at.stride, 0);
  std::copy_n(y, size, y1());
  std::copy_n(f, size, f1());
}

}  // namespace carom::mechanics
