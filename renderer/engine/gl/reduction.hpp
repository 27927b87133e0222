// Adds up a few numbers over any number of particles, on the device, in double precision and in a fixed order. The same
// few bytes come back however many there are.
#pragma once

#include <array>
#include <functional>

#include "renderer/engine/gl/objects.hpp"

namespace carom::gl {

class Reduction {
 public:
  using Terms = std::array<double, 5>;

  // `dispatch` calls run() for each list.
  Terms total(const std::function<void()>& dispatch);

  // The program includes gl/reduction.glsl. Each of its `groups` takes every groups-th run of kGroup items.
  static void run(Program& program, std::size_t items, std::size_t iterations_each);

 private:
  static constexpr std::size_t kMostGroups = 256;

  Buffer subtotals_{kMostGroups * sizeof(Terms)};
};

}  // namespace carom::gl
