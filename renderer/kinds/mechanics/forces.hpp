// The forces that are not formulas, for the equations of motion, the arrows and the energy alike.
#pragma once

#include <span>
#include <vector>

#include "renderer/kinds/mechanics/state.hpp"
#include "renderer/math/forces.hpp"

namespace carom::mechanics {

class World;

struct SpringPull {
  Place force;   // The force on the first end.
  double power;  // The power of the damping.
};

// `apart` and `parting` are the second end's position and velocity relative to the first.
inline SpringPull pull_of(const Spring& spring, Place apart, Place parting) {
  const double length = glm::length(apart);
  if (length == 0) return {};
  const Place along = apart / length;
  const double rate = glm::dot(parting, along);
  return {along * (spring.stiffness * (length - spring.length) + spring.damping * rate), -spring.damping * rate * rate};
}

// The force towards the other particle, for each kilogram of both.
inline Place pull_of(const Gravitation& gravitation, Place apart) {
  const double softening = gravitation.softening;
  return apart * (gravitation.constant * well_falloff(glm::dot(apart, apart), softening * softening));
}

struct Body {
  Place position;
  double mass;
  bool stopped;
};

// The potential energy of springs and gravitation. `body` gives the Body of each index that they name.
template <class Bodies>
double interaction_energy(std::span<const Spring> springs, std::span<const Gravitation> gravitations, Bodies body) {
  double energy = 0;
  for (const Spring& spring : springs) {
    const Body from = body(spring.from), to = body(spring.to);
    const double stretch = glm::distance(from.position, to.position) - spring.length;
    if (!from.stopped && !to.stopped) energy += spring.stiffness * stretch * stretch / 2;
  }
  for (const auto& [among, constant, softening] : gravitations) {
    for (auto i = among.begin(); i != among.end(); ++i) {
      const Body a = body(*i);
      for (auto j = i + 1; j != among.end() && !a.stopped; ++j) {
        const Body b = body(*j);
        const Place apart = b.position - a.position;
        if (!b.stopped)
          energy -= constant * a.mass * b.mass / softened_distance(glm::dot(apart, apart), softening * softening);
      }
    }
  }
  return energy;
}

// The potential energy of a particle's typed forces.
double typed_energy(const Model& model, std::size_t index, Place position, double mass);

struct Force {
  enum class Source { resultant, formula, spring, rod, rope, gravitation, weight, normal, friction };

  Source source;
  Place vector;
  std::size_t number = 0;  // A typed force's index among the particle's forces.
};

// Every force on one particle. They add up to its mass times its acceleration.
std::vector<Force> forces_on(const World& world, std::size_t index);

struct Energy {
  double kinetic = 0, potential = 0;
};

// The energy of the particles that forces move. Weight has none at z = 0.
Energy energy_of(const World& world);

}  // namespace carom::mechanics
