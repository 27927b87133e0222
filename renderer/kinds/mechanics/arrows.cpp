// Forces as arrows. All share one scale, which holds for the whole run, so their lengths can be compared.
#include <fmt/core.h>

#include <algorithm>

#include "renderer/kinds/mechanics/forces.hpp"
#include "renderer/kinds/mechanics/picture.hpp"

namespace carom::mechanics {
namespace {

using Source = Force::Source;

constexpr std::size_t kMostWithArrows = 1000, kMostWithCaptions = 3;

struct Style {
  std::string_view name;
  Color color;
};

Style style_of(Source source, Color foreground) {
  switch (source) {
    case Source::resultant: break;
    case Source::formula: return {"F", {1, 0.87F, 0.35F}};
    case Source::spring: return {"spring", {0.45F, 0.92F, 0.6F}};
    case Source::rod:
    case Source::rope: return {"tension", {0.45F, 0.92F, 0.6F}};
    case Source::gravitation: return {"gravity", {1, 0.55F, 0.85F}};
    case Source::weight: return {"weight", {0.72F, 0.6F, 1}};
    case Source::normal: return {"normal", {0.35F, 0.85F, 0.95F}};
    case Source::friction: return {"friction", {1, 0.48F, 0.38F}};
  }
  return {"ΣF", foreground};
}

}  // namespace

std::vector<Arrow> force_arrows(const DrawContext& context) {
  if (context.look.forces() == spec::Look::Forces::off) return {};
  const bool each = context.look.forces() == spec::Look::Forces::each;
  const World& world = context.snapshot.world;
  const Survey& survey = context.snapshot.survey;
  const std::size_t count = std::min(world.particles().size(), kMostWithArrows);
  // A resultant that is only rounding error, as on a body at rest, must not be blown up to full length.
  const double typical = each ? survey.single_force : std::max(survey.resultant, 1e-6 * survey.single_force);
  const double share = count <= 8 ? 0.24 : count <= 64 ? 0.15 : 0.05;
  const double usual_length = context.span * share * context.look.arrow_size();

  std::vector<Arrow> arrows;
  for (std::size_t i = 0; i < count; ++i) {
    const Motion& motion = world.particles()[i].motion;
    const std::vector<Force> forces =
        each ? forces_on(world.model(), world.particles(), i, world.time())
             : std::vector{Force{Source::resultant, motion.acceleration * world.model().particles[i].mass}};
    for (const Force& force : forces) {
      const double newtons = glm::length(force.vector);
      if (!(newtons > 0) || !std::isfinite(newtons)) continue;
      const Place way = force.vector / newtons;
      const Place from = motion.position + way * (context.look.particles() ? context.ball_radius(motion.position) : 0);
      const double length = usual_length * (typical > 0 ? std::min(newtons / typical, 4.0) : 1);
      const Style style = style_of(force.source, context.foreground);
      Arrow& arrow = arrows.emplace_back(Arrow{from, from + way * length, context.legible(style.color)});
      if (count > kMostWithCaptions) continue;
      const std::string number = force.source == Source::formula ? std::to_string(force.number + 1) : "";
      arrow.caption = fmt::format("{}{}  {} N", style.name, number, format_value(newtons, 10 * typical));
    }
  }
  return arrows;
}

}  // namespace carom::mechanics
