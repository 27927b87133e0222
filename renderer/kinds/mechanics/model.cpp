#include "renderer/kinds/mechanics/model.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "protocol/kinds/mechanics/mechanics.hpp"
#include "protocol/scene/ids.hpp"

namespace carom::mechanics {
namespace {

Color color_of(Value particle, std::int64_t id) {
  constexpr std::string_view kPalette[] = {"#ffb340", "#3fc5ff", "#ff5d8f", "#6ee7a0", "#b79cff",
                                           "#ffe45e", "#ff7a4d", "#4de3d6", "#f08cff", "#a8d84f"};
  if (particle["color"].is_set()) return particle["color"].color();
  return parse_color(kPalette[id % std::ssize(kPalette)]).value_or(Color{});
}

bool is_dynamic(Value particle) { return particle["mode"].text() == "dynamic"; }

Law::Gives what_it_gives(Value particle) {
  if (is_dynamic(particle)) return Law::Gives::force;
  const std::string_view name = particle["path_gives"].text();
  if (name == "acceleration") return Law::Gives::acceleration;
  if (name == "velocity") return Law::Gives::velocity;
  return name == "position" ? Law::Gives::position : Law::Gives::displacement;
}

// Calls `visit(force, axis, text)` for each formula that is not plain 0.
template <class Visit>
void for_each_formula(Value particle, Visit visit) {
  const bool dynamic = is_dynamic(particle);
  const Value forces = particle["forces"];
  for (std::size_t force = 0; force < (dynamic ? forces.size() : 1); ++force) {
    const Value parts = dynamic ? forces[force] : particle["path"];
    for (int axis = 0; axis < 3; ++axis) {
      const std::string_view text = parts[static_cast<std::size_t>(axis)].text();
      if (text != "0") visit(force, axis, text);
    }
  }
}

// Compiles each formula and each law once, however many particles have it.
class Library {
 public:
  explicit Library(std::vector<Law>& laws) : laws_(laws) {}

  // A path's variables are the first of a force's, so one list serves both.
  const Formula& formula(std::string_view text) {
    return formulas_.try_emplace(text, text, kForceVariables).first->second;
  }

  std::size_t law(Value particle) {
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
  std::map<std::string_view, Formula> formulas_;
  std::map<std::string, std::size_t> places_;
};

std::string name_or(Value name, std::string_view otherwise) {
  return std::string(name.is_set() && !name.text().empty() ? name.text() : otherwise);
}

std::vector<Trigger> triggers_of(Value events, Library& library) {
  std::vector<Trigger> triggers;
  for (std::size_t i = 0; i < events.size(); ++i) {
    const Value event = events[i], actions = event["actions"];
    if (!event["enabled"].flag()) continue;
    Trigger trigger{.name = name_or(event["name"], event["when"].text()),
                    .when = library.formula(event["when"].text()),
                    .repeats = event["repeat"].flag()};
    for (std::size_t j = 0; j < actions.size(); ++j) {
      if (actions[j]["type"].text() == "pause") {
        trigger.pauses = true;
      } else {
        trigger.color = actions[j]["color"].color();
      }
    }
    triggers.push_back(std::move(trigger));
  }
  return triggers;
}

void add_interaction(Model& model, Value interaction) {
  const auto place_of_id = [&](Value id) { return model.find(id.integer()).value_or(0); };
  if (interaction["type"].text() == "spring") {
    const Value ends = interaction["between"];
    model.springs.push_back({place_of_id(ends[std::size_t{0}]), place_of_id(ends[1]), interaction["stiffness"].number(),
                             interaction["length"].number(), interaction["damping"].number()});
    return;
  }
  Gravitation gravitation{.constant = interaction["G"].number(), .softening = interaction["softening"].number()};
  const Value among = interaction["among"];
  for (std::size_t i = 0; i < among.size(); ++i) gravitation.among.push_back(place_of_id(among[i]));
  for (std::size_t i = 0; !among.is_set() && i < model.particles.size(); ++i) {
    if (model.particles[i].mass > 0) gravitation.among.push_back(i);
  }
  if (gravitation.among.size() > 1) model.gravitations.push_back(std::move(gravitation));
}

}  // namespace

bool Definition::moves_like(const Definition& other) const {
  for (std::size_t i = 0; i < source.size(); ++i) {
    const std::string_view key = source.key(i);
    if (key != "id" && key != "name" && key != "color" && source[key] != other.source[key]) return false;
  }
  return true;
}

Model::Model(const Scene& source)
    : scene(source),
      gravity(scene["world"]["gravity"].number()),
      friction(scene["world"]["friction"].number()),
      dt(scene["world"]["dt"].number()),
      ground(scene["world"]["ground"].flag()),
      runge_kutta(scene["world"]["integrator"].text() == "rk4") {
  const Value listed = scene["particles"];
  const std::vector<std::int64_t> ids = ids_of(listed);
  std::vector<std::size_t> order(ids.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) { return ids[i]; });
  Library library(laws);
  particles.reserve(ids.size());
  for (const std::size_t i : order) {
    const Value particle = listed[i];
    particles.push_back({.id = ids[i],
                         .source = particle,
                         .name = name_or(particle["name"], fmt::format("P{}", ids[i])),
                         .color = color_of(particle, ids[i]),
                         .position = place_of(spec::Vector(particle["position"])),
                         .velocity = place_of(spec::Vector(particle["velocity"])),
                         .acceleration = place_of(spec::Vector(particle["acceleration"])),
                         .mass = is_dynamic(particle) ? particle["mass"].number() : 0,
                         .law = library.law(particle),
                         .triggers = triggers_of(particle["events"], library),
                         .first_watch = watches});
    watches += particles.back().triggers.size();
  }
  for (std::size_t i = 0; i < scene["interactions"].size(); ++i) add_interaction(*this, scene["interactions"][i]);
}

std::optional<std::size_t> Model::find(std::int64_t id) const {
  const auto found = std::ranges::lower_bound(particles, id, {}, &Definition::id);
  if (found == particles.end() || found->id != id) return std::nullopt;
  return found - particles.begin();
}

double work_per_step(const Scene& scene) {
  constexpr double kPerCharacter = 0.02, kPerPair = 0.25, kPerPath = 3;
  const Value particles = scene["particles"], interactions = scene["interactions"];
  double forces = 1, events = 0;
  for (std::size_t i = 0; i < particles.size(); ++i) {
    const Value particle = particles[i], listed = particle["events"];
    forces += is_dynamic(particle) ? 0.25 : kPerPath;
    for_each_formula(particle, [&](std::size_t, int, std::string_view text) {
      forces += kPerCharacter * static_cast<double>(text.size());
    });
    for (std::size_t j = 0; j < listed.size(); ++j)
      events += 1 + kPerCharacter * static_cast<double>(listed[j]["when"].text().size());
  }
  for (std::size_t i = 0; i < interactions.size(); ++i) {
    const Value among = interactions[i]["among"];
    const auto count = static_cast<double>(among.is_set() ? among.size() : particles.size());
    forces += interactions[i]["type"].text() == "spring" ? 1 : kPerPair * count * count / 2;
  }
  return forces * (scene["world"]["integrator"].text() == "rk4" ? 4 : 1) + events;
}

}  // namespace carom::mechanics
