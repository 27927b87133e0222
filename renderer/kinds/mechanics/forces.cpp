#include "renderer/kinds/mechanics/forces.hpp"

#include <algorithm>

#include "renderer/kinds/mechanics/world.hpp"

namespace carom::mechanics {
namespace {

using Source = Force::Source;

void add_interactions(std::vector<Force>& forces, const World& world, std::size_t index) {
  const Model& model = world.model();
  const std::span<const Particle> particles = world.particles();
  const Motion& motion = particles[index].motion;
  for (const Spring& spring : model.springs) {
    const Particle& other = particles[spring.from == index ? spring.to : spring.from];
    if ((spring.from != index && spring.to != index) || other.stopped) continue;
    const Place apart = other.motion.position - motion.position;
    forces.push_back({Source::spring, pull_of(spring, apart, other.motion.velocity - motion.velocity).force});
  }
  for (std::size_t i = 0; i < model.links.size(); ++i) {
    const Link& link = model.links[i];
    if (link.from != index && link.to != index) continue;
    const Place apart = particles[link.from == index ? link.to : link.from].motion.position - motion.position;
    forces.push_back({link.is_rope ? Source::rope : Source::rod, apart * (world.tensions()[i] / link.length)});
  }
  for (const Gravitation& gravitation : model.gravitations) {
    if (std::ranges::count(gravitation.among, index) == 0) continue;
    Place pull{};
    for (const std::size_t other : gravitation.among) {
      if (other == index || particles[other].stopped) continue;
      pull += pull_of(gravitation, particles[other].motion.position - motion.position) * particles[other].mass;
    }
    forces.push_back({Source::gravitation, pull * particles[index].mass});
  }
}

}  // namespace

double typed_energy(const Model& model, std::size_t index, Place position, double mass) {
  double energy = 0;
  for (const Potential& potential : model.law_of(index).potentials)
    energy += potential.at(position, model.particles[index].position, mass);
  return energy;
}

std::vector<Force> forces_on(const World& world, std::size_t index) {
  const Model& model = world.model();
  const Particle& particle = world.particles()[index];
  if (model.law_of(index).gives != Law::Gives::force || particle.stopped) return {};
  const auto& [position, velocity, acceleration] = particle.motion;

  std::vector<Force> forces;
  const auto values = variables_of(world.time() - particle.born, position, velocity, particle.mass);
  for (const Law::Term& term : model.law_of(index).terms) {
    if (forces.empty() || forces.back().number != term.force) forces.push_back({Source::formula, {}, term.force});
    const double value = term.formula(values);
    forces.back().vector[term.axis] = std::isfinite(value) ? value : 0;  // At rest, vx/v has no value.
  }
  add_interactions(forces, world, index);
  forces.push_back({Source::weight, {0, 0, -particle.mass * model.gravity}});

  // The ground and dry friction give whatever is missing.
  Place reaction = acceleration * particle.mass;
  for (const Force& force : forces) reaction -= force.vector;
  if (particle.grounded) forces.push_back({Source::normal, {0, 0, std::exchange(reaction.z, 0)}});
  if (particle.has_friction) forces.push_back({Source::friction, reaction});
  return forces;
}

Energy energy_of(const World& world) {
  const Model& model = world.model();
  const std::span<const Particle> particles = world.particles();
  std::vector<Energy> own(particles.size());
  world.for_particles([&](std::size_t first, std::size_t last) {
    for (std::size_t i = first; i < last; ++i) {
      if (model.law_of(i).gives != Law::Gives::force || particles[i].stopped) continue;
      const auto& [position, velocity, acceleration] = particles[i].motion;
      const double mass = particles[i].mass;
      own[i] = {glm::dot(velocity * mass, velocity) / 2,
                mass * model.gravity * position.z + typed_energy(model, i, position, mass)};
    }
  });
  Energy sum;
  for (const Energy& one : own) sum = {sum.kinetic + one.kinetic, sum.potential + one.potential};
  // A spring between anchors is stepped by no group, so nothing would count the work that stretches it.
  std::vector<Spring> springs = model.springs;
  std::erase_if(springs, [&](const Spring& one) { return model.is_anchor(one.from) && model.is_anchor(one.to); });
  sum.potential += interaction_energy(springs, model.gravitations, [&](std::size_t i) {
    return Body{particles[i].motion.position, particles[i].mass, particles[i].stopped};
  });
  return sum;
}

}  // namespace carom::mechanics
