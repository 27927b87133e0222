// Forces and velocities as arrows. Each of the two has one scale for the whole run, so lengths can be compared.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "renderer/kinds/mechanics/draw_context.hpp"

namespace carom::mechanics {

struct Arrow {
  Place from, to;
  Color color;
  std::string caption;
};

std::vector<Arrow> arrows_of(const DrawContext& context);

// What an arrow's colour means.
struct ArrowKind {
  std::string_view name;
  Color color;
};

// The kinds that the run has, whether or not the present moment does.
std::vector<ArrowKind> arrow_kinds(spec::Look look, const Survey& survey);

}  // namespace carom::mechanics
