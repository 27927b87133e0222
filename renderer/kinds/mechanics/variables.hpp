// The inputs of the lab's programs.
#pragma once

#include <array>
#include <cstddef>

#include "protocol/formula/graph.hpp"
#include "renderer/math/plane.hpp"

namespace carom::mechanics {

// The first nine are as in kForceVariables. A recurrent path reads its last position and its slope as kPosition and
// kVelocity. A law's switches have their sides from kSides on.
enum Variable : std::size_t {
  kTime,
  kPosition,
  kVelocity = 4,
  kSpeed = 7,
  kMass,
  kVariables,
  kTrueVelocity = kVariables,  // Friction may be shown another velocity, but its power needs this one.
  kSince = kSpeed,             // When a recurrent path was at its last position.
  kStart = kVariables,         // A path's starting position, velocity and acceleration.
  kSides = kStart + 9,
};

inline constexpr std::uint32_t kPositionBits = 7U << kPosition, kVelocityBits = 7U << kVelocity;

using Nodes = std::array<formula::Graph::Node, 3>;

// The nodes that a typed formula's variables stand for. The speed is spelled out, so that it has derivatives.
inline std::array<formula::Graph::Node, kVariables> typed_variables(formula::Graph& graph) {
  std::array<formula::Graph::Node, kVariables> nodes{};
  formula::Graph::Node squared = formula::Graph::kZero;
  for (std::size_t i = 0; i < kVariables; ++i) nodes[i] = graph.variable(i);
  for (std::size_t i = kVelocity; i < kSpeed; ++i) squared = graph.plus(squared, graph.times(nodes[i], nodes[i]));
  nodes[kSpeed] = graph.call("sqrt", squared);
  return nodes;
}

inline std::array<double, kVariables> variables_of(double own_time, Place r, Place v, double mass) {
  return {own_time, r.x, r.y, r.z, v.x, v.y, v.z, glm::length(v), mass};
}

inline Place place_at(const double* values) { return {values[0], values[1], values[2]}; }

inline bool is_finite(Place a) { return std::isfinite(a.x) && std::isfinite(a.y) && std::isfinite(a.z); }

}  // namespace carom::mechanics
