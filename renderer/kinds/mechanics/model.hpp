// What a scene says about the motion, read once and compiled.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "renderer/kinds/mechanics/law.hpp"
#include "renderer/kinds/mechanics/trigger.hpp"

namespace carom::mechanics {

using Method = spec::World::Integrator;

struct Definition {
  std::int64_t id;
  spec::Particle source;
  std::string name;
  Color color;
  bool fixed;
  Place position, velocity, acceleration;
  double mass;  // 0 if it is kinematic.
  std::size_t law;
  std::vector<std::shared_ptr<const Trigger>> triggers;  // Its events that are enabled.
  // Where the states of its triggers, and of their comparisons, start among those of all particles.
  std::size_t first_trigger = 0, first_watch = 0, watches = 0;

  // Whether it differs in nothing but its name and colour.
  bool moves_like(const Definition& other) const;

  // Its id and name, for a message.
  std::string title() const;
};

// Springs, links and gravitations name particles by index.
struct Spring {
  std::size_t from, to;
  double stiffness, length, damping;
};

// A rod, or a rope, which only pulls.
struct Link {
  std::size_t from, to;
  double length;
  bool is_rope, is_length_given;
  std::size_t number;  // Its index among the scene's interactions.
};

struct Gravitation {
  std::vector<std::size_t> among;
  double constant, softening;
};

struct Model {
  explicit Model(const Scene& source);

  std::optional<std::size_t> find(std::int64_t id) const;
  const Law& law_of(std::size_t particle) const { return laws[particles[particle].law]; }

  // Whether nothing can change its path, so that it ties together none of the particles that are joined to it.
  bool is_anchor(std::size_t particle) const {
    return law_of(particle).is_path() && law_of(particle).recurrent_axes == 0;
  }

  // Fills in the inputs from kStart on.
  void give_start(std::size_t particle, double* inputs) const;
  // Where the particle is at its t = 0, which for a path is where its formulas say.
  Place start_of(std::size_t particle) const;

  // A short time, below which nothing is meant to be seen: chatter that is far quicker is taken to be rest.
  double grain(double time) const { return std::max(std::min(dt, time_scale), 1e-9 * time); }

  Scene scene;
  Formula::Parameters parameters;
  double gravity, friction, restitution, dt, time_scale;
  bool ground;
  Method method;
  std::vector<Law> laws;
  std::vector<Definition> particles;  // By id.
  std::size_t triggers = 0, watches = 0;
  std::vector<Spring> springs;
  std::vector<Link> links;
  std::vector<Gravitation> gravitations;
};

// What working out all the scene's forces once costs, roughly, in units of 20 nanoseconds.
double work_per_evaluation(spec::Scene scene);

}  // namespace carom::mechanics
