#include "renderer/kinds/bodies/contact_passes.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "renderer/kinds/bodies/contact_passes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace carom::bodies::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, kLanes> d;
constexpr int kWidth = hn::MaxLanes(d);
using Floats = hn::Vec<decltype(d)>;

// The rows of several bodies, a part in each vector.
struct Columns {
  Floats x, y, z, w;
};

#if HWY_TARGET == HWY_SCALAR

HWY_INLINE Columns gather(const Row* rows, const Index* at) {
  const Row row = rows[*at];
  return {Set(d, row.x), Set(d, row.y), Set(d, row.z), Set(d, row.w)};
}

HWY_INLINE void scatter(const Columns& columns, Row* rows, const Index* at) {
  rows[*at] = {GetLane(columns.x), GetLane(columns.y), GetLane(columns.z), GetLane(columns.w)};
}

#else

// Whole rows are loaded and transposed, four by four, which is much faster than gathering each part.
HWY_INLINE Columns transposed(const Columns& in) {
  const Floats low_even = InterleaveLower(d, in.x, in.z), low_odd = InterleaveLower(d, in.y, in.w);
  const Floats high_even = InterleaveUpper(d, in.x, in.z), high_odd = InterleaveUpper(d, in.y, in.w);
  return {InterleaveLower(d, low_even, low_odd), InterleaveUpper(d, low_even, low_odd),
          InterleaveLower(d, high_even, high_odd), InterleaveUpper(d, high_even, high_odd)};
}

template <class Tag>
HWY_INLINE Floats load_rows(Tag tag, const Row* rows, const Index* at) {
  if constexpr (hn::MaxLanes(Tag{}) == 4) {
    return LoadU(tag, &rows[at[0]].x);
  } else {
    const hn::Half<Tag> half;
    return Combine(tag, LoadU(half, &rows[at[4]].x), LoadU(half, &rows[at[0]].x));
  }
}

template <class Tag>
HWY_INLINE void store_rows(Tag tag, hn::Vec<Tag> values, Row* rows, const Index* at) {
  if constexpr (hn::MaxLanes(Tag{}) == 4) {
    StoreU(values, tag, &rows[at[0]].x);
  } else {
    const hn::Half<Tag> half;
    StoreU(LowerHalf(half, values), half, &rows[at[0]].x);
    StoreU(UpperHalf(half, values), half, &rows[at[4]].x);
  }
}

HWY_INLINE Columns gather(const Row* rows, const Index* at) {
  return transposed(
      {load_rows(d, rows, at), load_rows(d, rows, at + 1), load_rows(d, rows, at + 2), load_rows(d, rows, at + 3)});
}

HWY_INLINE void scatter(const Columns& columns, Row* rows, const Index* at) {
  const Columns out = transposed(columns);
  store_rows(d, out.x, rows, at);
  store_rows(d, out.y, rows, at + 1);
  store_rows(d, out.z, rows, at + 2);
  store_rows(d, out.w, rows, at + 3);
}

#endif

HWY_INLINE Columns difference(const Columns& to, const Columns& from) {
  return {Sub(to.x, from.x), Sub(to.y, from.y), Sub(to.z, from.z), Zero(d)};
}

template <int D>
HWY_INLINE Floats dot(const Columns& a, const Columns& b) {
  const Floats flat = Add(Mul(a.x, b.x), Mul(a.y, b.y));
  return D == 2 ? flat : Add(flat, Mul(a.z, b.z));
}

template <int D>
HWY_INLINE Columns moved(const Columns& from, const Columns& direction, Floats by) {
  return {Add(from.x, Mul(direction.x, by)), Add(from.y, Mul(direction.y, by)),
          D == 2 ? from.z : Add(from.z, Mul(direction.z, by)), from.w};
}

template <int D>
HWY_INLINE void prepare(const PairWork<D>& work, PairBatch& batch, PairTerms<D>& terms, int lane) {
  const Index *a = &batch.first[lane], *b = &batch.second[lane];
  const Columns anchor_a = gather(work.anchors, a), anchor_b = gather(work.anchors, b);
  const Columns shift_a = gather(work.shifts, a), shift_b = gather(work.shifts, b);
  // Anchors are near each other and shifts are small, so both differences keep their precision far from the origin.
  const Columns shift = difference(shift_b, shift_a);
  const Columns offset = moved<D>(difference(anchor_b, anchor_a), shift, Set(d, 1));
  const Floats distance = Sqrt(dot<D>(offset, offset)), inverse = Div(Set(d, 1), Max(distance, Set(d, 1e-18F)));
  const Columns normal{Mul(offset.x, inverse), Mul(offset.y, inverse), Mul(offset.z, inverse), Zero(d)};
  const Floats touching = Mul(Add(anchor_a.w, anchor_b.w), Set(d, 1 - 4e-7F));
  const Floats gap = Add(Sub(distance, touching), Mul(Min(anchor_a.w, anchor_b.w), Set(d, kSlop)));
  Store(normal.x, d, &terms.normal[0][lane]);
  Store(normal.y, d, &terms.normal[1][lane]);
  if constexpr (D == 3) Store(normal.z, d, &terms.normal[2][lane]);
  Store(gap, d, &terms.gap[lane]);
  Store(Sub(gap, dot<D>(shift, normal)), d, &terms.anchored_gap[lane]);

  const Columns velocity_a = gather(work.velocities, a), velocity_b = gather(work.velocities, b);
  const auto taken = Le(dot<D>(difference(velocity_a, velocity_b), normal), Min(shift_a.w, shift_b.w));
  Store(IfThenElseZero(taken, Div(Set(d, 1), Add(velocity_a.w, velocity_b.w))), d, &terms.mass[lane]);
  const Floats impulse = IfThenElseZero(taken, Mul(Load(d, &batch.impulse[lane]), Set(d, work.carried)));
  Store(impulse, d, &batch.impulse[lane]);
  scatter(moved<D>(gather(work.kicks, a), normal, Neg(Mul(impulse, velocity_a.w))), work.kicks, a);
  scatter(moved<D>(gather(work.kicks, b), normal, Mul(impulse, velocity_b.w)), work.kicks, b);
}

template <int D, Pass kPass>
HWY_INLINE void solve(const PairWork<D>& work, PairBatch& batch, PairTerms<D>& terms, int lane) {
  const Index *a = &batch.first[lane], *b = &batch.second[lane];
  const Columns normal{Load(d, &terms.normal[0][lane]), Load(d, &terms.normal[1][lane]),
                       Load(d, &terms.normal[D - 1][lane]), Zero(d)};
  Floats gap = Load(d, &terms.gap[lane]);
  if constexpr (kPass == Pass::relax) {
    const Columns shift = difference(gather(work.shifts, b), gather(work.shifts, a));
    gap = Add(Load(d, &terms.anchored_gap[lane]), dot<D>(shift, normal));
    Store(gap, d, &terms.gap[lane]);
  }
  // A pair that is still apart may close its gap within a substep, and no more.
  const auto apart = Gt(gap, Zero(d));
  Floats allowance = IfThenElseZero(apart, Mul(gap, Set(d, work.softness.inverse_substep)));
  if constexpr (kPass == Pass::push) {
    const Floats push = Max(Mul(gap, Set(d, work.softness.rate)), Set(d, -work.softness.fastest_push));
    allowance = IfThenElse(apart, allowance, push);
  }

  const Columns velocity_a = gather(work.velocities, a), velocity_b = gather(work.velocities, b);
  const Floats parting = dot<D>(difference(velocity_b, velocity_a), normal), last = Load(d, &batch.impulse[lane]);
  Floats impulse = Sub(last, Mul(Load(d, &terms.mass[lane]), Add(parting, allowance)));
  if constexpr (kPass == Pass::push)
    impulse = Mul(impulse, IfThenElse(apart, Set(d, 1), Set(d, 1 - work.softness.give)));
  impulse = IfThenElseZero(Gt(impulse, Zero(d)), impulse);
  Store(impulse, d, &batch.impulse[lane]);
  scatter(moved<D>(velocity_a, normal, Mul(Sub(last, impulse), velocity_a.w)), work.velocities, a);
  scatter(moved<D>(velocity_b, normal, Mul(Sub(impulse, last), velocity_b.w)), work.velocities, b);
}

// `work` is a copy, so the compiler knows that no store changes it.
template <int D, Pass kPass>
HWY_NOINLINE void run(const PairWork<D> work) {
  for (std::size_t i = 0; i < work.count; ++i) {
    for (int lane = 0; lane < kLanes; lane += kWidth) {
      if constexpr (kPass == Pass::prepare) {
        prepare(work, work.batches[i], work.terms[i], lane);
      } else {
        solve<D, kPass>(work, work.batches[i], work.terms[i], lane);
      }
    }
  }
}

template <int D>
HWY_INLINE void run(Pass pass, const PairWork<D>& work) {
  if (pass == Pass::prepare) run<D, Pass::prepare>(work);
  if (pass == Pass::push) run<D, Pass::push>(work);
  if (pass == Pass::relax) run<D, Pass::relax>(work);
}

void run_on_discs(Pass pass, const PairWork<2>& work) { run(pass, work); }
void run_on_balls(Pass pass, const PairWork<3>& work) { run(pass, work); }

}  // namespace carom::bodies::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace carom::bodies {

HWY_EXPORT(run_on_discs);
HWY_EXPORT(run_on_balls);

void run_pass(Pass pass, const PairWork<2>& work) { HWY_DYNAMIC_DISPATCH(run_on_discs)(pass, work); }
void run_pass(Pass pass, const PairWork<3>& work) { HWY_DYNAMIC_DISPATCH(run_on_balls)(pass, work); }

}  // namespace carom::bodies
#endif
