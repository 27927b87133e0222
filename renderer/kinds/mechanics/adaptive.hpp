// The two methods with error control, from Hairer and Wanner's "Solving Ordinary Differential Equations": Dormand and
// Prince's explicit method of order 8, and the implicit Radau IIA of order 5 for stiff motion.
//
// Neither keeps anything from one step to the next, so a group's state stays plain data. Each tries the step whose
// times are set, and returns its error as a share of the tolerance. That is not finite if the step could not be worked
// out.
#pragma once

#include <complex>

#include "renderer/kinds/mechanics/dynamics.hpp"

namespace carom::mechanics {

// Weighs errors against the size of the group's own motion, so that no unit of length or of time is favoured.
class Tolerance {
 public:
  Tolerance(const System& system, double relative);

  // The size of `errors`, where 1 is just acceptable.
  double of_motion(const double* errors) const;
  double of_all(const double* errors) const;

  double position, velocity;

 private:
  const System& system_;
};

class DormandPrince {
 public:
  DormandPrince(System& system, Dynamics& dynamics) : system_(system), dynamics_(dynamics) {}

  double attempt();

  // Raises the dense output of the step just taken to order 7, for three more evaluations.
  void refine();

 private:
  void evaluate_stage(int stage, double* y);

  System& system_;
  Dynamics& dynamics_;
  std::vector<double> slopes_, scratch_;
};

class Radau {
 public:
  Radau(System& system, Dynamics& dynamics) : system_(system), dynamics_(dynamics) {}

  double attempt();

  // Gives the step just taken the slopes of its own polynomial. In stiff motion, the law's are far less accurate.
  void refine();

  // A bound on the quickest rate of change that the last attempt met.
  double quickest_rate() const { return quickest_rate_; }

 private:
  using Complex = std::complex<double>;

  // An LU factorization with partial pivoting. It skips zeros, so that of a chain costs the square of its size.
  template <class T>
  struct Factors {
    void factor(const std::vector<double>& jacobian, T shift, std::size_t count);
    void solve(std::vector<T>& values) const;

    std::size_t size = 0;
    std::vector<T> matrix;
    std::vector<std::size_t> pivots;
  };

  void differentiate();
  bool solve_stages();
  void correct_stages();
  bool is_held(std::size_t i) const;

  System& system_;
  Dynamics& dynamics_;
  std::vector<std::size_t> order_;  // The unknowns lane by lane, which keeps the Jacobian's entries near its diagonal.
  std::vector<double> jacobian_, y_, slope_, real_;
  std::vector<Complex> complex_;
  std::array<std::vector<double>, 3> stages_, slopes_, changes_;
  Factors<double> real_factors_;
  Factors<Complex> complex_factors_;
  double quickest_rate_ = 0;
};

}  // namespace carom::mechanics
