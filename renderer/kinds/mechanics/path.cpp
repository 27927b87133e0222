#include "renderer/kinds/mechanics/path.hpp"

namespace carom::mechanics {
namespace {

using Jet = Formula::Jet;

// A path such as sqrt(t) has no derivative at one moment, which is no reason to stop it.
double or_zero(double derivative) { return std::isfinite(derivative) ? derivative : 0; }

// The formulas as a position, with their derivatives along `course` as its velocity and acceleration.
Motion differentiated(const Law& law, double time, const Motion& course) {
  const auto part = [&](int axis) {
    return Jet{course.position[axis], course.velocity[axis], course.acceleration[axis]};
  };
  const Jet values[] = {{time, 1}, part(0), part(1), part(2)};
  Motion result;
  for (const Law::Term& term : law.terms) {
    const Jet jet = term.formula.differentiated(values);
    result.position[term.axis] = jet.value;
    result.velocity[term.axis] = or_zero(jet.first);
    result.acceleration[term.axis] = or_zero(jet.second);
  }
  return result;
}

// For a displacement, r = r₀ + path(t) + v₀t + ½(a₀ + g)t².
Motion motion_at(const Model& model, std::size_t index, double time, const Motion& before) {
  const Law& law = model.law_of(index);
  const Motion path = differentiated(law, time, before);
  if (law.gives == Law::Gives::position) return path;
  const Definition& start = model.particles[index];
  const Place acceleration = start.acceleration - Place{0, 0, model.gravity};
  return {start.position + path.position + (start.velocity + acceleration * (time / 2)) * time,
          start.velocity + path.velocity + acceleration * time, acceleration + path.acceleration};
}

Place flow_at(const Law& law, double time, Place position, bool grounded) {
  const double values[] = {time, position.x, position.y, position.z};
  Place velocity{};
  for (const Law::Term& term : law.terms) velocity[term.axis] = term.formula(values);
  if (grounded && velocity.z < 0) velocity.z = 0;
  return velocity;
}

Motion in_flow(const Law& law, double time, Place position, bool grounded) {
  const Place velocity = flow_at(law, time, position, grounded);
  return {position, velocity, differentiated(law, time, {position, velocity}).velocity};
}

// Steps by Runge-Kutta, or by Heun's method, which is of Verlet's order.
Place integrate_flow(const Model& model, const Law& law, const Particle& particle, const Motion& from,
                     Interval interval) {
  const double h = interval.length, end = interval.end - particle.born;
  const auto slope = [&](double time, Place shift) {
    return flow_at(law, time, from.position + shift, particle.grounded);
  };
  const Place k1 = from.velocity;
  if (!model.runge_kutta) return from.position + (k1 + slope(end, k1 * h)) * (h / 2);
  const Place k2 = slope(end - h / 2, k1 * (h / 2)), k3 = slope(end - h / 2, k2 * (h / 2)), k4 = slope(end, k3 * h);
  return from.position + (k1 + 2.0 * (k2 + k3) + k4) * (h / 6);
}

// A formula that reads the position at the step's start is a rule from one step to the next. Along its axis the
// particle goes straight to the next step's place, and the derivatives are those of that polygon.
void follow_own_position(const Model& model, std::size_t index, const Motion& from, double start, double length,
                         Motion& to) {
  std::optional<Motion> next;
  for (const Law::Term& term : model.law_of(index).terms) {
    if (!term.uses_position) continue;
    if (!next) next = length == model.dt ? to : motion_at(model, index, start + model.dt, from);
    const int axis = term.axis;
    to.velocity[axis] = (next->position[axis] - from.position[axis]) / model.dt;
    to.acceleration[axis] = (to.velocity[axis] - from.velocity[axis]) / model.dt;
    to.position[axis] = next->position[axis] - to.velocity[axis] * (model.dt - length);
  }
}

}  // namespace

Motion start_of_path(const Model& model, std::size_t index) {
  const Place position = model.particles[index].position;
  const Law& law = model.law_of(index);
  if (law.gives == Law::Gives::velocity) return in_flow(law, 0, position, false);
  const Place velocity = motion_at(model, index, 0, {position}).velocity;
  return motion_at(model, index, 0, {position, velocity});
}

Motion step_along_path(const Model& model, std::size_t index, const Particle& particle, const Motion& from,
                       Interval interval) {
  const Law& law = model.law_of(index);
  const double end = interval.end - particle.born;
  Motion to;
  if (law.gives == Law::Gives::velocity) {
    to = in_flow(law, end, integrate_flow(model, law, particle, from, interval), particle.grounded);
  } else {
    to = motion_at(model, index, end, from);
    follow_own_position(model, index, from, interval.start - particle.born, interval.length, to);
  }
  if (particle.grounded && to.position.z <= 0) to.position.z = to.velocity.z = to.acceleration.z = 0;
  return to;
}

}  // namespace carom::mechanics
