// Included once for each SIMD target, so the guard toggles.
#if defined(CAROM_AFTERGLOW_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CAROM_AFTERGLOW_INL
#undef CAROM_AFTERGLOW_INL
#else
#define CAROM_AFTERGLOW_INL
#endif

#include <hwy/highway.h>

#include "renderer/film/film.hpp"

HWY_BEFORE_NAMESPACE();
namespace carom::HWY_NAMESPACE {

template <class D, class V>
HWY_INLINE V with_afterglow(D tag, V light, const float* glow, V fade) {
  const V floor = Set(tag, Look::kAfterglowFloor);
  return Max(light, Sub(Mul(Add(LoadU(tag, glow), floor), fade), floor));
}

}  // namespace carom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
