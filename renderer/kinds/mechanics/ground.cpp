#include "renderer/kinds/mechanics/ground.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "renderer/kinds/mechanics/ground.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "renderer/film/cpu/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace carom::mechanics::HWY_NAMESPACE {
using namespace carom::HWY_NAMESPACE::lanes;

// `row` and `span` are copies, so the compiler knows that no store changes them.
HWY_FLATTEN void rule_span(const GroundRow row, const BackdropSpan span) {
  const float reach = std::max(row.half_width, 0.5F) + 0.5F;
  const float line_alpha = row.line_alpha * std::min(2 * row.half_width, 1.0F);
  for (int i = 0; i < span.count; i += static_cast<int>(kLanes)) {
    const real n = counting_from(i);
    real lines = 0.0F, squared = 0.0F;
#pragma GCC unroll 2
    for (int axis = 0; axis < 2; ++axis) {
      const real place = row.place[axis] + n * row.across[axis], down = row.down[axis] + n * row.down_across[axis];
      // In cells a pixel. Lines that crowd too close to tell apart fade out.
      const real slope = sqrt(row.across[axis] * row.across[axis] + down * down) + 1e-9F;
      lines = max(lines, saturated(reach - abs(place - round(place)) / slope) *
                             saturated(1.3F - slope * (16 * row.half_width)));
      squared = squared + (place - row.middle[axis]) * (place - row.middle[axis]);
    }
    const real fade = saturated(1.0F - squared * row.per_radius_squared);
    const real alpha = fade * fade * fade * (row.floor_alpha + line_alpha * lines);
    store(alpha * row.paint.x, span.red + i);
    store(alpha * row.paint.y, span.green + i);
    store(alpha * row.paint.z, span.blue + i);
    store(alpha, span.alpha + i);
  }
}

}  // namespace carom::mechanics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace carom::mechanics {

HWY_EXPORT(rule_span);

void rule(const GroundRow& row, const BackdropSpan& span) { HWY_DYNAMIC_DISPATCH(rule_span)(row, span); }

}  // namespace carom::mechanics
#endif
