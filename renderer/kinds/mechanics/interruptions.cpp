// The part of stepping that lies between steps: starts, impacts, events' new values, and stops.
#include <fmt/core.h>

#include "protocol/base/text.hpp"
#include "protocol/kinds/mechanics/mechanics.hpp"
#include "renderer/kinds/mechanics/forces.hpp"
#include "renderer/kinds/mechanics/stepper.hpp"

namespace carom::mechanics {

void Stepper::start(const State& from, double time, bool is_after_edit) {
  const Group& group = *system_.group;
  GroupState& state = *system_.state;
  state.progress = {.until = time,
                    .origin = time,
                    .next_length = system_.has_fixed_steps() ? system_.model->dt : system_.model->grain(time),
                    .renewed_at = -kNever,
                    .counted_since = time,
                    .is_after_edit = is_after_edit};
  state.sides.assign(group.sides, std::numeric_limits<double>::quiet_NaN());
  state.is_sliding.assign(group.sides, 0);
  state.lines.resize(group.has_recurrence ? system_.count : 0);
  for (const Link& link : group.layout.links) state.is_taut.push_back(!link.is_rope);
  std::ranges::fill(y_, 0);
  std::ranges::fill(f_, 0);
  for (std::size_t lane = 0; lane < system_.count; ++lane) {
    const Particle& particle = from.particles[system_.member(lane).particle];
    const Definition& definition = system_.definition(lane);
    state.lanes.push_back({.color = particle.color,
                           .grounded = particle.grounded,
                           .stopped = particle.stopped,
                           .is_unstable = particle.is_unstable});
    state.masses.push_back(definition.mass > 0 ? particle.mass : 1);
    system_.set_first(y_.data(), lane, particle.motion.position);
    system_.set_second(y_.data(), lane, particle.motion.velocity);
    system_.set_second(f_.data(), lane, particle.motion.acceleration);
    if (system_.member(lane).is_guest) continue;
    std::copy_n(from.triggers.data() + definition.first_trigger, definition.triggers.size(),
                back_inserter(state.triggers));
    std::copy_n(from.watches.data() + definition.first_watch, definition.watches, back_inserter(state.watches));
  }
  for (Watch& watch : state.watches) watch.next_time = kNever;
  is_prepared_ = true;
  settler_.note_crossings(time, y_.data());
  settle(time);
  state.progress.sudden_work = 0;  // The world counts the work of an edit.
  if (is_after_edit) return;
  watcher_.observe(time);
  if (!watcher_.due.empty()) interrupt();
}

void Stepper::interrupt() {
  const double time = progress().until;
  is_prepared_ = true;
  system_.read(time, y_.data(), f_.data());
  do {
    const double before = dynamics_.energy(y_.data());
    settler_.note_crossings(time, y_.data());
    for (const Watcher::Due& due : std::exchange(watcher_.due, {})) assign(due, time);
    settle(time);
    const double change = dynamics_.energy(y_.data()) - before;
    if (std::isfinite(change)) progress().sudden_work += change;
    watcher_.observe(time);
  } while (!watcher_.due.empty());
}

// Leaves a step of no length, from which the group can go on.
void Stepper::settle(double time) {
  double *y = y_.data(), *f = f_.data();
  if (is_renewal_due()) renew_recurrences(time);
  do {
    stop_failures(time);
    dynamics_.note_failures_in(&failures_);
    const bool is_consistent = settler_.settle(time, y, f, failures_);
    dynamics_.note_failures_in(nullptr);
    if (!is_consistent) progress().chatter = std::numeric_limits<int>::max();
    for (std::size_t lane = 0; system_.group->has_paths && lane < system_.count; ++lane) {
      if (system_.law(lane).is_path() && !system_.lane(lane).stopped &&
          !is_finite(system_.path_at(lane, time).position))
        failures_[lane] = dynamics_.reason_of_failure(lane, time, y);
    }
  } while (!failures_.empty());
  std::fill(y + kRows * system_.count, y + dynamics_.size(), 0);
  step().hold(time, y, f, dynamics_.size(), !system_.has_fixed_steps() && !system_.group->is_exact);
  progress().is_interrupted = progress().is_coarse = false;
}

// Along an axis whose formula reads the position, the particle goes straight to the next step's place, and the
// derivatives are those of that polygon.
void Stepper::renew_recurrences(double time) {
  const double dt = system_.model->dt;
  const bool is_first = std::exchange(progress().renewed_at, time) == -kNever;
  for (std::size_t lane = 0; lane < system_.count; ++lane) {
    if (system_.law(lane).recurrent_axes == 0) continue;
    Motion& line = system_.state->lines[lane];
    line.position = system_.first(y_.data(), lane);
    double next[3];
    system_.law(lane).rule.run(system_.law_inputs(lane, time + dt, y_.data()), next);
    const Place velocity = (place_at(next) - line.position) / dt;
    line.acceleration = is_first ? Place{} : (velocity - line.velocity) / dt;
    line.velocity = velocity;
  }
}

double Stepper::typed_energy_of(std::size_t lane) const {
  return typed_energy(*system_.model, system_.member(lane).particle, system_.first(y_.data(), lane),
                      system_.mass(lane));
}

void Stepper::assign(const Watcher::Due& due, double time) {
  const std::size_t lane = due.lane;
  const std::string name = excerpt(due.trigger->name);
  if (due.is_runaway)
    failures_[lane] = fmt::format("its event {} fires ever faster, as bounces do that die away", name);
  double* y = y_.data();
  for (const Assignment& assignment : due.trigger->assignments) {
    if (failures_.contains(lane)) return;
    const auto old = variables_of(time - system_.member(lane).born, system_.first(y, lane), system_.second(y, lane),
                                  system_.mass(lane));
    auto values = old;
    double speed = kNever;
    for (const auto& [variable, formula] : assignment) {
      values[variable] = formula(old);
      if (variable == kSpeed) speed = values[variable];
      if (std::abs(values[variable]) < Dynamics::kRunaway && (variable != kMass || values[variable] > 0)) continue;
      failures_[lane] = fmt::format("its event {} set {} to {}", name, kForceVariables[variable], values[variable]);
      return;
    }
    Place velocity = place_at(&values[kVelocity]);
    if (speed != kNever && velocity != Place{}) velocity *= speed / glm::length(velocity);
    const bool keeps_potential =
        place_at(&values[kPosition]) == place_at(&old[kPosition]) && values[kMass] == old[kMass];
    if (!keeps_potential) progress().sudden_work -= typed_energy_of(lane);
    system_.set_first(y, lane, place_at(&values[kPosition]));
    system_.set_second(y, lane, velocity);
    if (values[kMass] > 0) system_.state->masses[lane] = values[kMass];
    if (!keeps_potential) progress().sudden_work += typed_energy_of(lane);
    // A slow push must not be mistaken for coming to rest.
    if (velocity != place_at(&old[kVelocity])) system_.lane(lane).friction = Friction::none;
  }
}

void Stepper::stop_failures(double time) {
  for (const auto& [lane, reason] : std::exchange(failures_, {})) {
    if (const double energy = typed_energy_of(lane); std::isfinite(energy)) progress().sudden_work -= energy;
    Lane& own = system_.lane(lane);
    own = {.color = own.color, .stopped = true, .is_unstable = own.is_unstable};
    system_.set_second(y_.data(), lane, {});
    const std::string fault =
        fmt::format("{} stopped at t = {:.9g}: {}", system_.definition(lane).title(), time, reason);
    system_.report(lane, time, system_.first(y_.data(), lane), {}, {.name = "stopped", .fault = fault});
  }
}

// Goes back to the start of a step that could not be had, and finds which lanes are to blame.
void Stepper::abandon_step() {
  dynamics_.note_failures_in(&failures_);
  system_.has_fixed_steps() ? fixed_step_.take() : void(explicit_.attempt());
  dynamics_.note_failures_in(nullptr);
  const std::vector<Link>& links = system_.group->layout.links;
  const auto link =
      failures_.empty() && !links.empty() ? dynamics_.constraints.project_positions(step().y1()) : std::nullopt;
  for (const std::size_t lane : link ? std::vector{links[*link].from, links[*link].to} : std::vector<std::size_t>{}) {
    if (system_.member(lane).is_pushed() && !system_.lane(lane).stopped) failures_[lane] = kLinkFailure;
  }
  const double time = progress().until;
  std::copy_n(step().y0(), step().at.size, y_.data());
  std::copy_n(step().f0(), step().at.size, f_.data());
  step().hold(time, y_.data(), f_.data(), step().at.size, !system_.has_fixed_steps());
  if (failures_.empty())
    blame_the_quickest([&](std::size_t lane) { return dynamics_.reason_of_failure(lane, time, step().y1()); });
  progress().next_length = system_.has_fixed_steps() ? system_.model->dt : system_.grain();
}

void Stepper::blame_the_quickest(const std::function<std::string(std::size_t)>& reason) {
  std::vector<double> rates(system_.count, -1);
  for (std::size_t lane = 0; lane < system_.count; ++lane) {
    if (system_.lane(lane).stopped || system_.law(lane).is_path()) continue;
    const std::size_t row = system_.law(lane).accelerates() ? 3 * system_.count : 0;
    rates[lane] = std::fmin(glm::length(system_.first(step().f1() + row, lane)), Dynamics::kRunaway);
  }
  const double quickest = std::ranges::max(rates);
  for (std::size_t lane = 0; lane < system_.count; ++lane) {
    // A lone path can be too quick as well, by switching.
    const bool is_to_blame = quickest < 0 ? !system_.lane(lane).stopped : rates[lane] >= 1e-3 * quickest;
    if (is_to_blame) failures_[lane] = reason(lane);
  }
}

// The lanes are moved a little the way that they are about to go. Where the links then push most of that back, they
// cannot go that way.
std::optional<std::size_t> Stepper::overstrained_link() {
  const LinkLayout& layout = system_.group->layout;
  Constraints& constraints = dynamics_.constraints;
  const std::size_t rows = 3 * system_.count;
  double* y = y_.data();
  prepare();
  const std::vector<std::uint8_t> was_taut = system_.state->is_taut;
  std::optional<std::size_t> culprit;
  for (const double* way : {step().y1() + rows, step().f1() + rows}) {
    std::copy_n(step().y1(), rows, y);
    std::copy_n(way, rows, y + rows);
    constraints.aim(y);
    for (std::size_t i = 0; i < layout.links.size(); ++i)
      system_.state->is_taut[i] = constraints.links()[i].distance >= layout.links[i].length * (1 - 1e-9);
    for (std::size_t lane = 0; lane < system_.count; ++lane) {
      if (!system_.member(lane).is_pushed()) system_.set_second(y, lane, {});
    }
    const std::vector<double> asked(y + rows, y + 2 * rows);
    constraints.project_velocities(y);
    const auto is_suspect = [&](std::size_t i) {
      return system_.state->is_taut[i] && constraints.links()[i].is_redundant && constraints.links()[i].compliance > 0;
    };
    std::size_t suspect = 0;
    while (suspect < layout.links.size() && !is_suspect(suspect)) ++suspect;
    const auto size_of = [&](auto part) {
      double sum = 0;
      for (std::size_t i = 0; i < rows; ++i) sum += part(i) * part(i);
      return std::sqrt(sum);
    };
    const double speed = size_of([&](std::size_t i) { return y[rows + i]; });
    if (suspect == layout.links.size() || speed <= 1e-6 * size_of([&](std::size_t i) { return asked[i]; })) continue;
    const double reach = 1e-3 * layout.links[suspect].length;
    for (std::size_t i = 0; i < rows; ++i) y[i] += y[rows + i] * (reach / speed);
    const bool fails = constraints.project_positions(y).has_value();
    if (fails || size_of([&](std::size_t i) { return y[i] - step().y1()[i]; }) < reach / 2)
      culprit = layout.sources[suspect];
  }
  system_.state->is_taut = was_taut;
  return culprit;
}

}  // namespace carom::mechanics
