#include "renderer/kinds/mechanics/arrows.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "renderer/kinds/mechanics/forces.hpp"

namespace carom::mechanics {
namespace {

using Source = Force::Source;
using Forces = spec::Look::Forces;

constexpr std::size_t kMostWithArrows = 1000, kMostWithCaptions = 3;
constexpr ArrowKind kVelocityArrow{"velocity", {0.35F, 0.95F, 0.5F}};

ArrowKind kind_of(Source source, const Theme& theme) {
  switch (source) {
    case Source::resultant: break;
    case Source::formula: return {"applied force", {1, 0.62F, 0.15F}};
    case Source::spring: return {"spring", {0.4F, 0.62F, 1}};
    case Source::rod:
    case Source::rope: return {"tension", {1, 0.36F, 0.62F}};
    case Source::gravitation: return {"gravity", {0.95F, 0.85F, 0.3F}};
    case Source::weight: return {"weight", {0.7F, 0.56F, 1}};
    case Source::normal: return {"normal", {0.3F, 0.88F, 0.95F}};
    case Source::friction: return {"friction", {1, 0.35F, 0.25F}};
  }
  return {"net force", theme.foreground};
}

std::string symbol_of(const Force& force, const Theme& theme) {
  if (force.source == Source::formula) return fmt::format("F{}", force.number + 1);
  return std::string(force.source == Source::resultant ? "ΣF" : kind_of(force.source, theme).name);
}

}  // namespace

std::vector<Arrow> arrows_of(const DrawContext& context) {
  constexpr double kLongest = 4;  // Times the usual length.
  const Forces mode = context.look.forces();
  const bool velocities = context.look.velocities();
  if (mode == Forces::off && !velocities) return {};
  const Survey& survey = context.snapshot.survey;
  // A resultant that is only rounding error, as on a body at rest, must not be blown up to full length.
  const double typical_force =
      mode == Forces::each ? survey.single_force : std::max(survey.resultant, 1e-6 * survey.single_force);
  const double usual_length = context.span * context.by_count(0.24, 0.15, 0.05) * context.look.arrow_size();
  const bool has_captions = std::ranges::count(context.model.particles, false, &Definition::fixed) <=
                            static_cast<std::ptrdiff_t>(kMostWithCaptions);
  const double gap = context.look.particles() ? 1 : 0;

  std::vector<Arrow> arrows;
  for (std::size_t i = 0; i < std::min(context.particles.size(), kMostWithArrows); ++i) {
    if (context.model.particles[i].fixed || context.particles[i].stopped) continue;
    const Motion& motion = context.particles[i].motion;
    const auto add = [&](Place vector, double typical, Color color, std::string_view symbol, std::string_view unit) {
      const double size = glm::length(vector);
      const Place seen = context.in_view(vector);
      if (!(glm::length(seen) > 0) || !std::isfinite(size)) return;
      const Place from = motion.position + glm::normalize(seen) * (gap * context.ball_radius(motion.position));
      const double length = usual_length * (typical > 0 ? std::min(size / typical, kLongest) : 1);
      arrows.push_back({from, from + seen * (length / size), context.theme.legible(color, Theme::kForLines),
                        has_captions ? fmt::format("{} = {} {}", symbol, format_value(size, 10 * typical), unit) : ""});
    };
    const auto add_force = [&](const Force& force) {
      add(force.vector, typical_force, kind_of(force.source, context.theme).color, symbol_of(force, context.theme),
          "N");
    };
    if (mode == Forces::resultant) add_force({Source::resultant, motion.acceleration * context.particles[i].mass});
    if (mode == Forces::each) std::ranges::for_each(forces_on(context.snapshot.world, i), add_force);
    if (velocities) add(motion.velocity, survey.speed, kVelocityArrow.color, "v", "m/s");
  }
  return arrows;
}

std::vector<ArrowKind> arrow_kinds(spec::Look look, const Survey& survey) {
  const Theme theme(look.background());
  std::vector<ArrowKind> kinds;
  if (look.velocities()) kinds.push_back(kVelocityArrow);
  if (look.forces() == Forces::resultant && survey.resultant > 0) kinds.push_back(kind_of(Source::resultant, theme));
  if (look.forces() != Forces::each) return kinds;
  for (const Source source : survey.sources) {
    const ArrowKind kind = kind_of(source, theme);
    if (std::ranges::count(kinds, kind.name, &ArrowKind::name) == 0) kinds.push_back(kind);
  }
  return kinds;
}

}  // namespace carom::mechanics
