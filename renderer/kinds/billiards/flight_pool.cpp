#include "renderer/kinds/billiards/flight_pool.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "renderer/kinds/billiards/flight_pool.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "renderer/film/cpu/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace carom::HWY_NAMESPACE::lanes {
namespace {

using billiards::FlightPlan, billiards::FlightPool, glm::uint, glm::vec2;
using billiards::shared::kClockRate, billiards::shared::kLongestFlight, billiards::shared::kNoWall;

// The rest of the types that flight.glsl is written in.
struct integer {
  HWY_INLINE integer(Ints values) : lanes(values) {}
  HWY_INLINE integer(uint value) : lanes(ints(value)) {}
  HWY_INLINE explicit integer(real values) : lanes(truncated(values)) {}
  HWY_INLINE explicit operator real() const { return floats(lanes); }

  Ints lanes;
};

struct real2 {
  real2() = default;
  HWY_INLINE real2(real first, real second) : x(first), y(second) {}
  HWY_INLINE real2(vec2 value) : x(value.x), y(value.y) {}

  real x, y;
};

HWY_INLINE mask operator!=(integer a, integer b) { return !RebindMask(kFloats, Eq(a.lanes, b.lanes)); }
using lanes::select;
HWY_INLINE integer select(mask a, integer yes, integer no) {
  return IfThenElse(RebindMask(kInts, a), yes.lanes, no.lanes);
}
HWY_INLINE real2 select(mask a, real2 yes, real2 no) { return {select(a, yes.x, no.x), select(a, yes.y, no.y)}; }

constexpr hn::RebindToUnsigned<std::remove_const_t<decltype(kFloats)>> kWords;
HWY_INLINE auto bits_of(integer a) { return BitCast(kWords, a.lanes); }
HWY_INLINE integer operator+(integer a, integer b) { return BitCast(kInts, Add(bits_of(a), bits_of(b))); }
HWY_INLINE integer operator*(integer a, integer b) { return BitCast(kInts, Mul(bits_of(a), bits_of(b))); }
HWY_INLINE integer operator^(integer a, integer b) { return Xor(a.lanes, b.lanes); }
HWY_INLINE integer operator>>(integer a, int bits) { return BitCast(kInts, ShiftRightSame(bits_of(a), bits)); }

HWY_INLINE real2 operator+(real2 a, real2 b) { return {a.x + b.x, a.y + b.y}; }
HWY_INLINE real2 operator-(real2 a, real2 b) { return {a.x - b.x, a.y - b.y}; }
HWY_INLINE real2 operator*(real2 a, real2 b) { return {a.x * b.x, a.y * b.y}; }
HWY_INLINE real2 operator*(real2 a, real b) { return {a.x * b, a.y * b}; }
HWY_INLINE real2 operator/(real2 a, real b) { return {a.x / b, a.y / b}; }
HWY_INLINE real dot(real2 a, real2 b) { return a.x * b.x + a.y * b.y; }
HWY_INLINE real length(real2 a) { return sqrt(dot(a, a)); }
HWY_INLINE real2 normalize(real2 a) { return a * (1.0F / length(a)); }

using lanes::operator+, lanes::operator-, lanes::operator*, lanes::operator/;

struct Flight {
  real2 end, velocity;
  integer due, wall, bounces, id;
};

struct Rules {
  const FlightPlan& plan;

  HWY_INLINE real side_part(integer side, int part) const {
    return GatherIndex(kFloats, &plan.sides[0][part], hn::ShiftLeft<2>(side.lanes));
  }

#include "renderer/kinds/billiards/flight.glsl"
};

HWY_INLINE mask is_due(integer due, uint clock) { return RebindMask(kFloats, Lt((due + (0U - clock)).lanes, ints(1))); }

// One bounce for each of the first `count` that is due. Returns how many are due again.
HWY_FLATTEN std::size_t bounce_each(FlightPool& pool, std::size_t count, const FlightPlan& plan, uint clock) {
  std::size_t again = 0;
  for (std::size_t i = 0; i < count; i += kLanes) {
    const Flight old{{load(pool.x + i), load(pool.y + i)},
                     {load(pool.vx + i), load(pool.vy + i)},
                     load(pool.due + i),
                     load(pool.wall + i),
                     load(pool.bounces + i),
                     load(pool.id + i)};
    const mask moves = is_due(old.due, clock);
    if (!any(moves)) continue;
    const Flight next = Rules{plan}.bounced(old);
    store(select(moves, next.end.x, old.end.x), pool.x + i);
    store(select(moves, next.end.y, old.end.y), pool.y + i);
    store(select(moves, next.velocity.x, old.velocity.x), pool.vx + i);
    store(select(moves, next.velocity.y, old.velocity.y), pool.vy + i);
    store(select(moves, next.due, old.due).lanes, pool.due + i);
    store(select(moves, next.wall, old.wall).lanes, pool.wall + i);
    store(select(moves, next.bounces, old.bounces).lanes, pool.bounces + i);
    again += CountTrue(kFloats, moves && is_due(next.due, clock));
  }
  return again;
}

}  // namespace
}  // namespace carom::HWY_NAMESPACE::lanes

namespace carom::billiards::HWY_NAMESPACE {

void fly_pool(FlightPool& pool, std::size_t count, const FlightPlan& plan, std::uint32_t clock) {
  using carom::HWY_NAMESPACE::lanes::kLanes;
  // The last vector's spare lanes get a flight that is not due.
  for (std::size_t i = count; i % kLanes != 0; ++i) pool.put(i, {.end = {1, 0}, .velocity = {1, 0}, .due = clock + 1});
  const auto is_due = [&](std::size_t i) { return static_cast<std::int32_t>(pool.due[i] - clock) <= 0; };
  while (const std::size_t again = carom::HWY_NAMESPACE::lanes::bounce_each(pool, count, plan, clock)) {
    if (2 * again > count || count <= kLanes) continue;
    // Half of the lanes are idle, so those that are still due move to the front.
    for (std::size_t front = 0, back = again; back < count; ++back) {
      if (!is_due(back)) continue;
      while (is_due(front)) ++front;
      const Flight arrived = pool.get(front);
      pool.put(front, pool.get(back));
      pool.put(back, arrived);
    }
    count = again;
  }
}

}  // namespace carom::billiards::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace carom::billiards {

HWY_EXPORT(fly_pool);

void FlightPool::fly(std::size_t count, const FlightPlan& plan, std::uint32_t clock) {
  HWY_DYNAMIC_DISPATCH(fly_pool)(*this, count, plan, clock);
}

}  // namespace carom::billiards
#endif
