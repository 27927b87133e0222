// The methods with steps of one length, and the test of whether that length is stable.
#pragma once

#include "renderer/kinds/mechanics/dynamics.hpp"

namespace carom::mechanics {

class FixedStep {
 public:
  FixedStep(System& system, Dynamics& dynamics) : system_(system), dynamics_(dynamics) {}

  // Fills in the end of the step, whose times are set.
  void take();

  // The lanes whose errors the step just taken makes grow, and that were not known to be unstable.
  std::vector<std::size_t> unstable_lanes();

 private:
  void verlet();
  void runge_kutta();
  Place jerk(std::size_t lane) const;
  std::vector<double> probe(double time, const double* state, std::size_t first_row);

  System& system_;
  Dynamics& dynamics_;
  std::vector<double> scratch_;
};

// Whether every position, velocity and acceleration at the step's end is within Dynamics::kRunaway.
bool is_bounded(Step& step, std::size_t lanes);

}  // namespace carom::mechanics
