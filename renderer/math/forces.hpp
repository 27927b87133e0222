// A scene's `forces`, added up into a few terms. A 2D world is the plane z = 0.
//
//   const ForceField field(scene.forces(), scene.seed(), 2);
//   velocity = damped(velocity, field.acceleration(position, 1 / mass, time), field.drag / mass, dt);
#pragma once

#include <cmath>
#include <cstdint>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <vector>

#include "protocol/spec/shared.hpp"

namespace carom {

namespace force_shapes {
using std::abs, std::floor, std::sqrt;
using real = double;
struct Functions {
#include "renderer/math/forces.glsl"
};
}  // namespace force_shapes

// Plummer's softened gravity, for wells and for gravitation between particles alike. forces.glsl defines both.
inline double well_falloff(double distance_squared, double radius_squared) {
  return force_shapes::Functions().well_falloff(distance_squared, radius_squared);
}
inline double softened_distance(double distance_squared, double radius_squared) {
  return force_shapes::Functions().softened_distance(distance_squared, radius_squared);
}

struct ForceField {
  // An attractor, repeller or vortex. It accelerates by well_falloff() × (push × offset + swirl × ẑ × offset).
  struct Well {
    glm::dvec3 center{};
    double radius_squared = 1, push = 0, swirl = 0;
  };

  // Turbulence is a sum of plane waves, each pushing along its crests. That has no divergence, so it stirs things
  // without herding them into clumps. One accelerates by amplitude × ripple(number · position + phase_at(time)).
  struct Wave {
    glm::dvec3 number{}, amplitude{};
    double phase = 0, frequency = 0;

    double phase_at(double time) const { return phase + frequency * time - std::floor(frequency * time); }
  };

  static constexpr int kWavesEach = 8;

  ForceField() = default;
  ForceField(spec::List<spec::Force> forces, std::uint64_t seed, int dimensions);

  // Gives the acceleration from everything but drag, at a simulated time.
  glm::dvec3 acceleration(glm::dvec3 position, double inverse_mass, double time) const;
  glm::dvec2 acceleration(glm::dvec2 position, double inverse_mass, double time) const {
    return acceleration(glm::dvec3{position, 0}, inverse_mass, time);
  }

  // The energy of a mass in gravity, from the origin, and in attractors and repellers, from far away.
  double potential(glm::dvec3 position, double mass) const;

  // Whether the acceleration is the same at every place and time.
  bool uniform() const { return wells.empty() && waves.empty(); }

  glm::dvec3 gravity{};  // An acceleration.
  glm::dvec3 wind{};     // A force.
  double drag = 0;       // The force is -drag × velocity.
  std::vector<Well> wells;
  std::vector<Wave> waves;
};

// The velocity after `dt` of v' = a - rate × v, solved exactly: stable at any rate, and tending to a / rate.
template <class Vector>
Vector damped(Vector velocity, Vector acceleration, double rate, double dt) {
  return velocity + (acceleration - velocity * rate) * (rate > 0 ? -std::expm1(-rate * dt) / rate : dt);
}

}  // namespace carom
