#include "renderer/engine/simulation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>

#include "protocol/base/error.hpp"
#include "protocol/base/playback_time.hpp"

namespace carom {

double SimulationFactory::tick_length(const Scene& scene) const {
  return scene["world"]["time_scale"].number() / kTicksPerSecond;
}

std::size_t bytes_within(std::size_t budget, std::size_t count, std::size_t bytes_each, std::string_view things,
                         const std::string& pointer) {
  const std::size_t most = budget / bytes_each;
  if (count <= most) return count * bytes_each;
  throw Error(
      Fault{pointer, fmt::format("{} {} need {} MiB, and {} MiB are left in the memory budget: at most {} would fit",
                                 count, things, count * bytes_each >> 20, budget >> 20, most)});
}

bool same_in(const Scene& first, const Scene& second, std::initializer_list<std::string_view> keys) {
  return &first.json() == &second.json() ||
         std::ranges::all_of(keys, [&](std::string_view key) { return first[key] == second[key]; });
}

}  // namespace carom
