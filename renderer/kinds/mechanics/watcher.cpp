#include "renderer/kinds/mechanics/watcher.hpp"

#include "renderer/kinds/mechanics/settler.hpp"

namespace carom::mechanics {
namespace {

using Phase = Watch::Phase;
using Kind = Comparison::Kind;

constexpr double kInfinity = Range::kInfinity, kLeast = Range::kLeast;

// Sides touch when they are as close as the motion is accurate. Within the noise, they cannot be told apart at all.
double noise_at(double magnitude) { return 1e-12 * (1 + magnitude); }
double tolerance_at(double magnitude) { return 1e-8 * magnitude + 2 * noise_at(magnitude); }

// The gap a − b of one comparison, within the step.
struct Gap {
  template <class When>
  std::array<NumberAt<When>, 2> sides(When when) const {
    std::array<NumberAt<When>, 2> both;
    comparison.sides.run(system.variables(lane, when, comparison.sides.variables), both.data());
    return both;
  }

  template <class When>
  NumberAt<When> operator()(When when) const {
    const auto [a, b] = sides(when);
    return a - b;
  }

  double magnitude(double time) const {
    const auto [a, b] = sides(time);
    return std::isfinite(a - b) ? std::max(std::abs(a), std::abs(b)) : 0;
  }

  System& system;
  std::size_t lane;
  const Comparison& comparison;
};

// Finds one comparison's next change, from `from` to the end of the step.
class Search {
 public:
  Search(const Gap& gap, Watch& watch, double from)
      : gap_(gap),
        watch_(watch),
        start_(gap.system.state->step.at.start),
        from_(from),
        until_(gap.system.state->progress.until) {}

  void run() {
    watch_.next_time = kNever;
    if (is_plainly_idle()) return;
    if (gap_.comparison.kind == Kind::exceeds) return cross();
    // The median is not misled by a pole.
    std::array magnitudes{gap_.magnitude(start_), gap_.magnitude((start_ + until_) / 2), gap_.magnitude(until_)};
    std::ranges::sort(magnitudes);
    noise_ = noise_at(magnitudes[1]);
    tolerance_ = tolerance_at(magnitudes[1]);
    first_ = gap_(from_);
    if (watch_.phase == Phase::apart) return approach();
    watch_.phase == Phase::closing ? close_in() : part();
  }

 private:
  // Most steps are cleared by one enclosure.
  bool is_plainly_idle() const {
    const auto [a, b] = gap_.sides(Span{from_, until_});
    const Enclosure gap = a - b;
    const double clearance = 2 * tolerance_at(std::max(a.magnitude(), b.magnitude()));
    if (gap.low == 0 && gap.high == 0)
      return watch_.side == 0 && watch_.phase != Phase::starting && watch_.phase != Phase::closing &&
             (watch_.phase != Phase::apart || gap_.comparison.kind == Kind::exceeds);
    return watch_.phase == Phase::apart &&
           (watch_.side > 0 ? gap.low > clearance : watch_.side < 0 && gap.high < -clearance);
  }

  std::optional<double> exit(Range range) const {
    if (!range.contains(gap_(from_))) return from_;
    const std::optional<double> found = first_exit(gap_, range, {from_, until_});
    return found || range.contains(gap_(until_)) ? found : until_;
  }

  void change(std::optional<double> time, Phase phase) {
    watch_.next_time = time.value_or(kNever);
    watch_.next_phase = phase;
  }

  // Whether the gap has just gone through 0 from `side`, rather than jumped over it.
  bool has_crossed(double time, double side) const {
    const double gap = gap_(time);
    if (!(gap * side <= 0)) return false;
    if (std::abs(gap) <= 2 * tolerance_) return true;
    if (!(std::abs(gap) <= 1e5 * tolerance_)) return false;
    const double lately = std::max(time - 1e-9 * (until_ - start_) - 1e-15 * time, start_);
    return (gap_(Span{lately, time}).features & Enclosure::kJump) == 0;
  }

  // Whether what is left of the step is more than an instant.
  bool has_lasted() const { return until_ - from_ >= 1e-2 * gap_.system.state->step.at.length; }

  // Whether the gap keeps within `limit` of 0 at a few moments. Proving that for all of them would be slow.
  bool hugs(double limit) const {
    return std::ranges::all_of(std::array{0.0, 0.13, 0.37, 0.59, 0.83, 1.0},
                               [&](double share) { return std::abs(gap_(from_ + share * (until_ - from_))) <= limit; });
  }

  // Rounding can make a slow gap flicker as it passes 0, so one that has just done so must first get clear of the
  // noise. Where a link holds it at 0, as in hypot(x, z) < 1, the error of the dense output is noise too.
  void cross() {
    const bool is_linked = !gap_.system.group->layout.ends_at(gap_.lane).empty();
    if ((from_ > start_ || is_linked) && !std::isnan(watch_.side)) {
      const double magnitude = gap_.magnitude(from_),
                   noise = (is_linked ? 1e-9 * magnitude : 0) + noise_at(magnitude) / 100;
      const std::optional<double> clear = hugs(noise) ? std::nullopt : exit({-noise, noise});
      if (!clear) return;
      from_ = *clear;
    }
    change(exit(watch_.side > 0 ? Range{kLeast, kInfinity} : Range::toward(watch_.side - 1, 0, kInfinity)),
           Phase::apart);
  }

  void approach() {
    const double side = sign_of(first_);
    if (first_ == 0) return change(from_, Phase::met);
    const bool is_near = std::abs(first_) < tolerance_;
    if (is_near && std::abs(gap_(from_ + 1e-6 * (until_ - from_))) < std::abs(first_) && first_ * watch_.side > 0)
      return change(from_, Phase::closing);
    const auto time =
        exit(is_near ? Range::toward(side, kLeast, 2 * tolerance_) : Range::toward(side, tolerance_, kInfinity));
    if (!time) return;
    const double gap = std::abs(gap_(*time));
    if (has_crossed(*time, side) || gap <= noise_) return change(time, Phase::met);
    change(time, gap < tolerance_ ? Phase::closing : Phase::apart);
  }

  // The sides meet where the gap crosses 0 or, at a touch, where it is least.
  void close_in() {
    if (!(std::abs(first_) <= 2 * tolerance_)) return change(from_, Phase::apart);
    if (first_ * watch_.side <= 0) return change(from_, Phase::met);
    const double last = gap_(until_);
    if (has_lasted() && last == first_ && std::abs(last) > noise_) return change(from_, Phase::met);
    if (has_lasted() && last != 0 && std::max(std::abs(last), std::abs(gap_((from_ + until_) / 2))) <= noise_)
      return change(from_, Phase::faded);
    const auto time = exit(Range::toward(watch_.side, kLeast, 2 * tolerance_));
    if (time && has_crossed(*time, watch_.side)) return change(time, Phase::met);
    double low = from_, high = time.value_or(until_);
    for (int round = 0; round < 48; ++round) {
      const double third = (high - low) / 3;
      std::abs(gap_(high - third)) < std::abs(gap_(low + third)) ? low += third : high -= third;
    }
    if (time || std::abs(last) > std::abs(gap_(low)) + noise_) change(low, Phase::met);
  }

  void part() {
    const bool is_tight = watch_.phase == Phase::starting || watch_.phase == Phase::rebounding;
    const double limit = is_tight ? noise_ : 2 * tolerance_;
    if (!hugs(limit)) change(exit({-limit, limit}), Phase::apart);
    if (watch_.phase == Phase::starting && watch_.next_time == kNever &&
        until_ - from_ >= kShortestFlight * gap_.system.grain() &&
        std::abs(gap_(until_) - first_) <= 1e-15 * gap_.magnitude(from_)) {
      change(from_, Phase::met);
    }
  }

  const Gap& gap_;
  Watch& watch_;
  double start_, from_, until_;
  double first_ = 0, noise_ = 0, tolerance_ = 0;
};

// A jump onto equality is a meeting, and a jump over it is not. But an animated parameter moves by a jump at each tick.
Phase phase_after_jump(const Gap& gap, const Watch& watch, double time) {
  if (gap.comparison.kind == Kind::exceeds) return Phase::apart;
  const double value = gap(time);
  const bool is_level = std::abs(value) <= noise_at(gap.magnitude(time));
  switch (watch.phase) {
    case Phase::unseen:
      if (!is_level) return Phase::apart;
      return gap.comparison.kind == Kind::meets ? Phase::starting : Phase::rebounding;
    case Phase::apart:
    case Phase::closing:
      if (is_level || (gap.system.state->progress.is_after_edit && value * watch.side < 0)) return Phase::rebounding;
      return watch.phase;
    case Phase::met:
    case Phase::rebounding:
      if (is_level) return Phase::rebounding;
      return std::abs(value) <= tolerance_at(gap.magnitude(time)) && watch.phase == Phase::met ? Phase::met
                                                                                               : Phase::apart;
    default: return is_level ? watch.phase : Phase::apart;
  }
}

}  // namespace

// Calls `visit(lane, index, comparisons, watches)` for each trigger that can still fire.
template <class Visit>
void Watcher::for_each_trigger(Visit visit) {
  GroupState& state = *system_.state;
  for (std::size_t lane = 0; !state.triggers.empty() && lane < system_.count; ++lane) {
    const Group::Member& member = system_.member(lane);
    const auto& triggers = system_.definition(lane).triggers;
    for (std::size_t i = 0, first = member.first_watch; i < triggers.size() && !member.is_guest; ++i) {
      const std::span watches(state.watches.data() + first, triggers[i]->comparisons.size());
      first += watches.size();
      if (!system_.lane(lane).stopped && !state.triggers[member.first_trigger + i].spent) {
        visit(lane, i, triggers[i]->comparisons, watches);
      } else {
        for (Watch& watch : watches) watch.next_time = kNever;
      }
    }
  }
}

void Watcher::observe(double time) {
  for_each_trigger([&](std::size_t lane, std::size_t index, const auto& comparisons, std::span<Watch> watches) {
    for (std::size_t i = 0; i < watches.size(); ++i) {
      const Gap gap{system_, lane, comparisons[i]};
      // Typed positions give a rod its length only to rounding, and that makes neither side the greater.
      const bool is_level = watches[i].phase == Phase::unseen || watches[i].side == 0;
      const double value = gap(time), rounding = is_level ? 1e-15 * gap.magnitude(time) : 0;
      watches[i] = {.side = std::abs(value) <= rounding ? 0 : sign_of(value),
                    .phase = phase_after_jump(gap, watches[i], time)};
    }
    judge(lane, index, watches, time);
  });
}

void Watcher::plan() {
  for_each_trigger([&](std::size_t lane, std::size_t, const auto& comparisons, std::span<Watch> watches) {
    for (std::size_t i = 0; i < watches.size(); ++i)
      Search({system_, lane, comparisons[i]}, watches[i], system_.state->step.at.start).run();
  });
}

double Watcher::next_change() const {
  double next = kNever;
  for (const Watch& watch : system_.state->watches) next = std::min(next, watch.next_time);
  return next;
}

void Watcher::apply_changes(double time) {
  for_each_trigger([&](std::size_t lane, std::size_t index, const auto& comparisons, std::span<Watch> watches) {
    bool has_changed = false;
    for (std::size_t i = 0; i < watches.size(); ++i) {
      if (watches[i].next_time > time) continue;
      const Gap gap{system_, lane, comparisons[i]};
      watches[i].side = sign_of(gap(time));
      watches[i].phase = watches[i].next_phase;
      has_changed = true;
      Search(gap, watches[i], time).run();
    }
    if (has_changed) judge(lane, index, watches, time);
  });
}

// Fires the event if its condition has just turned true. Rounding can make a condition flicker as it changes, so it
// must have been false for more than an instant.
void Watcher::judge(std::size_t lane, std::size_t index, std::span<const Watch> watches, double time) {
  const Trigger& trigger = *system_.definition(lane).triggers[index];
  TriggerState& state = system_.state->triggers[system_.member(lane).first_trigger + index];
  truths_.clear();
  for (std::size_t i = 0; i < watches.size(); ++i) {
    const bool is_met = watches[i].phase == Phase::met || watches[i].phase == Phase::rebounding;
    truths_.push_back(trigger.comparisons[i].kind == Kind::exceeds ? watches[i].side > 0 : is_met);
  }
  const bool holds = formula::is_true(trigger.logic(truths_.data()));
  if (holds == std::exchange(state.holds, holds)) return;
  if (!holds) state.false_since = time;
  if (!holds || time - state.false_since <= 1e-13 * std::max(time, 1e3 * system_.grain())) return;

  const bool is_runaway = time - std::exchange(state.fired_at, time) < kShortestFlight * system_.grain() * 0.9;
  state.spent = !trigger.repeats;
  if (trigger.color) system_.lane(lane).color = *trigger.color;
  if (!trigger.assignments.empty()) due.push_back({lane, &trigger, is_runaway});
  const double* values = system_.variables(lane, time, kPositionBits | kVelocityBits);
  system_.report(lane, time, place_at(values + kPosition), place_at(values + kVelocity),
                 {.name = trigger.name, .pauses = trigger.pauses});
}

}  // namespace carom::mechanics
