#include "renderer/kinds/mechanics/integrator.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "protocol/base/cloned.hpp"
#include "protocol/base/text.hpp"
#include "renderer/kinds/mechanics/forces.hpp"
#include "renderer/kinds/mechanics/path.hpp"

namespace carom::mechanics {
namespace {

using In = const double* __restrict;
using Out = double* __restrict;

// out = base + slope × h
CAROM_CLONED void extrapolate(Out out, In base, In slope, double h, std::size_t count) {
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i) out[i] = base[i] + slope[i] * h;
}

CAROM_CLONED void add_times(Out sums, In values, double times, std::size_t count) {
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i) sums[i] += values[i] * times;
}

CAROM_CLONED void drift(Out r1, Out v1, In r, In v, In a, double h, std::size_t count) {
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i) {
    r1[i] = r[i] + (v[i] + a[i] * (h / 2)) * h;
    v1[i] = v[i] + a[i] * h;
  }
}

CAROM_CLONED void kick(Out v1, In v, In a, In a1, double h, std::size_t count) {
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i) v1[i] = v[i] + (a[i] + a1[i]) * (h / 2);
}

CAROM_CLONED void lengths(Out out, In rows, std::size_t stride, std::size_t count) {
  In x = rows, y = rows + stride, z = rows + 2 * stride;
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i) out[i] = std::sqrt(x[i] * x[i] + y[i] * y[i] + z[i] * z[i]);
}

CAROM_CLONED void forces_to_accelerations(Out x, Out y, Out z, In masses, In gravities, std::size_t count) {
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i) {
    const double per_mass = 1 / masses[i];
    x[i] *= per_mass;
    y[i] *= per_mass;
    z[i] = z[i] * per_mass - gravities[i];
  }
}

// A position is finite if the velocities that led to it are, short of overflow, so the sum of the two tells for both.
CAROM_CLONED bool all_valid(In rows, std::size_t count, double floor) {
  std::int64_t faults = 0;
#pragma omp simd reduction(+ : faults)
  for (std::size_t i = 0; i < 3 * count; ++i) {
    const double sum = rows[i] + rows[3 * count + i] + rows[6 * count + i];
    faults += std::abs(sum) <= std::numeric_limits<double>::max() ? 0 : 1;
  }
#pragma omp simd reduction(+ : faults)
  for (std::size_t i = 0; i < count; ++i) faults += rows[2 * count + i] < floor ? 1 : 0;
  return faults == 0;
}

}  // namespace

bool Lanes::is_valid(bool ground) const {
  return all_valid(rows_.data(), count_, ground ? 0 : -std::numeric_limits<double>::infinity());
}

Integrator::Integrator(const Model& model, const Group& group, std::span<const Particle> particles)
    : model_(model),
      group_(group),
      particles_(particles),
      count_(group.members.size()),
      has_friction_(count_),
      speeds_(count_),
      slopes_(model.runge_kutta ? 12 * count_ : 0) {
  reread_flags();
}

void Integrator::reread_flags() {
  grounded_.clear();
  stopped_.clear();
  for (std::size_t lane = 0; lane < count_; ++lane) {
    if (particle(lane).stopped) {
      stopped_.push_back(lane);
    } else if (particle(lane).grounded) {
      grounded_.push_back(lane);
    }
  }
}

void Integrator::step(const Lanes& from, Lanes& to, Interval interval) {
  if (!group_.follows_paths) return model_.runge_kutta ? runge_kutta(from, to, interval) : verlet(from, to, interval);
  for (std::size_t lane = 0; lane < count_; ++lane) {
    to.set(lane, particle(lane).stopped
                     ? from[lane]
                     : step_along_path(model_, group_.members[lane], particle(lane), from[lane], interval));
  }
}

// The new acceleration needs the new velocity, which is not known yet. v + a·h is out by O(h²), and that reaches the
// velocity only after another factor of h, so the method stays of second order with one evaluation a step.
void Integrator::verlet(const Lanes& from, Lanes& to, Interval interval) {
  const double h = interval.length;
  drift(to.positions(), to.velocities(), from.positions(), from.velocities(), from.accelerations(), h, 3 * count_);
  accelerate(to, interval.end, from);
  kick(to.velocities(), from.velocities(), from.accelerations(), to.accelerations(), h, 3 * count_);
}

// The six rows of position and velocity have those of velocity and acceleration as their slopes.
void Integrator::runge_kutta(const Lanes& from, Lanes& to, Interval interval) {
  const std::size_t size = 6 * count_;
  const double h = interval.length;
  double *sum = slopes_.data(), *slope = sum + size;
  std::copy_n(from.velocities(), size, sum);
  std::copy_n(from.velocities(), size, slope);
  for (int stage = 0; stage < 3; ++stage) {
    const bool is_last = stage == 2;
    extrapolate(to.positions(), from.positions(), slope, is_last ? h : h / 2, size);
    accelerate(to, is_last ? interval.end : interval.start + h / 2, from);
    std::copy_n(to.velocities(), size, slope);
    add_times(sum, slope, is_last ? 1 : 2, size);
  }
  extrapolate(to.positions(), from.positions(), sum, h / 6, size);
  accelerate(to, interval.end, from);
}

void Integrator::accelerate(Lanes& lanes, double time, const Lanes& start) {
  if (group_.follows_paths) return;
  double* sums = lanes.accelerations();
  std::fill_n(sums, 3 * count_, 0);
  add_formulas(lanes, time);
  add_interactions(lanes);
  forces_to_accelerations(sums, sums + count_, sums + 2 * count_, group_.masses.data(), group_.gravities.data(),
                          count_);
  add_ground(lanes, start);
  for (const std::size_t lane : stopped_) lanes.set_acceleration(lane, {});

  // Later stages would spread the fault to whatever the failures are joined to.
  if (failures_ == nullptr || !failures_->empty()) return;
  for (std::size_t lane = 0; lane < count_; ++lane) {
    if (!is_finite(lanes.position(lane)) || !is_finite(lanes.velocity(lane)))
      (*failures_)[lane] = reason_of_failure(lane, lanes[lane], time);
  }
  if (!failures_->empty()) return;
  for (std::size_t lane = 0; lane < count_; ++lane) {
    if (!is_finite(lanes.acceleration(lane))) (*failures_)[lane] = reason_of_failure(lane, lanes[lane], time);
  }
}

void Integrator::add_formulas(Lanes& lanes, double time) {
  for (const auto& [first, count, law, born] : group_.batches) {
    if (law->terms.empty()) continue;
    const double own_time = time - born;
    double* sums = lanes.accelerations() + first;
    if (count == 1) {
      const auto values = variables_of(own_time, lanes.position(first), lanes.velocity(first), group_.masses[first]);
      for (const Law::Term& term : law->terms) sums[term.axis * count_] += term.formula(values);
      continue;
    }
    Formula::Column columns[kVariables];
    columns[kTime] = {&own_time, true};
    for (std::size_t row = 0; row < 6; ++row) columns[kPosition + row] = {lanes.positions() + row * count_ + first};
    columns[kSpeed] = {&speeds_[first]};
    columns[kMass] = {&group_.masses[first]};
    if (law->uses_speed) lengths(&speeds_[first], lanes.velocities() + first, count_, count);
    for (const Law::Term& term : law->terms) term.formula.add_to({sums + term.axis * count_, count}, columns);
  }
}

void Integrator::add_interactions(Lanes& lanes) const {
  const auto add = [&](std::size_t lane, Place force) {
    lanes.set_acceleration(lane, lanes.acceleration(lane) + force);
  };
  const auto is_out = [&](std::size_t lane) { return !stopped_.empty() && particle(lane).stopped; };
  for (const Spring& spring : group_.springs) {
    if (is_out(spring.from) || is_out(spring.to)) continue;
    const Place pull = pull_of(spring, lanes.position(spring.to) - lanes.position(spring.from),
                               lanes.velocity(spring.to) - lanes.velocity(spring.from));
    add(spring.from, pull);
    add(spring.to, -pull);
  }
  for (const Gravitation& gravitation : group_.gravitations) {
    for (auto a = gravitation.among.begin(); a != gravitation.among.end(); ++a) {
      if (is_out(*a)) continue;
      const Place position = lanes.position(*a);
      const double mass = group_.masses[*a];
      Place sum{};
      for (auto b = a + 1; b != gravitation.among.end(); ++b) {
        if (is_out(*b)) continue;
        const Place pull = pull_of(gravitation, lanes.position(*b) - position) * (mass * group_.masses[*b]);
        sum += pull;
        add(*b, -pull);
      }
      add(*a, sum);
    }
  }
}

// Past the moment of coming to rest, friction keeps the direction that it had at the step's start. The step then runs
// smoothly through that moment, and the stepper can find it.
void Integrator::add_ground(Lanes& lanes, const Lanes& start) {
  for (const std::size_t lane : grounded_) {
    const Point sliding{lanes.velocity(lane)}, at_start{start.velocity(lane)};
    const bool has_turned = at_start != Point{} && glm::dot(sliding, at_start) <= 0;
    const double friction = model_.law_of(group_.members[lane]).gives == Law::Gives::force ? model_.friction : 0;
    const Place others = lanes.acceleration(lane);
    const Place ground = support(others, has_turned ? at_start : sliding, friction);
    lanes.set_acceleration(lane, others + ground);
    has_friction_[lane] = friction * ground.z > 0;
  }
}

std::string Integrator::reason_of_failure(std::size_t lane, const Motion& motion, double time) const {
  constexpr double kRunaway = 1e100;
  const bool is_bounded = glm::length(motion.position) < kRunaway && glm::length(motion.velocity) < kRunaway;
  const auto values = variables_of(time - particle(lane).born, motion.position, motion.velocity, group_.masses[lane]);
  for (const Law::Term& term : model_.law_of(group_.members[lane]).terms) {
    const double value = term.formula(values);
    if (std::isfinite(value)) continue;
    return fmt::format("the formula {} gave {}{}", excerpt(term.text), std::isnan(value) ? "NaN" : "infinity",
                       is_bounded ? "" : ", as the motion grew without bound; a smaller world.dt may help");
  }
  if (!is_bounded) return "its motion grew without bound; a smaller world.dt may help";
  return group_.gravitations.empty() ? "its motion was no longer finite"
                                     : "it met another particle, where gravitation is infinite; give it some softening";
}

Integrator::Failures Integrator::diagnose(const Lanes& from, Interval interval) {
  Failures failures;
  Lanes to = from;
  failures_ = &failures;
  interval.length > 0 ? step(from, to, interval) : accelerate(to, interval.end);
  failures_ = nullptr;
  if (!failures.empty()) return failures;
  for (std::size_t lane = 0; lane < count_; ++lane) {
    if (is_finite(to[lane])) continue;
    const Motion last = is_finite(to.position(lane)) ? Motion{to.position(lane), from.velocity(lane)} : from[lane];
    failures[lane] = reason_of_failure(lane, last, interval.end);
  }
  return failures;
}

}  // namespace carom::mechanics
