#include "renderer/kinds/mechanics/stepper.hpp"

#include <fmt/core.h>

#include <utility>

#include "protocol/base/text.hpp"

namespace carom::mechanics {
namespace {

constexpr int kHalvings = 42;

// A step is split this often for each particle or event, and then finished coarsely, so chatter cannot stall a run.
constexpr std::size_t kMostSplits = 8;

bool differ(Formula::Verdict a, Formula::Verdict b) { return a.sides != b.sides || a.holds != b.holds; }

}  // namespace

Stepper::Stepper(const Model& model, const Group& group, State& state, std::vector<Firing>& firings)
    : model_(model),
      group_(group),
      state_(state),
      firings_(firings),
      count_(group.members.size()),
      integrator_(model, group, state.particles),
      now_(count_),
      next_(count_) {
  for (std::size_t lane = 0; lane < count_; ++lane) now_.set(lane, particle(lane).motion);
}

void Stepper::finish() {
  for (std::size_t lane = 0; lane < count_; ++lane) particle(lane).motion = now_[lane];
}

void Stepper::settle(double time) {
  for (std::size_t lane = 0; lane < count_; ++lane) {
    Motion motion = now_[lane];
    const bool is_below = model_.ground && motion.position.z < 0;
    if (is_below) motion.position.z = 0;
    particle(lane).grounded =
        model_.ground && motion.position.z == 0 && (motion.velocity.z <= 0 || (is_below && group_.follows_paths));
    if (particle(lane).grounded) {
      motion.velocity.z = 0;
      motion.acceleration.z = is_below ? 0 : std::max(motion.acceleration.z, 0.0);
    }
    now_.set(lane, motion);
  }
  integrator_.reread_flags();
  integrator_.accelerate(now_, time);
  if (!now_.is_valid(false)) stop(integrator_.diagnose(now_, {time, 0, time}), time);
  for (std::size_t lane = 0; lane < count_; ++lane) {
    for (std::size_t trigger = 0; trigger < definition(lane).triggers.size(); ++trigger) {
      // At the start nothing has been crossed yet, and `==` must not be looked at twice.
      const bool is_new = watch(lane, trigger).verdict.sides == 0;
      if (is_new || judge(lane, trigger, now_, time).sides != watch(lane, trigger).verdict.sides)
        observe(lane, trigger, now_, time);
    }
  }
}

void Stepper::step(Interval interval) {
  integrator_.step(now_, next_, interval);
  if (group_.has_triggers || integrator_.has_grounded() || !next_.is_valid(model_.ground)) {
    for (std::size_t lane = 0; lane < count_; ++lane) {
      if (!is_interrupted(lane, next_) && !is_eventful(lane, interval.end)) continue;
      if (group_.is_indivisible()) return step_in_parts(interval);
      step_alone(lane, interval);
    }
  }
  accept();
}

void Stepper::accept() {
  std::swap(now_, next_);
  if (!integrator_.has_grounded()) return;
  bool any_lifted = false;
  for (std::size_t lane = 0; lane < count_; ++lane) {
    if (now_.position(lane).z > 0 || now_.velocity(lane).z > 0)
      any_lifted = std::exchange(particle(lane).grounded, false) || any_lifted;
  }
  if (any_lifted) integrator_.reread_flags();
}

bool Stepper::comes_to_rest(std::size_t lane, const Lanes& to) {
  if (!particle(lane).grounded || !integrator_.has_friction(lane)) return false;
  const Point sliding{now_.velocity(lane)};
  return sliding != Point{} && glm::dot(Point{to.velocity(lane)}, sliding) <= 0;
}

bool Stepper::is_interrupted(std::size_t lane, const Lanes& to) {
  return !is_finite(to[lane]) || (model_.ground && to.position(lane).z < 0) || comes_to_rest(lane, to);
}

bool Stepper::any_interrupted(const Lanes& to) {
  for (std::size_t lane = 0; lane < count_; ++lane) {
    if (is_interrupted(lane, to)) return true;
  }
  return false;
}

bool Stepper::is_eventful(std::size_t lane, double time) {
  for (std::size_t trigger = 0; trigger < definition(lane).triggers.size(); ++trigger) {
    if (differ(judge(lane, trigger, next_, time), watch(lane, trigger).verdict)) return true;
  }
  return false;
}

// Stepping a particle alone keeps the search for its moment from stepping all its neighbours.
void Stepper::step_alone(std::size_t lane, Interval interval) {
  particle(lane).motion = now_[lane];
  const Group one(model_, state_.particles, {group_.members[lane]});
  Stepper alone(model_, one, state_, firings_);
  alone.step_in_parts(interval);
  next_.set(lane, alone.now_[0]);
  integrator_.reread_flags();
}

// Finds when `has_happened(trial_, time)` turns true, after `from` and by the interval's end. It leaves trial_ there.
template <class Test>
Stepper::Bracket Stepper::bisect(Interval interval, double from, Test has_happened) {
  trial_ = now_;
  Bracket bracket{from, interval.length};
  for (int halving = 0; halving < kHalvings; ++halving) {
    const double middle = (bracket.before + bracket.after) / 2;
    integrator_.step(now_, trial_, interval.first(middle));
    (has_happened(trial_, interval.first(middle).end) ? bracket.after : bracket.before) = middle;
  }
  integrator_.step(now_, trial_, interval.first(bracket.after));
  return bracket;
}

void Stepper::step_in_parts(Interval interval) {
  for (std::size_t splits = 0; interval.length > 0; ++splits) {
    integrator_.step(now_, next_, interval);
    const bool interrupted = any_interrupted(next_);
    Bracket interruption{0, interval.length};
    if (interrupted && splits < kMostSplits * count_) {
      interruption = bisect(interval, 0, [&](const Lanes& to, double) { return any_interrupted(to); });
      next_ = trial_;
    }
    const Integrator::Failures failures =
        next_.is_valid(false) ? Integrator::Failures{} : integrator_.diagnose(now_, interval.first(interruption.after));
    const Interval part = interval.first(failures.empty() ? interruption.after : interruption.before);
    if (!failures.empty()) {
      next_ = now_;
      if (part.length > 0) integrator_.step(now_, next_, part);
    }

    std::vector<std::size_t> resting;
    for (std::size_t lane = 0; lane < count_; ++lane) {
      if (comes_to_rest(lane, next_)) resting.push_back(lane);
    }
    for (std::size_t lane = 0; lane < count_ && part.length > 0; ++lane) {
      for (std::size_t trigger = 0; trigger < definition(lane).triggers.size(); ++trigger)
        find_events(lane, trigger, part);
    }
    for (const std::size_t lane : resting) next_.set(lane, {next_.position(lane), {0, 0, next_.velocity(lane).z}});
    accept();
    if (!interrupted) return;
    stop(failures, part.end);
    settle(part.end);
    interval = interval.after(part.length);
  }
}

void Stepper::stop(const Integrator::Failures& failures, double time) {
  if (failures.empty()) return;
  for (const auto& [lane, reason] : failures) {
    const Place last = is_finite(now_.position(lane)) ? now_.position(lane) : definition(lane).position;
    now_.set(lane, {last});
    particle(lane).stopped = true;
    Event event = event_of(lane, now_[lane], time);
    event.name = "stopped";
    event.fault = fmt::format("particle {} ({}) stopped at t = {:.9g}: {}", event.id, excerpt(definition(lane).name),
                              time, reason);
    firings_.push_back({std::move(event), Firing::kFault});
  }
  integrator_.reread_flags();
  integrator_.accelerate(now_, time);
}

Formula::Verdict Stepper::judge(std::size_t lane, std::size_t trigger, const Lanes& lanes, double time) {
  const Watch& watched = watch(lane, trigger);
  if (watched.spent || particle(lane).stopped) return watched.verdict;
  const auto values =
      variables_of(time - particle(lane).born, lanes.position(lane), lanes.velocity(lane), definition(lane).mass);
  return definition(lane).triggers[trigger].when.judge(values, watched.verdict.sides);
}

// A condition can change only where one of its comparisons does, so those moments are visited in turn. That finds even
// one which holds for less than a step, such as x > 1 && x < 1.0001.
void Stepper::find_events(std::size_t lane, std::size_t trigger, Interval interval) {
  double from = 0;
  for (std::size_t visits = 0; visits < kMostSplits && from < interval.length; ++visits) {
    const Formula::Verdict last = watch(lane, trigger).verdict, at_end = judge(lane, trigger, next_, interval.end);
    if (!differ(at_end, last)) return;
    from = bisect(interval, from, [&](const Lanes& to, double time) {
             const Formula::Verdict verdict = judge(lane, trigger, to, time);
             return at_end.sides != last.sides ? verdict.sides != last.sides : verdict.holds != last.holds;
           }).after;
    observe(lane, trigger, trial_, interval.first(from).end);
  }
  if (from < interval.length) observe(lane, trigger, next_, interval.end);
}

// Fires the event if its condition has just turned true.
void Stepper::observe(std::size_t lane, std::size_t trigger, const Lanes& lanes, double time) {
  Watch& watched = watch(lane, trigger);
  const Formula::Verdict last = watched.verdict;
  watched.verdict = judge(lane, trigger, lanes, time);
  const bool fires = watched.verdict.holds && !last.holds;
  // A crossing is over as soon as it has been seen.
  if (last.sides != 0) watched.verdict = judge(lane, trigger, lanes, time);
  if (!fires) return;
  const Trigger& fired = definition(lane).triggers[trigger];
  watched.spent = !fired.repeats;
  if (fired.color) particle(lane).color = *fired.color;
  Event event = event_of(lane, lanes[lane], time);
  event.name = fired.name;
  event.pauses = fired.pauses;
  firings_.push_back({std::move(event), static_cast<int>(trigger)});
}

Event Stepper::event_of(std::size_t lane, const Motion& motion, double time) const {
  const Place r = motion.position, v = motion.velocity;
  return {.time = time,
          .id = definition(lane).id,
          .position = {r.x, r.y, model_.ground ? std::max(r.z, 0.0) : r.z},
          .velocity = {v.x, v.y, v.z}};
}

}  // namespace carom::mechanics
