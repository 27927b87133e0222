#include "renderer/math/forces.hpp"

#include <glm/geometric.hpp>

#include "renderer/math/plane.hpp"
#include "renderer/math/random.hpp"

namespace carom {
namespace {

// Wavelengths shrink by a ratio that never repeats, and directions turn by the golden angle, so no lattice shows.
// Short waves are weaker, as in real turbulence.
void add_waves(spec::Force force, Random random, int dimensions, std::vector<ForceField::Wave>& waves) {
  constexpr int kWaves = ForceField::kWavesEach;
  constexpr double kShrink = 0.8, kWeaken = 0.9;
  // A ripple's mean square is 8/15, and the weights' squares are a geometric series.
  const double mean_square = 8.0 / 15 * (1 - std::pow(kWeaken, 2 * kWaves)) / (1 - kWeaken * kWeaken);
  double angle = kTurn * random.unit(), length = 2 * force.scale();
  double amplitude = force.strength() / std::sqrt(mean_square);
  for (int i = 0; i < kWaves; ++i) {
    const Point level = heading(angle);
    const Point tilt = dimensions == 2 ? Point{1, 0} : heading(std::asin(2 * random.unit() - 1));
    const Point roll = dimensions == 2 ? Point{1, 0} : heading(kTurn * random.unit());
    const glm::dvec3 along{level * tilt.x, tilt.y}, across{left_of(level), 0};
    waves.push_back({.number = along / length,
                     .amplitude = (across * roll.x + glm::cross(along, across) * roll.y) * amplitude,
                     .phase = random.unit(),
                     .frequency = force.frequency() * (0.5 + random.unit())});
    angle += kGoldenAngle;
    length *= kShrink;
    amplitude *= kWeaken;
  }
}

}  // namespace

ForceField::ForceField(spec::List<spec::Force> forces, std::uint64_t seed, int dimensions) {
  using Type = spec::Force::Type;
  for (const spec::Force force : forces) {
    switch (const Type type = force.type()) {
      case Type::gravity: gravity += place_of(force.vector()); break;
      case Type::wind: wind += place_of(force.vector()); break;
      case Type::drag: drag += force.coefficient(); break;
      case Type::turbulence: add_waves(force, Random(~seed, waves.size()), dimensions, waves); break;
      case Type::attract:
      case Type::repel:
      case Type::vortex: {
        const double squared = force.radius() * force.radius();
        const double push = force.strength() / (force.radius() * well_falloff(squared, squared));
        Well& well =
            wells.emplace_back(Well{place_of(force.position()), squared, type == Type::attract ? -push : push});
        if (type == Type::vortex) std::swap(well.push, well.swirl);
      }
    }
  }
}

glm::dvec3 ForceField::acceleration(glm::dvec3 position, double inverse_mass, double time) const {
  glm::dvec3 sum = gravity + wind * inverse_mass;
  for (const Well& well : wells) {
    const glm::dvec3 offset = position - well.center, around{-offset.y, offset.x, 0};
    sum += (offset * well.push + around * well.swirl) * well_falloff(glm::dot(offset, offset), well.radius_squared);
  }
  for (const Wave& wave : waves)
    sum += wave.amplitude * force_shapes::Functions().ripple(glm::dot(wave.number, position) + wave.phase_at(time));
  return sum;
}

double ForceField::potential(glm::dvec3 position, double mass) const {
  double sum = -glm::dot(gravity, position);
  for (const Well& well : wells) {
    const glm::dvec3 offset = position - well.center;
    sum += well.push / softened_distance(glm::dot(offset, offset), well.radius_squared);
  }
  return sum * mass;
}

}  // namespace carom
