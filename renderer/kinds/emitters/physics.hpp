// The engines' maths for one particle at a time, in double precision: for rockets, and for reading particles out.
#pragma once

#include <algorithm>
#include <cmath>

#include "renderer/kinds/emitters/types.hpp"
#include "renderer/math/forces.hpp"

namespace carom::emitters {

// Gives the field of the tick that starts at `time`.
Field field_of(const ForceField& forces, double time);

// The shaders' global functions become members, and their uniforms fields.
struct Physics {
  using real = double;
  static real min(real a, real b) { return std::min(a, b); }
  static real max(real a, real b) { return std::max(a, b); }
  static real abs(real a) { return std::abs(a); }
  static real sqrt(real a) { return std::sqrt(a); }
  static real floor(real a) { return std::floor(a); }

  const Field& field;

#include "renderer/kinds/emitters/motion.glsl"
#include "renderer/math/forces.glsl"
};

using Motion = Physics::Motion;

struct Shading : Physics {
  const Style& style;
  const DrawParams& params;

#include "renderer/film/marks.glsl"
#include "renderer/kinds/emitters/appearance.glsl"

  ParticleState state_of(const Particle& particle) const;
  Paint palette_at(real place) const;
};

}  // namespace carom::emitters
