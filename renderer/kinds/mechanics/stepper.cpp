// The smooth part of stepping. interruptions.cpp has what happens between steps.
#include "renderer/kinds/mechanics/stepper.hpp"

#include <fmt/core.h>

#include <numeric>

#include "protocol/base/playback_time.hpp"
#include "renderer/engine/parallel.hpp"

namespace carom::mechanics {
namespace {

constexpr double kShortestStep = 2e-13;  // A step shorter than this share of the time would be lost in its rounding.
constexpr int kMostStepsInTick = 200'000;
constexpr std::size_t kMostImplicitLanes = 128;  // The implicit method's memory grows as the square of their number.

// Roughly how many explicit steps an implicit one costs.
int implicit_cost(const System& system) {
  return static_cast<int>(3 + system.count + system.count * system.count / 16);
}

// After this many very short steps in a row, one coarse step is taken, so that chatter cannot stall a run.
int most_chatter(const System& system) { return 32 + 4 * static_cast<int>(system.count); }

}  // namespace

void Stepper::bind(const Model& model, const Group& group, GroupState& state) {
  system_.bind(model, group, state);
  is_prepared_ = false;
  const std::size_t size = dynamics_.largest_size();
  if (y_.size() < size) y_.resize(size);
  f_.resize(y_.size());
}

// Most calls only read the step under way, and need none of this.
void Stepper::prepare() {
  if (!std::exchange(is_prepared_, true)) dynamics_.reread();
}

bool Stepper::is_renewal_due() {
  return system_.group->has_recurrence && progress().until >= grid_time() && progress().renewed_at < progress().until;
}

void Stepper::advance(double time, const std::stop_token& stop) {
  while (needs_step(time)) {
    if (stop.stop_requested()) stop_if_asked(stop);
    take_step(time);
  }
}

// A group leaves for good at its first step that is not plain, so one that is hard holds up none of the others.
void Stepper::advance_together(const Model& model, std::span<const Group> groups, std::span<GroupState> states,
                               double time, const std::stop_token& stop) {
  constexpr std::size_t kFewestLanes = 4;
  std::vector<std::size_t> waiting(groups.size()), batched;
  std::iota(waiting.begin(), waiting.end(), 0);
  while (waiting.size() >= kFewestLanes) {
    stop_if_asked(stop);
    batch_.clear();
    batched.clear();
    for (; !waiting.empty() && batched.size() < ExplicitBatch::kMostLanes; waiting.pop_back()) {
      const std::size_t i = waiting.back();
      if (states[i].progress.until >= time) continue;
      if (!batched.empty() && groups[i].members.front().law != groups[batched.front()].members.front().law) break;
      bind(model, groups[i], states[i]);
      if (!is_plain() || !needs_step(time) || !is_plain()) continue;
      batch_.add(system_, first_end(step_limit()));
      batched.push_back(i);
    }
    if (batched.size() < kFewestLanes) continue;
    batch_.run();
    for (std::size_t lane = 0; lane < batched.size(); ++lane) {
      bind(model, groups[batched[lane]], states[batched[lane]]);
      explicit_.offer(&batch_, lane);
      take_step(time);
      explicit_.offer(nullptr);
      waiting.push_back(batched[lane]);
    }
  }
}

// Whether it is one free particle under formulas, which the explicit method steps.
bool Stepper::is_plain() {
  const Law& law = system_.law(0);
  const GroupState::Progress& now = progress();
  return !system_.group->is_joined && law.accelerates() && !law.terms.empty() && law.friction_axes == 0 &&
         step().at.size == kRows && !system_.lane(0).stopped && !now.is_stiff && !now.has_stale_slopes &&
         now.chatter == 0;
}

// Deals with all that happens by `time` within the step under way, and returns whether that falls short.
bool Stepper::needs_step(double time) {
  for (GroupState::Progress& now = progress();;) {
    if (const double change = watcher_.next_change(); change <= std::min(time, now.until)) {
      watcher_.apply_changes(change);
      if (watcher_.due.empty()) continue;
      now.until = change;
      interrupt();
    } else if (now.until <= time && now.is_interrupted) {
      interrupt();
    } else if (now.until >= time) {
      return false;
    } else if (now.is_after_edit) {
      watcher_.observe(now.until);
      now.is_after_edit = false;
      if (!watcher_.due.empty()) interrupt();
    } else if (is_renewal_due()) {
      interrupt();
    } else {
      return true;
    }
  }
}

void Stepper::take_step(double target) {
  GroupState::Progress& now = progress();
  const double start = now.until, grain = system_.grain();
  prepare();
  if (!keeps_pace()) return interrupt();

  const bool has_turned = dynamics_.has_friction() && settler_.steer(step().y1());
  if (std::exchange(now.has_stale_slopes, false) || has_turned) dynamics_.evaluate(start, step().y1(), step().f1());
  step().roll();
  std::fill(step().y0() + kRows * system_.count, step().y0() + step().at.size, 0);

  now.is_coarse = now.chatter > most_chatter(system_);
  const double limit = step_limit();
  if (system_.group->is_exact) {
    set_end(limit);
    std::copy_n(step().y0(), 2 * step().at.stride, step().y1());
  } else if (!integrate(limit, target)) {
    return interrupt();
  }

  const Guards::Cause cause = guards_.search();
  const double length = now.until - start;
  now.is_interrupted = cause != Guards::Cause::none || now.is_coarse;

  if (now.is_coarse) {
    now.chatter = most_chatter(system_) - 2;
  } else if (length >= kShortestFlight * grain) {
    now.chatter = 0;
  } else if (cause == Guards::Cause::motion) {
    ++now.chatter;
  }
  if (system_.has_fixed_steps()) warn_of_instability();
  watcher_.plan();
}

// Free flight would allow any step, but the searches within one need it to be of the order of the run's length.
double Stepper::step_limit() {
  GroupState::Progress& now = progress();
  const double grain = system_.grain();
  const double limit = now.until + (now.is_coarse ? grain : std::max(1000 * grain, (now.until - now.origin) / 8));
  if (!system_.has_fixed_steps() && !system_.group->has_recurrence) return limit;
  while (grid_time() <= now.until) ++now.grid;
  return system_.has_fixed_steps() ? grid_time() : std::min(limit, grid_time());
}

double Stepper::first_end(double limit) {
  const double start = progress().until;
  const double length = std::max(progress().next_length, kShortestStep * std::max(start, system_.grain()));
  return start + length * 1.001 >= limit ? limit : start + length;
}

void Stepper::set_end(double end) {
  Step::Header& at = step().at;
  const double dt = system_.model->dt;
  const bool is_whole = system_.has_fixed_steps() && end == grid_time() &&
                        at.start == progress().origin + static_cast<double>(progress().grid - 1) * dt;
  at.end = end;
  at.length = is_whole ? dt : end - at.start;
  at.has_corrections = false;
}

// Returns the step's error as a share of the tolerance. A fixed step has none, unless it goes beyond all bounds.
double Stepper::attempt(bool is_dense) {
  const bool is_fixed = system_.has_fixed_steps(), is_implicit = progress().is_stiff;
  if (is_fixed) fixed_step_.take();
  const double error = is_fixed ? 0 : is_implicit ? implicit_.attempt() : explicit_.attempt();
  if (!is_bounded(step(), system_.count) || std::isnan(error)) return kNever;
  if (error > 1) return error;
  // This error makes the next try as long as the steepness allows.
  if (const double gentle = is_fixed ? step().at.length : guards_.gentle_length(); gentle < step().at.length)
    return std::pow(step().at.length / gentle, is_implicit ? 4 : 8);
  if (!is_fixed && !is_implicit && is_dense) explicit_.refine();
  if (!system_.group->layout.links.empty()) {
    if (dynamics_.constraints.project_positions(step().y1())) return kNever;
    dynamics_.constraints.project_velocities(step().y1());
    for (std::size_t lane = 0; lane < system_.count; ++lane) {
      if (system_.law(lane).accelerates()) system_.set_first(step().f1(), lane, system_.second(step().y1(), lane));
    }
  }
  if (is_implicit) implicit_.refine();
  progress().has_stale_slopes = is_implicit;
  return error;
}

// Motion is stiff if an implicit step can be so much longer that it pays, and the way to know is to try one. That is
// done ever more rarely while it fails.
bool Stepper::try_implicit_step(double limit) {
  GroupState::Progress& now = progress();
  const int cost = implicit_cost(system_);
  if (now.is_stiff || system_.has_fixed_steps() || system_.count > kMostImplicitLanes) return false;
  if (now.steps_of_method < std::max(now.steps_before_trial, 8 * cost)) return false;
  now.steps_before_trial = std::min(2 * now.steps_of_method, 256 * cost);
  now.steps_of_method = 0;
  if (now.until + cost * now.next_length > limit) return false;
  set_end(now.until + cost * now.next_length);
  now.is_stiff = true;
  const double error = attempt(true);
  now.is_stiff = error <= 1;
  if (now.is_stiff) choose_next_step(error);
  return error <= 1;
}

void Stepper::choose_next_step(double error) {
  GroupState::Progress& now = progress();
  if (system_.has_fixed_steps()) {
    now.next_length = error <= 1 ? std::min(2 * now.next_length, system_.model->dt) : step().at.length / 2;
    return;
  }
  const double root = std::sqrt(std::sqrt(error));
  now.next_length = step().at.length * std::clamp(0.9 / (now.is_stiff ? root : std::sqrt(root)), 0.2, 8.0);
  if (error <= 1) ++now.steps_of_method;
  if (!now.is_stiff || now.next_length * implicit_.quickest_rate() > 2 * implicit_cost(system_)) return;
  if (now.steps_of_method > 16) now.steps_before_trial = 0;
  now.is_stiff = false;
  now.steps_of_method = 0;
}

// Returns false, with the failures noted, if no step can be had. A fixed step is cut only to find that moment.
bool Stepper::integrate(double limit, double target) {
  GroupState::Progress& now = progress();
  const Group& group = *system_.group;
  const double start = now.until, shortest = kShortestStep * std::max(start, system_.grain());
  if (try_implicit_step(limit)) return true;
  const bool is_searched = system_.model->ground || group.sides + group.watches > 0 || group.has_flows ||
                           group.has_moving_paths || dynamics_.has_friction() || dynamics_.has_ropes();
  for (bool is_retry = false;; is_retry = true) {
    const double length = std::max(now.next_length, shortest);
    set_end(is_retry ? std::min(start + length, limit) : first_end(limit));
    const double error = attempt(is_searched || step().at.end > target);
    choose_next_step(error);
    if (error <= 1 && is_retry && !system_.has_fixed_steps()) now.next_length = std::min(now.next_length, length);
    // A step that the limit has cut says little about the next.
    if (error <= 1 && !is_retry && step().at.end == limit) now.next_length = std::max(now.next_length, length);
    if (error <= 1) return true;
    // Shorter steps would be stable, and would carry a particle that has been flung away on for ever.
    const bool has_run_away = system_.has_fixed_steps() &&
                              std::any_of(step().y0(), step().y0() + 6 * system_.count,
                                          [](double value) { return std::abs(value) > 1e-20 * Dynamics::kRunaway; });
    if (length > shortest && !has_run_away) continue;
    if (error < kNever && is_harmless_leap()) return true;
    abandon_step();
    return false;
  }
}

// No step resolves a sudden change of force, or the start of sqrt(t). But unlike a singularity, these change the motion
// by next to nothing within the shortest one.
bool Stepper::is_harmless_leap() {
  Step& taken = step();
  for (std::size_t lane = 0; lane < system_.count; ++lane) {
    const std::size_t row = system_.law(lane).accelerates() ? 3 * system_.count : 0;
    const Place before = system_.first(taken.y0() + row, lane), after = system_.first(taken.y1() + row, lane);
    if (!system_.law(lane).is_path() && !(glm::distance(before, after) <= 1e-6 * glm::length(before) + 1e-9))
      return false;
  }
  return true;
}

void Stepper::warn_of_instability() {
  constexpr std::size_t kCrowd = 16;  // A crowd is looked at once in as many steps, since instability lasts.
  if (system_.count >= kCrowd && progress().grid % kCrowd != 1) return;
  for (const std::size_t lane : fixed_step_.unstable_lanes()) {
    system_.lane(lane).is_unstable = true;
    const double time = step().at.start;
    const std::string fault = fmt::format(
        "{} cannot be trusted from t = {:.9g}: {} is unstable there with a step of {} s; use a smaller world.dt, or "
        "the integrator auto",
        system_.definition(lane).title(), time, spec::name_of(system_.model->method), system_.model->dt);
    system_.report(lane, time, system_.first(step().y0(), lane), system_.second(step().y0(), lane),
                   {.name = "unstable", .fault = fault});
  }
}

// Fixed steps are counted before a run starts. Adaptive ones can only be counted as they come.
bool Stepper::keeps_pace() {
  GroupState::Progress& now = progress();
  if (system_.has_fixed_steps() || ++now.counted_steps < kMostStepsInTick) return true;
  now.counted_steps = 0;
  if (now.until - std::exchange(now.counted_since, now.until) >= system_.model->time_scale / kTicksPerSecond)
    return true;
  blame_the_quickest([](std::size_t) {
    return fmt::format("its motion is so quick that a tick takes over {} steps; use a smaller world.time_scale",
                       kMostStepsInTick);
  });
  return false;
}

void Stepper::read(double time, State& into) {
  const Group& group = *system_.group;
  const GroupState& state = *system_.state;
  double *y = y_.data(), *f = f_.data();
  system_.read(time, y, f);
  if (!group.layout.links.empty() || group.has_flows) complete_reading(time, into);
  double unclaimed_work = state.progress.sudden_work;
  for (std::size_t lane = system_.count; lane-- > 0;) {  // Guests come last.
    const Group::Member& member = system_.member(lane);
    const Lane& own = system_.lane(lane);
    unclaimed_work += y[kWorkRow * system_.count + lane];
    if (member.is_guest) continue;
    Particle& particle = into.particles[member.particle];
    particle = {.motion = {system_.first(y, lane), system_.second(y, lane), system_.second(f, lane)},
                .born = member.born,
                .mass = system_.mass(lane),
                .work = std::exchange(unclaimed_work, 0),
                .color = own.color,
                .grounded = own.grounded,
                .has_friction = own.friction != Friction::none && (own.grounded || !own.slips()),
                .stopped = own.stopped,
                .is_unstable = own.is_unstable};
    if (system_.model->ground && !member.law->is_path())
      particle.motion.position.z = std::max(particle.motion.position.z, 0.0);
    for (std::size_t i = 0; i < member.law->switches.size(); ++i)
      particle.has_friction |= state.is_sliding[member.side(i)] != 0;
    if (state.triggers.empty()) continue;
    const Definition& definition = system_.definition(lane);
    std::copy_n(state.triggers.data() + member.first_trigger, definition.triggers.size(),
                into.triggers.data() + definition.first_trigger);
    std::copy_n(state.watches.data() + member.first_watch, definition.watches,
                into.watches.data() + definition.first_watch);
  }
}

// The dense output keeps the lengths only to its own accuracy, and knows nothing of tensions.
void Stepper::complete_reading(double time, State& into) {
  const LinkLayout& layout = system_.group->layout;
  double *y = y_.data(), *f = f_.data();
  prepare();
  if (!layout.links.empty()) {
    dynamics_.constraints.project_positions(y);
    dynamics_.constraints.project_velocities(y);
  }
  const std::vector<double> smooth(f, f + 6 * system_.count);
  dynamics_.evaluate(time, y, f);
  for (std::size_t i = 0; i < layout.links.size(); ++i)
    into.tensions[layout.sources[i]] = dynamics_.constraints.links()[i].tension;
  for (std::size_t lane = 0; lane < system_.count; ++lane) {
    if (system_.lane(lane).stopped) continue;
    if (system_.law(lane).gives == Law::Gives::velocity) {
      dynamics_.follow_rule(lane, time, y);
      system_.set_second(f, lane, dynamics_.given_accelerations[lane]);
    } else if (system_.law(lane).is_path() || progress().is_stiff) {
      system_.set_second(f, lane, system_.second(smooth.data(), lane));
    }
  }
}

}  // namespace carom::mechanics
