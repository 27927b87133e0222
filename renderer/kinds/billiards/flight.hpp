// The billiard maths, which is written once, in the part of GLSL that GLM makes valid C++.
#pragma once

#include <glm/common.hpp>
#include <glm/exponential.hpp>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>
#include <glm/vec2.hpp>
#include <glm/vec4.hpp>

namespace carom::billiards {
namespace shared {

using glm::abs, glm::atan, glm::dot, glm::length, glm::max, glm::min, glm::normalize, glm::sign, glm::sqrt;
using glm::uint, glm::vec2, glm::vec4;

#include "renderer/kinds/billiards/flight_types.glsl"

// The shader's global functions become members, and its `plan` a field.
struct Rules {
  const FlightPlan& plan;

  using real = float;
  using real2 = vec2;
  using integer = uint;
  using mask = bool;
  template <class Value>
  static Value select(bool condition, Value yes, Value no) {
    return condition ? yes : no;
  }
  static bool any(bool condition) { return condition; }
  float side_part(uint side, int part) const { return plan.sides[side][part]; }

#include "renderer/kinds/billiards/flight.glsl"
#include "renderer/kinds/billiards/shading.glsl"
};

}  // namespace shared

using shared::Flight, shared::FlightPlan, shared::Rules;

}  // namespace carom::billiards
