#pragma once

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "renderer/kinds/emitters/particle_groups.hpp"

namespace carom::emitters {

// One tick, as emitters and fireworks take it. It may be a rehearsal, on copies of them, for a moment ahead.
struct Tick {
  double start = 0, length = 0;
  std::uint64_t seed = 0;
  const Field& field;
  Spawner nursery;
  std::int64_t& next_id;

  // Returns the first of `count` new ids.
  std::int64_t take_ids(std::size_t count) const {
    return std::exchange(next_id, next_id + static_cast<std::int64_t>(count));
  }
};

// The names that a scene gives as one name, or as a list to mix.
inline std::vector<std::string_view> names_in(Value mix) {
  if (mix.is_text()) return {mix.text()};
  std::vector<std::string_view> names(mix.size());
  for (std::size_t i = 0; i < names.size(); ++i) names[i] = mix[i].text();
  return names;
}

}  // namespace carom::emitters
