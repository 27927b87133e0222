#include "protocol/kinds/mechanics/rules.hpp"

#include <fmt/core.h>

#include <map>
#include <set>

#include "protocol/base/limits.hpp"
#include "protocol/base/text.hpp"
#include "protocol/formula/formula.hpp"
#include "protocol/json/json.hpp"
#include "protocol/kinds/mechanics/mechanics.hpp"
#include "protocol/scene/ids.hpp"

namespace carom {
namespace {

bool is_dynamic(Value particle) { return particle["mode"].text() == "dynamic"; }

// The variables that an event may set, which are those that the particle's formulas do not dictate.
std::string_view settable_variables(Value particle) {
  if (particle["fixed"].flag()) return "";
  if (is_dynamic(particle)) return " x y z vx vy vz v m ";
  const std::string_view gives = particle["path_gives"].text();
  return gives == "acceleration" ? " x y z vx vy vz v " : gives == "velocity" ? " x y z " : "";
}

class Checker {
 public:
  std::vector<Fault> run(Value scene) && {
    check_parameters(scene["parameters"]);
    for (std::size_t i = 0; i < scene["sliders"].size(); ++i) {
      if (const std::string_view name = scene["sliders"].key(i); !scene["parameters"][name].is_set())
        faults_.push_back({child_pointer("/sliders", name), fmt::format("no parameter is called {}", excerpt(name))});
    }
    if (!faults_.empty()) return std::move(faults_);
    const Value particles = scene["particles"];
    for (std::size_t i = 0; i < particles.size() && faults_.size() <= kMaxFaults; ++i) check_particle(particles[i], i);
    check_interactions(scene["interactions"], particles);
    return std::move(faults_);
  }

 private:
  void check_parameters(Value parameters) {
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      const std::string_view name = parameters.key(i);
      parameters_.emplace_back(name, parameters[name].number());
      if (const std::string objection = Formula::objection_to_name(name, kForceVariables); !objection.empty()) {
        faults_.push_back({child_pointer("/parameters", name),
                           fmt::format("a parameter cannot be called {}: {}", excerpt(name), objection)});
      }
    }
  }

  // `pointer` is a function, as a crowd has thousands of formulas and hardly any is refused.
  template <class Pointer>
  void compile(Value text, const std::vector<std::string_view>& variables, Pointer pointer, bool is_condition = false) {
    if (!is_condition && compiled_.contains({text.text(), variables.size()})) return;
    try {
      if (Formula(text.text(), variables, parameters_).comparisons() > Formula::kMostComparisons && is_condition)
        throw Error(Fault{"", fmt::format("a condition may have at most {} comparisons", Formula::kMostComparisons)});
      compiled_.emplace(text.text(), variables.size());
    } catch (const Error& error) {
      faults_.push_back(error.under(pointer()).faults().front());
    }
  }

  void check_particle(Value particle, std::size_t index) {
    const Value forces = particle["forces"], events = particle["events"];
    const bool dynamic = is_dynamic(particle);
    for (std::size_t axis = 0; !dynamic && axis < 3; ++axis)
      compile(particle["path"][axis], kPathVariables,
              [&] { return fmt::format("/particles/{}/path/{}", index, axis); });
    for (std::size_t i = 0; dynamic && i < 3 * forces.size(); ++i) {
      compile(forces[i / 3][i % 3], kForceVariables,
              [&] { return fmt::format("/particles/{}/forces/{}/{}", index, i / 3, i % 3); });
    }
    for (std::size_t i = 0; i < events.size(); ++i) {
      const std::string event = fmt::format("/particles/{}/events/{}", index, i);
      compile(events[i]["when"], kForceVariables, [&] { return event + "/when"; }, true);
      const Value actions = events[i]["actions"];
      for (std::size_t j = 0; j < actions.size(); ++j) {
        if (actions[j]["type"].text() == "set")
          check_new_values(actions[j]["values"], particle, fmt::format("{}/actions/{}/values", event, j));
      }
    }
  }

  void check_new_values(Value values, Value particle, const std::string& pointer) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      const std::string_view name = values.key(i);
      compile(values[name], kForceVariables, [&] { return child_pointer(pointer, name); });
      if (settable_variables(particle).find(fmt::format(" {} ", name)) != std::string_view::npos) continue;
      faults_.push_back({child_pointer(pointer, name),
                         particle["fixed"].flag()
                             ? "a fixed particle cannot be given new values; unpin it, or remove this"
                             : fmt::format("a kinematic particle whose path gives its {} cannot be given a new {}",
                                           particle["path_gives"].text(), name)});
    }
  }

  void check_interactions(Value interactions, Value particles) {
    if (interactions.size() == 0) return;
    std::map<std::int64_t, Value> by_id;
    const std::vector<std::int64_t> ids = ids_of(particles);
    for (std::size_t i = 0; i < ids.size(); ++i) by_id.emplace(ids[i], particles[i]);
    for (std::size_t i = 0; i < interactions.size(); ++i) {
      const bool is_gravitation = interactions[i]["type"].text() == "gravitation";
      const char* key = is_gravitation ? "among" : "between";
      std::set<std::int64_t> named;
      for (std::size_t j = 0; j < interactions[i][key].size(); ++j) {
        const std::int64_t id = interactions[i][key][j].integer();
        const auto refuse = [&](std::string detail) {
          faults_.push_back({fmt::format("/interactions/{}/{}/{}", i, key, j), std::move(detail)});
        };
        if (!by_id.contains(id)) {
          refuse(fmt::format("no particle has the id {}; name one that is in the list, or remove this too", id));
        } else if (is_gravitation && !is_dynamic(by_id.at(id))) {
          refuse(fmt::format("particle {} is kinematic, so it has no mass for gravitation to act on", id));
        } else if (!named.insert(id).second) {
          refuse(fmt::format("particle {} is named twice; name another", id));
        }
      }
    }
  }

  Formula::Parameters parameters_;
  std::set<std::pair<std::string_view, std::size_t>> compiled_;  // Each text, with the number of its variables.
  std::vector<Fault> faults_;
};

}  // namespace

std::vector<Fault> check_lab(Value scene) { return Checker().run(scene); }

}  // namespace carom
