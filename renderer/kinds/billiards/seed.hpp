// How particles are seeded, which is written once, as flight.hpp's maths is.
#pragma once

#include "renderer/kinds/billiards/flight.hpp"

namespace carom::billiards {
namespace shared {

using glm::cos, glm::sin;

#include "renderer/kinds/billiards/seed_types.glsl"

struct Seeder : Rules {
  const SeedPlan& seeding;

#include "renderer/kinds/billiards/seed.glsl"
};

}  // namespace shared

using shared::Seeder, shared::SeedPlan, shared::SeedTriangle;

}  // namespace carom::billiards
