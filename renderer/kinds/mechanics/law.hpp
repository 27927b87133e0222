// The formulas that move a particle, compiled for stepping. Particles with the same formulas share one law.
#pragma once

#include <string>
#include <vector>

#include "renderer/kinds/mechanics/potential.hpp"

namespace carom::mechanics {

// A place where a law changes branch. The law is stepped with its `side` held, and stops where the guard disagrees.
struct Switch {
  double lower_side(double upper) const { return counts ? upper - 1 : -1; }

  formula::Program guard;
  bool counts;  // Whether its side is the guard's floor, rather than its sign.
  // How often the guard must be differentiated until the law's value shows in it, or 0 if it never does. That
  // derivative is normal · value + drift.
  int order = 0;
  formula::Program surface;  // Gives the normal, the drift, and the guard's rate of change.
};

struct Law {
  enum class Gives { force, acceleration, velocity, position, displacement, rest };

  struct Term {
    std::size_t force;  // Its index among the particle's forces.
    int axis;
    std::string text;
    Formula formula;
  };

  // `sample` is where one of its particles starts, and tells the scale at which to look for a potential.
  struct Setting {
    bool ground, has_fixed_steps;
    Place sample;
  };

  Law(Gives what, std::vector<Term> formulas, const Setting& setting);

  // Whether it gives the second derivative, which the integrator takes from there.
  bool accelerates() const { return gives == Gives::force || gives == Gives::acceleration; }
  // Whether it gives the position outright, so that there is nothing to integrate.
  bool is_path() const { return !accelerates() && gives != Gives::velocity; }

  // Runs `frozen`, or something that stands in for it where it has no value.
  void evaluate(double* inputs, double* results) const;

  Gives gives;
  std::vector<Term> terms;  // Without those that are plain 0.

  // Each gives a path's position, velocity and acceleration. For the other laws it gives the sum of the terms, and then
  // the power of the forces that have no potential. `frozen` reads the sides of the switches.
  formula::Program frozen, plain;
  std::vector<Switch> switches;  // One that is part of another's guard comes first.
  std::vector<Potential> potentials;

  // A position that reads x, y or z is a rule from one step of `dt` to the next. `rule` gives the next position.
  // For a law that gives the velocity, it gives the acceleration.
  formula::Program rule;
  unsigned recurrent_axes = 0;

  unsigned friction_axes = 0;  // The axes along which a force divides by a speed, as dry friction does.
  bool is_steep = false;
};

}  // namespace carom::mechanics
