// The forces that are not formulas, for the integrator, the arrows and the energy alike.
#pragma once

#include <span>
#include <vector>

#include "renderer/kinds/mechanics/state.hpp"

namespace carom::mechanics {

// The force on the spring's first end, given the second's position and velocity relative to it.
inline Place pull_of(const Spring& spring, Place apart, Place parting) {
  const double length = glm::length(apart);
  if (length == 0) return {};
  const Place along = apart / length;
  return along * (spring.stiffness * (length - spring.length) + spring.damping * glm::dot(parting, along));
}

// The force towards the other particle, for each kilogram of both. This is minus the gradient of −G/√(r² + softening²).
inline Place pull_of(const Gravitation& gravitation, Place apart) {
  const double squared = glm::dot(apart, apart) + gravitation.softening * gravitation.softening;
  return apart * (gravitation.constant / (squared * std::sqrt(squared)));
}

// What the ground adds to the sum of all else: friction as x and y, and the normal force as z. Friction opposes the
// sliding or, at rest, as much of the push as it can.
inline Place support(Place others, Point sliding, double friction) {
  const double normal = std::max(-others.z, 0.0), most = friction * normal;
  if (most == 0) return {0, 0, normal};
  if (const double speed = glm::length(sliding); speed > 0) return {sliding * (-most / speed), normal};
  const double push = glm::length(Point{others});
  return {-Point{others} * (push > most ? most / push : 1), normal};
}

struct Force {
  enum class Source { resultant, formula, spring, rod, rope, gravitation, weight, normal, friction };

  Source source;
  Place vector;
  std::size_t number = 0;  // A typed force's index among the particle's forces.
};

// Every force on one particle. They add up to its mass times its acceleration.
std::vector<Force> forces_on(const Model& model, std::span<const Particle> particles, std::size_t index, double time);

// The potential energy of weight, springs and gravitation. Weight has none at z = 0.
double potential_energy(const Model& model, std::span<const Particle> particles);

}  // namespace carom::mechanics
