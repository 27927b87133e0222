#include "renderer/kinds/mechanics/model.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "protocol/kinds/mechanics/mechanics.hpp"
#include "protocol/scene/ids.hpp"

namespace carom::mechanics {
namespace {

using Gives = spec::Particle::PathGives;
using InteractionType = spec::Interaction::Type;

Color color_of(spec::Particle particle, std::int64_t id) {
  constexpr std::string_view kPalette[] = {"#ffb340", "#3fc5ff", "#ff5d8f", "#6ee7a0", "#b79cff",
                                           "#ffe45e", "#ff7a4d", "#4de3d6", "#f08cff", "#a8d84f"};
  if (const auto color = particle.color()) return *color;
  return parse_color(kPalette[id % std::ssize(kPalette)]).value_or(Color{});
}

bool is_dynamic(spec::Particle particle) { return particle.mode() == spec::Particle::Mode::dynamic; }

Law::Gives what_it_gives(spec::Particle particle) {
  if (is_dynamic(particle)) return Law::Gives::force;
  const Gives gives = particle.path_gives();
  if (gives == Gives::acceleration) return Law::Gives::acceleration;
  if (gives == Gives::velocity) return Law::Gives::velocity;
  return gives == Gives::position ? Law::Gives::position : Law::Gives::displacement;
}

// Calls `visit(force, axis, text)` for each formula that is not plain 0.
template <class Visit>
void for_each_formula(spec::Particle particle, Visit visit) {
  const bool dynamic = is_dynamic(particle);
  const auto forces = particle.forces();
  for (std::size_t force = 0; force < (dynamic ? forces.size() : 1); ++force) {
    const auto parts = dynamic ? forces[force] : particle.path();
    for (int axis = 0; axis < 3; ++axis) {
      if (const std::string_view text = parts[axis]; text != "0") visit(force, axis, text);
    }
  }
}

// Compiles each formula and each law once, however many particles have it.
class FormulaCache {
 public:
  FormulaCache(std::vector<Law>& laws, const Formula::Parameters& parameters) : laws_(laws), parameters_(parameters) {}

  // A path's variables are the first of a force's, so one list serves both.
  const Formula& formula(std::string_view text) {
    return formulas_.try_emplace(text, text, kForceVariables, parameters_).first->second;
  }

  std::size_t law(spec::Particle particle) {
    Law law{.gives = what_it_gives(particle)};
    std::string key = std::to_string(static_cast<int>(law.gives));
    for_each_formula(particle, [&](std::size_t force, int axis, std::string_view text) {
      key += fmt::format(";{} {} {}", force, axis, text);
    });
    const auto [place, is_new] = places_.try_emplace(std::move(key), laws_.size());
    if (!is_new) return place->second;
    for_each_formula(particle, [&](std::size_t force, int axis, std::string_view text) {
      const Formula& compiled = formula(text);
      const bool uses_position =
          compiled.uses(kPosition) || compiled.uses(kPosition + 1) || compiled.uses(kPosition + 2);
      law.terms.push_back({force, axis, std::string(text), compiled, uses_position});
      law.uses_speed = law.uses_speed || compiled.uses(kSpeed);
    });
    laws_.push_back(std::move(law));
    return place->second;
  }

 private:
  std::vector<Law>& laws_;
  const Formula::Parameters& parameters_;
  std::map<std::string_view, Formula> formulas_;
  std::map<std::string, std::size_t> places_;
};

std::string name_or(std::optional<std::string_view> name, std::string_view otherwise) {
  return std::string(name && !name->empty() ? *name : otherwise);
}

std::vector<Trigger> triggers_of(spec::Particle particle, FormulaCache& cache) {
  std::vector<Trigger> triggers;
  for (const spec::Event event : particle.events()) {
    if (!event.enabled()) continue;
    Trigger trigger{name_or(event.name(), event.when()), cache.formula(event.when()), event.repeat()};
    for (const spec::Action action : event.actions()) {
      if (action.type() == spec::Action::Type::pause) {
        trigger.pauses = true;
      } else if (action.type() == spec::Action::Type::color) {
        trigger.color = action.color();
      }
    }
    triggers.push_back(std::move(trigger));
  }
  return triggers;
}

void add_interaction(Model& model, spec::Interaction interaction) {
  const auto index_of = [&](std::int64_t id) { return model.find(id).value_or(0); };
  if (interaction.type() == InteractionType::spring) {
    model.springs.push_back({index_of(interaction.between()[0]), index_of(interaction.between()[1]),
                             interaction.stiffness(), interaction.length().value_or(0), interaction.damping()});
    return;
  }
  if (interaction.type() != InteractionType::gravitation) {
    const std::size_t from = index_of(interaction.between()[0]), to = index_of(interaction.between()[1]);
    const double apart = glm::distance(model.particles[from].position, model.particles[to].position);
    model.links.push_back(
        {from, to, interaction.length().value_or(apart), interaction.type() == InteractionType::rope});
    return;
  }
  Gravitation gravitation{.constant = interaction.G(), .softening = interaction.softening()};
  const auto among = interaction.among();
  for (std::size_t i = 0; among && i < among->size(); ++i) gravitation.among.push_back(index_of((*among)[i]));
  for (std::size_t i = 0; !among && i < model.particles.size(); ++i) {
    if (model.particles[i].mass > 0) gravitation.among.push_back(i);
  }
  if (gravitation.among.size() > 1) model.gravitations.push_back(std::move(gravitation));
}

}  // namespace

bool Definition::moves_like(const Definition& other) const {
  const Value keys = source.value();
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const std::string_view key = keys.key(i);
    if (key != "id" && key != "name" && key != "color" && keys[key] != other.source.value()[key]) return false;
  }
  return true;
}

Model::Model(const Scene& source) : scene(source) {
  const spec::Scene typed = scene;
  const spec::World world = typed.world();
  gravity = world.gravity();
  friction = world.friction();
  dt = world.dt();
  ground = world.ground();
  runge_kutta = world.integrator() == spec::World::Integrator::rk4;
  const auto listed = typed.particles();
  const std::vector<std::int64_t> ids = ids_of(listed.value());
  std::vector<std::size_t> order(ids.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) { return ids[i]; });
  for (std::size_t i = 0; i < typed.parameters().size(); ++i)
    parameters.emplace_back(typed.parameters().key(i), typed.parameters()[i]);
  FormulaCache cache(laws, parameters);
  particles.reserve(ids.size());
  for (const std::size_t i : order) {
    const spec::Particle particle = listed[i];
    particles.push_back({.id = ids[i],
                         .source = particle,
                         .name = name_or(particle.name(), fmt::format("P{}", ids[i])),
                         .color = color_of(particle, ids[i]),
                         .fixed = particle.fixed(),
                         .position = place_of(particle.position()),
                         .velocity = place_of(particle.velocity()),
                         .acceleration = place_of(particle.acceleration()),
                         .mass = is_dynamic(particle) ? particle.mass() : 0,
                         .law = cache.law(particle),
                         .triggers = triggers_of(particle, cache),
                         .first_watch = watches});
    watches += particles.back().triggers.size();
  }
  for (const spec::Interaction interaction : typed.interactions()) add_interaction(*this, interaction);
}

std::optional<std::size_t> Model::find(std::int64_t id) const {
  const auto found = std::ranges::lower_bound(particles, id, {}, &Definition::id);
  if (found == particles.end() || found->id != id) return std::nullopt;
  return found - particles.begin();
}

double work_per_step(spec::Scene scene) {
  constexpr double kPerCharacter = 0.02, kPerPair = 0.25, kPerPath = 3;
  double forces = 1, events = 0;
  for (const spec::Particle particle : scene.particles()) {
    forces += is_dynamic(particle) ? 0.25 : kPerPath;
    for_each_formula(particle, [&](std::size_t, int, std::string_view text) {
      forces += kPerCharacter * static_cast<double>(text.size());
    });
    for (const spec::Event event : particle.events())
      events += 1 + kPerCharacter * static_cast<double>(event.when().size());
  }
  for (const spec::Interaction interaction : scene.interactions()) {
    const auto among = interaction.among();
    const auto count = static_cast<double>(among ? among->size() : scene.particles().size());
    forces += interaction.type() == InteractionType::spring ? 1 : kPerPair * count * count / 2;
  }
  return forces * (scene.world().integrator() == spec::World::Integrator::rk4 ? 4 : 1) + events;
}

}  // namespace carom::mechanics
