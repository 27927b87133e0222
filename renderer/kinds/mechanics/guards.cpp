#include "renderer/kinds/mechanics/guards.hpp"

#include <numeric>

#include "protocol/base/cloned.hpp"

namespace carom::mechanics {
namespace {

using formula::square;

constexpr double kInfinity = Range::kInfinity;

double scaled(double value, double factor) { return value * factor; }
Enclosure scaled(const Enclosure& value, double factor) { return value * Enclosure::of(factor); }

// A cubic lies within a quarter of its ends' departures from its chord.
CAROM_CLONED bool may_dip(const double* z0, const double* z1, const double* v0, const double* v1, double h,
                          std::size_t count) {
  std::int64_t dips = 0;
#pragma omp simd reduction(+ : dips)
  for (std::size_t i = 0; i < count; ++i) {
    const double rise = z1[i] - z0[i], sag = (std::abs(h * v0[i] - rise) + std::abs(h * v1[i] - rise)) / 4;
    dips += (z0[i] < z1[i] ? z0[i] : z1[i]) < sag ? 1 : 0;
  }
  return dips > 0;
}

}  // namespace

// Rounding can leave the quantity just outside at the start. It then only must not go further.
template <class Quantity>
void Guards::watch(const Quantity& quantity, Range range, Cause cause) {
  if (system_.state->progress.is_coarse && cause == Cause::motion) return;
  if (range.contains(quantity(span_))) return;
  const double start = quantity(span_.from);
  if (!std::isnan(range.low)) range = {std::fmin(range.low, start), std::fmax(range.high, start)};
  const std::optional<double> exit = first_exit(quantity, range, span_);
  if (!exit) return;
  span_.to = *exit;
  cause_ = cause;
}

void Guards::watch_switch(std::size_t lane, std::size_t index) {
  const Switch& one = system_.law(lane).switches[index];
  if (system_.state->is_sliding[system_.member(lane).side(index)]) return;
  watch([&](auto when) { return one.guard(system_.law_inputs(lane, when, one.guard.variables)); },
        system_.range_of_side(lane, index), one.order == 0 ? Cause::time : Cause::motion);
}

// Marks the lanes in which a switch's guard ends the step on another side. A batch finds those cheaply.
void Guards::sift(Group::Batch batch, std::size_t index) {
  const Switch& one = system_.law(batch.first).switches[index];
  Step& step = system_.state->step;
  const bool is_alike =
      one.order == 0 && (one.guard.variables >> kMass & 1) == 0 && (one.guard.variables >> kSides) == 0;
  const double* sides = &system_.state->sides[system_.member(batch.first).side(index)];
  ends_.resize(batch.count);
  dynamics_.run_batch(one.guard, {batch.first, is_alike ? 1 : batch.count}, step.at.end, step.y1(),
                      std::array{ends_.data()}.data());
  for (std::size_t i = 0; i < (is_alike ? 1 : batch.count); ++i) {
    if (!one.counts && sides[i] * ends_[i] > 0) continue;
    if (system_.range_of_side(batch.first + i, index).contains(ends_[i])) continue;
    for (std::size_t lane = i; lane < (is_alike ? batch.count : i + 1); ++lane) suspects_.push_back(batch.first + lane);
  }
}

// A fixed step is searched only in the lanes where some guard ends on another side.
void Guards::watch_switches(Group::Batch batch) {
  const Law& law = system_.law(batch.first);
  const bool is_sifted = system_.has_fixed_steps() && !law.is_path();
  suspects_.resize(is_sifted ? 0 : batch.count);
  std::iota(suspects_.begin(), suspects_.end(), batch.first);
  for (std::size_t i = 0; is_sifted && i < law.switches.size(); ++i) sift(batch, i);
  for (const std::size_t lane : suspects_) {
    for (std::size_t i = 0; !system_.lane(lane).stopped && i < law.switches.size(); ++i) watch_switch(lane, i);
  }
}

void Guards::watch_path(std::size_t lane) {
  constexpr double kLargest = std::numeric_limits<double>::max();
  watch(
      [&](auto when) {
        const auto* values = system_.variables(lane, when, kPositionBits);
        return values[kPosition] + values[kPosition + 1] + values[kPosition + 2];
      },
      {-kLargest, kLargest}, Cause::time);
}

// Error control sees only what its samples do, so a step could leap over a narrow pulse or barrier.
double Guards::gentle_length() {
  const Step::Header& at = system_.state->step.at;
  double length = at.length;
  for (std::size_t lane = 0; system_.group->is_steep && lane < system_.count; ++lane) {
    const formula::Program& program = system_.law(lane).frozen;
    while (system_.law(lane).is_steep && !system_.lane(lane).stopped && length > 1e-3 * system_.grain()) {
      Enclosure results[9];
      program.run(system_.law_inputs(lane, Span{at.start, at.start + length}, program.variables), results);
      if (((results[0].features | results[1].features | results[2].features) & Enclosure::kSteep) == 0) break;
      length /= 2;
    }
  }
  return length;
}

void Guards::watch_ground() {
  Step& step = system_.state->step;
  const std::size_t count = system_.count, z = 2 * count;
  if (!step.at.has_corrections &&
      !may_dip(step.y0() + z, step.y1() + z, step.f0() + z, step.f1() + z, step.at.length, count))
    return;
  for (std::size_t lane = 0; lane < count; ++lane) {
    const Lane& own = system_.lane(lane);
    if (!own.grounded && !own.stopped && !system_.law(lane).is_path())
      watch(step.curve(z + lane), {-system_.leeway(lane), kInfinity});
  }
}

// A rope that has just gone slack is within the error of its length for a while.
void Guards::watch_ropes() {
  const std::vector<Link>& links = system_.group->layout.links;
  for (std::size_t i = 0; i < links.size(); ++i) {
    if (system_.state->is_taut[i]) continue;
    const auto squared_distance = [&](auto when) {
      const auto* values = system_.variables(links[i].from, when, kPositionBits) + kPosition;
      const std::array from{values[0], values[1], values[2]};
      values = system_.variables(links[i].to, when, kPositionBits) + kPosition;
      return square(values[0] - from[0]) + square(values[1] - from[1]) + square(values[2] - from[2]);
    };
    watch(squared_distance, {0, square(links[i].length * (1 + 2e-10))});
  }
}

void Guards::watch_slip(std::size_t lane) {
  Step& step = system_.state->step;
  const Lane& own = system_.lane(lane);
  const bool creeps = own.friction == Friction::creeping;
  if (!creeps && system_.has_fixed_steps() && glm::dot(system_.second(step.y1(), lane), own.heading) > 0) return;
  const Place axes = system_.friction_axes(lane);
  const auto part = [&](int axis, Place factors, auto when) {
    return scaled(step.curve((3 + axis) * system_.count + lane)(when), factors[axis]);
  };
  watch([&](auto when) { return part(0, own.heading, when) + part(1, own.heading, when) + part(2, own.heading, when); },
        {creeps ? -1e-9 * own.grip * system_.grain() : 0, kInfinity});
  if (!creeps) return;
  watch(
      [&](auto when) {
        return square(part(0, axes, when)) + square(part(1, axes, when)) + square(part(2, axes, when));
      },
      {0, square(4 * system_.creep(lane))});
}

Guards::Cause Guards::search() {
  const Group& group = *system_.group;
  Step& step = system_.state->step;
  span_ = {step.at.start, step.at.end};
  cause_ = Cause::none;
  for (const Group::Batch batch : group.batches) {
    if (!system_.law(batch.first).switches.empty()) watch_switches(batch);
  }
  for (std::size_t lane = 0; group.has_moving_paths && lane < system_.count; ++lane) {
    if (system_.law(lane).is_path() && !system_.lane(lane).stopped && !system_.definition(lane).fixed) watch_path(lane);
  }
  if (system_.model->ground && !group.is_exact) watch_ground();
  watch_ropes();
  for (std::size_t lane = 0; dynamics_.has_friction() && lane < system_.count; ++lane) {
    if (system_.lane(lane).slips()) watch_slip(lane);
  }
  for (std::size_t i = kRows * system_.count; i < step.at.size; ++i) {
    if (!system_.has_fixed_steps() || step.f1()[i] < 0) watch(step.slope(i), {0, kInfinity});
  }
  system_.state->progress.until = span_.to;
  return cause_;
}

}  // namespace carom::mechanics
