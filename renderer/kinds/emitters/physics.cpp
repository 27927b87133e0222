#include "renderer/kinds/emitters/physics.hpp"

#include <glm/vec4.hpp>

#include "protocol/scene/forces.hpp"

namespace carom::emitters {
namespace {

static_assert(std::size(Field{}.wells) == kMaxForces &&
              std::size(Field{}.waves) == kMaxForces * ForceField::kWavesEach);

glm::dvec4 bytes_of(uint word) {
  return glm::dvec4{word & 0xff, word >> 8 & 0xff, word >> 16 & 0xff, word >> 24} / 255.0;
}

}  // namespace

Field field_of(const ForceField& forces, double time) {
  const auto single = [](double value) { return static_cast<float>(value); };
  Field field{single(forces.gravity.x), single(forces.gravity.y), single(forces.wind.x), single(forces.wind.y),
              single(forces.drag)};
  for (const ForceField::Well& well : forces.wells) {
    field.wells[field.well_count++] = {single(well.center.x), single(well.center.y), single(well.radius_squared),
                                       single(well.push), single(well.swirl)};
  }
  for (const ForceField::Wave& wave : forces.waves) {
    field.waves[field.wave_count++] = {single(wave.number.x),    single(wave.number.y),       single(wave.amplitude.x),
                                       single(wave.amplitude.y), single(wave.phase_at(time)), single(wave.frequency)};
  }
  return field;
}

Physics::ParticleState Shading::state_of(const Particle& particle) const {
  const auto counts = [](uint difference) { return static_cast<real>(static_cast<std::int32_t>(difference)); };
  const glm::dvec4 traits = bytes_of(particle.traits);
  return {{particle.x, particle.y, particle.vx, particle.vy},
          counts(params.clock - particle.born),
          counts(particle.dies - params.clock),
          traits.x,
          traits.y,
          traits.z,
          traits.w};
}

Shading::Paint Shading::palette_at(real place) const {
  const glm::dvec4 color = bytes_of(style.palette[std::lround(place * 255)]);
  return {color.r, color.g, color.b, color.a};
}

}  // namespace carom::emitters
