// The passes over pairs of bodies, in SIMD. Every target gives the same bits: a batch's lanes share no body, and the
// arithmetic is neither fused nor approximate.
#pragma once

#include <array>
#include <cstddef>

#include "renderer/kinds/bodies/contact_list.hpp"

namespace carom::bodies {

// What a batch's pairs keep for the length of a step.
template <int D>
struct alignas(32) PairTerms {
  using Lanes = std::array<float, kLanes>;

  std::array<Lanes, D> normal;  // Normals point from the first body to the second.
  Lanes anchored_gap;           // The gap along the normal, were both at their anchors.
  Lanes gap;
  Lanes mass;  // 1 / (1/m₁ + 1/m₂), or 0 if the pair is left to collide in flight.
};

// A contact that overlaps is a damped spring, taken implicitly (Catto, "Solver2D" and "Soft Constraints"):
//   impulse ← (1 − give) × (impulse − mass × (v + rate × gap)), and never below 0.
struct Softness {
  float inverse_substep, rate, give;
  float fastest_push;
};

template <int D>
struct PairWork {
  PairBatch* batches;
  PairTerms<D>* terms;
  std::size_t count;
  const Row* anchors;
  Row* velocities;    // `w` is the inverse of the inertia.
  const Row* shifts;  // A shift is from the anchor. `w` is the fastest approach that the solver may take.
  Row* kicks;
  Softness softness;
  float carried;  // Scales the last step's impulses to this substep's length.
};

enum class Pass {
  prepare,  // Finds the terms, and adds what the last impulses would do to the kicks.
  push,     // Stops approaches, and pushes overlaps apart.
  relax,    // Takes the push back out of the velocities, once the bodies have moved.
};

void run_pass(Pass pass, const PairWork<2>& work);
void run_pass(Pass pass, const PairWork<3>& work);

}  // namespace carom::bodies
