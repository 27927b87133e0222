// What a scene says about births and motion, and what that costs.
#pragma once

#include <cstddef>
#include <vector>

#include "renderer/kinds/emitters/emitter.hpp"
#include "renderer/kinds/emitters/fireworks.hpp"

namespace carom::emitters {

struct Plan {
  // 32 of state, and about 17 while it is sorted for drawing.
  static constexpr std::size_t kBytesEach = 52;

  explicit Plan(const Scene& source);

  // The most particles that the scene's own emitters and fireworks hold at once.
  double particles() const;
  double longest_life() const;

  // How many more the `launch` command may add, within `budget` bytes.
  std::size_t allowance(std::size_t budget) const;

  // Throws `invalid` if particles() are over `budget`, saying what would fit.
  void check_fits(std::size_t budget) const;

  Scene owner;
  spec::Scene scene;
  std::uint64_t seed;
  ForceField forces;
  std::vector<EmitterPlan> emitters;
  FireworksPlan fireworks;
};

}  // namespace carom::emitters
