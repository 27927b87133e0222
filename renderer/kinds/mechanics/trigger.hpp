// One of a particle's events, compiled.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/spec/mechanics.hpp"
#include "renderer/kinds/mechanics/variables.hpp"

namespace carom::mechanics {

// A condition is logic over comparisons of two kinds: a > b, and a meeting b. a >= b is either of them.
struct Comparison {
  enum class Kind { exceeds, meets, meets_or_starts_level };

  Kind kind;
  formula::Program sides;  // Gives a and b.
};

// A `set` action. It has a formula for some of kForceVariables.
using Assignment = std::vector<std::pair<Variable, Formula>>;

struct Trigger {
  Trigger(spec::Event event, const Formula::Parameters& parameters);

  std::string name;
  std::vector<Comparison> comparisons;
  formula::Program logic;  // Its variables are the comparisons' truths.
  bool repeats, pauses = false;
  std::optional<Color> color;
  std::vector<Assignment> assignments;
};

}  // namespace carom::mechanics
