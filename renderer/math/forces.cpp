#include "renderer/math/forces.hpp"

#include <glm/geometric.hpp>
#include <numbers>
#include <string_view>

#include "renderer/math/plane.hpp"
#include "renderer/math/random.hpp"

namespace carom {
namespace {

using std::abs, std::floor, std::sqrt;
using real = double;
#include "renderer/math/forces.glsl"

glm::dvec3 vector_of(Value value) { return {point_of(value), value.size() > 2 ? value[2].number() : 0}; }

// Wavelengths shrink by a ratio that never repeats, and directions turn by the golden angle, so no lattice shows.
// Short waves are weaker, as in real turbulence.
void add_waves(Value force, Random random, int dimensions, std::vector<ForceField::Wave>& waves) {
  constexpr int kWaves = ForceField::kWavesEach;
  constexpr double kShrink = 0.8, kWeaken = 0.9, kGoldenAngle = kTurn * (2 - std::numbers::phi);
  // A ripple's mean square is 8/15, and the weights' squares are a geometric series.
  const double mean_square = 8.0 / 15 * (1 - std::pow(kWeaken, 2 * kWaves)) / (1 - kWeaken * kWeaken);
  double angle = kTurn * random.unit(), length = 2 * force["scale"].number();
  double amplitude = force["strength"].number() / std::sqrt(mean_square);
  for (int i = 0; i < kWaves; ++i) {
    const Point level = heading(angle);
    const Point tilt = dimensions == 2 ? Point{1, 0} : heading(std::asin(2 * random.unit() - 1));
    const Point roll = dimensions == 2 ? Point{1, 0} : heading(kTurn * random.unit());
    const glm::dvec3 along{level * tilt.x, tilt.y}, across{left_of(level), 0};
    waves.push_back({.number = along / length,
                     .amplitude = (across * roll.x + glm::cross(along, across) * roll.y) * amplitude,
                     .phase = random.unit(),
                     .frequency = force["frequency"].number() * (0.5 + random.unit())});
    angle += kGoldenAngle;
    length *= kShrink;
    amplitude *= kWeaken;
  }
}

}  // namespace

ForceField::Well ForceField::Well::repelling(glm::dvec3 center, double strength, double radius) {
  const double squared = radius * radius;
  return {.center = center, .radius_squared = squared, .push = strength / (radius * well_falloff(squared, squared))};
}

ForceField::ForceField(Value forces, std::uint64_t seed, int dimensions) {
  for (std::size_t i = 0; i < forces.size(); ++i) {
    const Value force = forces[i];
    const std::string_view type = force["type"].text();
    if (type == "gravity") {
      gravity += vector_of(force["vector"]);
    } else if (type == "wind") {
      wind += vector_of(force["vector"]);
    } else if (type == "drag") {
      drag += force["coefficient"].number();
    } else if (type == "turbulence") {
      add_waves(force, Random(~seed, waves.size()), dimensions, waves);
    } else {
      Well well = Well::repelling(vector_of(force["position"]), force["strength"].number(), force["radius"].number());
      if (type == "attract") well.push = -well.push;
      if (type == "vortex") std::swap(well.push, well.swirl);
      wells.push_back(well);
    }
  }
}

glm::dvec3 ForceField::acceleration(glm::dvec3 position, double inverse_mass, double time) const {
  glm::dvec3 sum = gravity + wind * inverse_mass;
  for (const Well& well : wells) {
    const glm::dvec3 offset = position - well.center, around{-offset.y, offset.x, 0};
    sum += (offset * well.push + around * well.swirl) * well_falloff(glm::dot(offset, offset), well.radius_squared);
  }
  for (const Wave& wave : waves) sum += wave.amplitude * ripple(glm::dot(wave.number, position) + wave.phase_at(time));
  return sum;
}

double ForceField::potential(glm::dvec3 position, double mass) const {
  double sum = -glm::dot(gravity, position);
  for (const Well& well : wells) {
    const glm::dvec3 offset = position - well.center;
    sum += well.push / std::sqrt(glm::dot(offset, offset) + well.radius_squared);
  }
  return sum * mass;
}

}  // namespace carom
