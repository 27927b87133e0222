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

// Works out the next explicit steps of lone particles that share a law, each of its own length, in vector lanes. A lane
// gets the very bits that it would alone, so this only saves time.
class ExplicitBatch {
 public:
  static constexpr std::size_t kMostLanes = 32;

  // The parts of a step: its end, its slope there, two error estimates and four corrections.
  enum Part : std::size_t { kEnd, kSlope, kErrors, kCorrections = kErrors + 2, kParts = kCorrections + 4 };

  void clear() { lanes_.clear(); }
  std::size_t size() const { return lanes_.size(); }
  // The system has one lane, which nothing holds.
  void add(const System& system, double end) { lanes_.push_back({system.group, system.state, end}); }
  void run();

  double end(std::size_t lane) const { return lanes_[lane].end; }
  // Returns whether the part is finite.
  bool read(std::size_t lane, std::size_t part, double* rows) const;

 private:
  struct Entry {
    const Group* group;
    GroupState* state;
    double end;
  };

  std::vector<Entry> lanes_;
  std::size_t width_ = 0;
  std::vector<double> starts_, lengths_, slopes_, parts_, inputs_;
};

class DormandPrince {
 public:
  DormandPrince(System& system, Dynamics& dynamics) : system_(system), dynamics_(dynamics) {}

  // The next attempt takes its step from the batch, if that is the one asked for. Null withdraws the offer.
  void offer(const ExplicitBatch* batch, std::size_t lane = 0) {
    batch_ = batch;
    lane_ = lane;
  }

  double attempt();

  // Raises the dense output of the step just taken to order 7, for three more evaluations.
  void refine();

 private:
  bool take_offer();
  void combine_into(double* out, const double* base, const double* weights, int count);
  void evaluate_stage(int stage, double* y);

  System& system_;
  Dynamics& dynamics_;
  std::vector<double> slopes_, errors_;
  const ExplicitBatch* batch_ = nullptr;
  std::size_t lane_ = 0;
  bool is_from_batch_ = false;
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
