// Decides how a group goes on from a moment at which its equations change: what bounces, what the ground bears, which
// ropes are taut, what sticks, and on which side of each switch a lane is.
#pragma once

#include "renderer/kinds/mechanics/dynamics.hpp"

namespace carom::mechanics {

// Flights and swings that are shorter than this share of the model's grain are taken to be rest.
inline constexpr double kShortestFlight = 1e-2;

class Settler {
 public:
  Settler(System& system, Dynamics& dynamics) : system_(system), dynamics_(dynamics) {}

  // Notes which switches the motion itself has reached. It comes before anything makes the motion jump.
  void note_crossings(double time, const double* y);

  // `f` comes with the accelerations just before, and leaves with the slopes just after. A link that cannot keep its
  // length is a failure. Returns false if no choice was found that is wholly consistent.
  bool settle(double time, double* y, double* f, Failures& failures);

  // Turns the headings of slipping lanes along their velocities. Returns whether the equations have changed.
  bool steer(const double* y);

 private:
  struct Contact {
    double slow;  // The speed of a flight that is too short to count.
    double rebound;
    bool has_stopped, is_touching, is_pressed, was_at_rest;
  };

  bool can_fall(std::size_t lane) const { return !system_.lane(lane).stopped && !system_.law(lane).is_path(); }
  bool is_linked(std::size_t lane) const { return !system_.group->layout.ends_at(lane).empty(); }
  double guard(std::size_t lane, std::size_t index, double time, const double* y);

  void choose_sides(std::size_t lane, double time, const double* y, bool may_slide);
  bool meet_limits(double* y);
  void restore_lengths(double* y, Failures& failures);
  void collide(double* y, const double* f);
  bool revise_impulses(const double* y, std::vector<Place>& after, double noise, bool is_bold);
  void collide_linked(double* y);
  void bring_to_rest(std::size_t lane, double time, double* y);
  void choose_friction(std::size_t lane, const double* y);
  bool choose_reactions(double time, double* y, double* f);
  bool revise_contact(std::size_t lane, const double* y, const double* f);
  bool revise_switches(std::size_t lane);
  bool revise_rope(std::size_t link);
  void put_on_switches(std::size_t lane, double time, double* y);

  System& system_;
  Dynamics& dynamics_;
  std::vector<Contact> contacts_;
  std::vector<double> crossed_at_;  // For each switch that was reached, its guard's value. Otherwise it is NaN.
  std::vector<double> free_sides_;  // The side that each switch takes if the lane does not slide along it.
  std::vector<bool> is_stretched_;  // Whether each link is at its full length, and its ends do not close in.
};

}  // namespace carom::mechanics
