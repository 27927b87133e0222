// What a scene says about the motion, read once and compiled.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "protocol/formula/formula.hpp"
#include "protocol/spec/mechanics.hpp"
#include "renderer/film/space_camera.hpp"

namespace carom::mechanics {

// The places of the variables, as in kForceVariables.
enum Variable : std::size_t { kTime, kPosition, kVelocity = 4, kSpeed = 7, kMass, kVariables };

// The formulas that move a particle. Particles with the same formulas share one.
struct Law {
  enum class Gives { force, acceleration, velocity, position, displacement };

  struct Term {
    std::size_t force;  // Its place among the particle's forces.
    int axis;
    std::string text;
    Formula formula;
    bool uses_position;
  };

  Gives gives = Gives::force;
  std::vector<Term> terms;  // Without those that are plain 0.
  bool uses_speed = false;

  // Whether it gives the second derivative, which the integrator takes from there.
  bool accelerates() const { return gives == Gives::force || gives == Gives::acceleration; }
};

struct Trigger {
  std::string name;
  Formula when;
  bool repeats = false, pauses = false;
  std::optional<Color> color;
};

struct Definition {
  std::int64_t id;
  spec::Particle source;
  std::string name;
  Color color;
  bool fixed;
  Place position, velocity, acceleration;
  double mass;  // 0 if it is kinematic.
  std::size_t law;
  std::vector<Trigger> triggers;  // Its events that are enabled.
  std::size_t first_watch;        // Where their states start among those of all particles.

  // Whether it differs in nothing but its name and colour.
  bool moves_like(const Definition& other) const;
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
  bool is_rope;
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

  Scene scene;
  Formula::Parameters parameters;
  double gravity, friction, dt;
  bool ground, runge_kutta;
  std::vector<Law> laws;
  std::vector<Definition> particles;  // By id.
  std::size_t watches = 0;
  std::vector<Spring> springs;
  std::vector<Link> links;
  std::vector<Gravitation> gravitations;
};

// What one step of the scene costs, roughly, in units of 20 nanoseconds.
double work_per_step(spec::Scene scene);

}  // namespace carom::mechanics
