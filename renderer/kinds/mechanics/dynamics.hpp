// A group's equations of motion, while its contacts, ropes and switches stay as they are.
//
// Each reaction that can fail has a margin, which turns negative when it does: the ground would have to pull, a rope to
// push, or friction to give more than it can. The margins are integrated beside the motion. So error control follows
// them even while nothing moves, and the slope of their dense output tells when they run out.
#pragma once

#include <map>

#include "renderer/kinds/mechanics/constraints.hpp"

namespace carom::mechanics {

// The lanes that cannot go on, and why.
using Failures = std::map<std::size_t, std::string>;

inline constexpr const char* kLinkFailure = "its rods or ropes cannot keep their lengths";

// Turns rows of forces into accelerations, with free fall.
void forces_to_accelerations(double* x, double* y, double* z, const double* masses, const double* gravities,
                             std::size_t count);

// The sides of one switch in a batch. Neighbours mostly agree, and then the choice is made once for them all.
formula::Column column_of(const double* sides, std::size_t count);

class Dynamics {
 public:
  // What is beyond this has grown without bound.
  static constexpr double kRunaway = 1e100;
  // A margin has this share of its scale in hand, so that rounding does not use it up.
  static constexpr double kSlack = 1e-9;

  // The results of the last evaluation, for a lane that is held.
  struct Reaction {
    double normal, capacity;  // `capacity` is the most that dry friction can give.
    Place friction;           // What it gives to hold the lane at rest.
  };

  // The same for a switch that a lane slides along. The law there is a blend of its two sides (Filippov, 1960).
  struct Blend {
    Place jump, normal;
    double rate, upper_share, response;
  };

  explicit Dynamics(System& system) : constraints(system), system_(system) {}

  // To be called after binding the system, and when a contact, a rope or a switch has changed.
  void reread();
  std::size_t size() const { return kRows * system_.count + margins_; }
  std::size_t largest_size() const;
  bool has_friction() const { return has_friction_; }
  bool has_ropes() const { return has_ropes_; }

  // It also writes the positions and velocities that formulas dictate into `y`.
  void evaluate(double time, double* y, double* f);
  // The same, but for the rows of `f` that only repeat the velocities.
  void accelerate(double time, double* y, double* f);

  // While `failures` is set, the first evaluation that is not finite says there which lanes are to blame.
  void note_failures_in(Failures* failures) { failures_ = failures; }
  std::string reason_of_failure(std::size_t lane, double time, const double* y) const;

  // Runs one of a batch's law's programs on all its lanes.
  void run_batch(const formula::Program& program, Group::Batch batch, double time, const double* y,
                 double* const* results);

  void place_paths(double time, double* y);
  // Works out the acceleration of a lane whose law gives its velocity.
  void follow_rule(std::size_t lane, double time, const double* y);
  // The most that a typed dry friction gives at rest.
  double typed_capacity(std::size_t lane, double time, const double* y);

  // Kinetic energy, and the potential energy of all but typed forces.
  double energy(const double* y) const;

  Constraints constraints;
  std::vector<Reaction> reactions;
  std::vector<Blend> blends;
  std::vector<Place> given_accelerations;  // Filled in where a law gives the position or the velocity.
  std::int64_t evaluations = 0;

 private:
  bool slides(std::size_t lane) const;
  void evaluate_law(std::size_t lane, double time, const double* y, double* results);
  void follow_flow(std::size_t lane, double time, double* y);
  void add_formulas(double time, const double* y, double* f);
  void add_interactions(const double* y, double* f) const;
  void note_failures(double time, const double* y, const double* f);
  void constrain(double time, const double* y, double* f);
  Place slip_direction(std::size_t lane, Place velocity) const;
  void support(std::size_t lane, const double* y, double* f);
  void hold(std::size_t lane, double time, const double* y, Place value);
  double read_rows(std::size_t lane, Place free_value, Place velocity);

  System& system_;
  // Lanes that the ground alone holds, that are held in other ways, that need care beyond a batch, and that are not
  // accelerated at all.
  std::vector<std::size_t> supported_, held_, special_, still_;
  std::size_t margins_ = 0;
  bool has_stopped_ = false, has_friction_ = false, has_ropes_ = false;
  double* next_margin_ = nullptr;
  Failures* failures_ = nullptr;
};

}  // namespace carom::mechanics
