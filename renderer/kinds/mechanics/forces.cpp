#include "renderer/kinds/mechanics/forces.hpp"

#include <algorithm>

namespace carom::mechanics {

std::vector<Force> forces_on(const Model& model, std::span<const Particle> particles, std::size_t index, double time) {
  using Source = Force::Source;
  const Particle& particle = particles[index];
  const double mass = model.particles[index].mass;
  if (mass == 0 || particle.stopped) return {};
  const Place position = particle.motion.position, velocity = particle.motion.velocity;

  std::vector<Force> forces;
  const auto values = variables_of(time - particle.born, position, velocity, mass);
  for (const Law::Term& term : model.law_of(index).terms) {
    if (forces.empty() || forces.back().number != term.force) forces.push_back({Source::formula, {}, term.force});
    forces.back().vector[term.axis] = term.formula(values);
  }
  for (const Spring& spring : model.springs) {
    const Particle& other = particles[spring.from == index ? spring.to : spring.from];
    if ((spring.from != index && spring.to != index) || other.stopped) continue;
    forces.push_back(
        {Source::spring, pull_of(spring, other.motion.position - position, other.motion.velocity - velocity)});
  }
  for (const Gravitation& gravitation : model.gravitations) {
    if (std::ranges::count(gravitation.among, index) == 0) continue;
    Place pull{};
    for (const std::size_t other : gravitation.among) {
      if (other == index || particles[other].stopped) continue;
      pull += pull_of(gravitation, particles[other].motion.position - position) * model.particles[other].mass;
    }
    forces.push_back({Source::gravitation, pull * mass});
  }
  forces.push_back({Source::weight, {0, 0, -mass * model.gravity}});
  if (!particle.grounded) return forces;

  Place sum{};
  for (const Force& force : forces) sum += force.vector;
  const Place ground = support(sum, Point{velocity}, model.friction);
  forces.push_back({Source::normal, {0, 0, ground.z}});
  forces.push_back({Source::friction, {ground.x, ground.y, 0}});
  return forces;
}

double potential_energy(const Model& model, std::span<const Particle> particles) {
  double energy = 0;
  const auto apart = [&](std::size_t a, std::size_t b) {
    return glm::distance(particles[a].motion.position, particles[b].motion.position);
  };
  for (std::size_t i = 0; i < particles.size(); ++i) {
    if (!particles[i].stopped) energy += model.particles[i].mass * model.gravity * particles[i].motion.position.z;
  }
  for (const Spring& spring : model.springs) {
    if (particles[spring.from].stopped || particles[spring.to].stopped) continue;
    const double stretch = apart(spring.from, spring.to) - spring.length;
    energy += spring.stiffness * stretch * stretch / 2;
  }
  for (const auto& [among, constant, softening] : model.gravitations) {
    for (const std::size_t a : among) {
      for (const std::size_t b : among) {
        if (a >= b || particles[a].stopped || particles[b].stopped) continue;
        const double distance = apart(a, b);
        energy -= constant * model.particles[a].mass * model.particles[b].mass /
                  std::sqrt(distance * distance + softening * softening);
      }
    }
  }
  return energy;
}

}  // namespace carom::mechanics
