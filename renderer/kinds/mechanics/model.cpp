#include "renderer/kinds/mechanics/model.hpp"

#include <fmt/core.h>

#include <map>
#include <numeric>

#include "protocol/base/text.hpp"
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
  if (particle.fixed()) return Law::Gives::rest;
  if (is_dynamic(particle)) return Law::Gives::force;
  const Gives gives = particle.path_gives();
  if (gives == Gives::acceleration) return Law::Gives::acceleration;
  if (gives == Gives::velocity) return Law::Gives::velocity;
  return gives == Gives::position ? Law::Gives::position : Law::Gives::displacement;
}

// Calls `visit(force, axis, text)` for each formula that is in use and is not plain 0.
template <class Visit>
void for_each_formula(spec::Particle particle, Visit visit) {
  if (particle.fixed()) return;
  const bool dynamic = is_dynamic(particle);
  const auto forces = particle.forces();
  for (std::size_t force = 0; force < (dynamic ? forces.size() : 1); ++force) {
    const auto parts = dynamic ? forces[force] : particle.path();
    for (int axis = 0; axis < 3; ++axis) {
      if (const std::string_view text = parts[axis]; text != "0") visit(force, axis, text);
    }
  }
}

// Compiles each law and each event once, however many particles have it.
class FormulaCache {
 public:
  explicit FormulaCache(Model& model) : model_(model) {}

  std::size_t law(spec::Particle particle) {
    const Law::Gives gives = what_it_gives(particle);
    std::string key = std::to_string(static_cast<int>(gives));
    for_each_formula(particle, [&](std::size_t force, int axis, std::string_view text) {
      key += fmt::format(";{} {} {}", force, axis, text);
    });
    const auto [place, is_new] = laws_.try_emplace(std::move(key), model_.laws.size());
    if (!is_new) return place->second;
    std::vector<Law::Term> terms;
    // A path's variables are the first of a force's, so one list serves both.
    for_each_formula(particle, [&](std::size_t force, int axis, std::string_view text) {
      terms.push_back({force, axis, std::string(text), Formula(text, kForceVariables, model_.parameters)});
    });
    model_.laws.emplace_back(
        gives, std::move(terms),
        Law::Setting{model_.ground, model_.method != Method::auto_, place_of(particle.position())});
    return place->second;
  }

  std::shared_ptr<const Trigger> trigger(spec::Event event) {
    auto& [source, compiled] = triggers_.try_emplace(event.when(), event, nullptr).first->second;
    if (!compiled || source != event) compiled = std::make_shared<const Trigger>(event, model_.parameters);
    source = event;
    return compiled;
  }

 private:
  Model& model_;
  std::map<std::string, std::size_t> laws_;
  // The last event that had each condition.
  std::map<std::string_view, std::pair<spec::Event, std::shared_ptr<const Trigger>>> triggers_;
};

void add_particle(Model& model, spec::Particle particle, std::int64_t id, FormulaCache& cache) {
  const std::string_view name = particle.name().value_or("");
  Definition definition{.id = id,
                        .source = particle,
                        .name = name.empty() ? fmt::format("P{}", id) : std::string(name),
                        .color = color_of(particle, id),
                        .fixed = particle.fixed(),
                        .position = place_of(particle.position()),
                        .velocity = place_of(particle.velocity()),
                        .acceleration = place_of(particle.acceleration()),
                        .mass = is_dynamic(particle) ? particle.mass() : 0,
                        .law = cache.law(particle),
                        .first_trigger = model.triggers,
                        .first_watch = model.watches};
  for (const spec::Event event : particle.events()) {
    if (event.enabled())
      definition.watches += definition.triggers.emplace_back(cache.trigger(event))->comparisons.size();
  }
  model.triggers += definition.triggers.size();
  model.watches += definition.watches;
  model.particles.push_back(std::move(definition));
}

void add_interaction(Model& model, spec::Interaction interaction, std::size_t number) {
  const auto index_of = [&](std::int64_t id) { return model.find(id).value_or(0); };
  if (interaction.type() != InteractionType::gravitation) {
    const std::size_t from = index_of(interaction.between()[0]), to = index_of(interaction.between()[1]);
    const std::optional<double> length = interaction.length();
    if (interaction.type() == InteractionType::spring) {
      model.springs.push_back({from, to, interaction.stiffness(), length.value_or(0), interaction.damping()});
    } else {
      model.links.push_back({from, to, length.value_or(glm::distance(model.start_of(from), model.start_of(to))),
                             interaction.type() == InteractionType::rope, length.has_value(), number});
    }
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

std::string Definition::title() const { return fmt::format("particle {} ({})", id, excerpt(name)); }

Model::Model(const Scene& source) : scene(source) {
  const spec::Scene typed = scene;
  const spec::World world = typed.world();
  gravity = world.gravity();
  friction = world.friction();
  restitution = world.restitution();
  dt = world.dt();
  time_scale = world.time_scale();
  ground = world.ground();
  method = world.integrator();
  for (std::size_t i = 0; i < typed.parameters().size(); ++i)
    parameters.emplace_back(typed.parameters().key(i), typed.parameters()[i]);

  const auto listed = typed.particles();
  const std::vector<std::int64_t> ids = ids_of(listed.value());
  std::vector<std::size_t> order(ids.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) { return ids[i]; });
  FormulaCache cache(*this);
  particles.reserve(ids.size());
  for (const std::size_t i : order) add_particle(*this, listed[i], ids[i], cache);
  for (std::size_t i = 0; i < typed.interactions().size(); ++i) add_interaction(*this, typed.interactions()[i], i);
}

std::optional<std::size_t> Model::find(std::int64_t id) const {
  const auto found = std::ranges::lower_bound(particles, id, {}, &Definition::id);
  if (found == particles.end() || found->id != id) return std::nullopt;
  return found - particles.begin();
}

void Model::give_start(std::size_t particle, double* inputs) const {
  const Definition& definition = particles[particle];
  const Place start[] = {definition.position, definition.velocity, definition.acceleration - Place{0, 0, gravity}};
  for (int i = 0; i < 9; ++i) inputs[kStart + i] = start[i / 3][i % 3];
}

Place Model::start_of(std::size_t particle) const {
  const Law& law = law_of(particle);
  const Place given = particles[particle].position;
  if (!law.is_path()) return given;
  double inputs[kSides] = {0, given.x, given.y, given.z}, motion[9];
  give_start(particle, inputs);
  (law.recurrent_axes != 0 ? law.rule : law.plain).run(inputs, motion);
  return is_finite(place_at(motion)) ? place_at(motion) : given;
}

double work_per_evaluation(spec::Scene scene) {
  constexpr double kPerCharacter = 0.02, kPerPair = 0.25, kPerPath = 3, kPerLink = 3;
  double work = 1;
  for (const spec::Particle particle : scene.particles()) {
    work += is_dynamic(particle) ? 0.25 : kPerPath;
    for_each_formula(particle, [&](std::size_t, int, std::string_view text) {
      work += kPerCharacter * static_cast<double>(text.size());
    });
    for (const spec::Event event : particle.events())
      work += 1 + kPerCharacter * static_cast<double>(event.when().size());
  }
  for (const spec::Interaction interaction : scene.interactions()) {
    const auto among = interaction.among();
    const auto count = static_cast<double>(among ? among->size() : scene.particles().size());
    work += interaction.type() == InteractionType::gravitation ? kPerPair * count * count / 2
            : interaction.type() == InteractionType::spring    ? 1
                                                               : kPerLink;
  }
  return work;
}

}  // namespace carom::mechanics
