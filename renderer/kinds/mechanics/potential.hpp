// The potential energy of a typed force, found by integrating the force along a line.
#pragma once

#include <optional>

#include "renderer/kinds/mechanics/variables.hpp"

namespace carom::mechanics {

class Potential {
 public:
  // Nothing unless the field, a function of position and mass, is shown to do no work around closed loops.
  static std::optional<Potential> of(formula::Graph& graph, const Nodes& field, Place sample);

  // It is 0 far away if the force dies out there. Otherwise it is 0 at a linear spring's rest, or at the origin or, if
  // the force is infinite on the way to that, at the particle's start.
  double at(Place position, Place start, double mass) const;

 private:
  struct Work {
    double sum = 0, magnitude = 0;  // The integrals of F·dr and of |F||dr|.
    int panels = 0, most_panels = 20'000;
    bool converged = true;
  };
  struct Line;

  Place force(Place position, double mass) const;
  void integrate(const Line& line, double from, double to, int depth, Work& work) const;
  Work along(std::initializer_list<Place> corners, double mass, Work work) const;
  Work between(Place from, Place to, double mass) const;
  double at_start(Place start, double mass) const;
  bool dies_out() const;
  bool keeps_energy(formula::Graph& graph, const Nodes& field, Place sample) const;

  formula::Program force_;
  bool is_rough_ = false;
  std::optional<Place> zero_;  // Unset, it lies at infinity.
};

}  // namespace carom::mechanics
