// Takes a group through steps, and through all that happens within them.
//
// A step is first tried whole. If a particle then lies below the ground, has slid through rest or is no longer finite,
// bisection finds that moment, and the step is split there. Events are found in the same way, but split nothing, so
// watching for one never changes the motion.
#pragma once

#include "renderer/engine/readings.hpp"
#include "renderer/kinds/mechanics/integrator.hpp"

namespace carom::mechanics {

struct Firing {
  static constexpr int kFault = -1;

  Event event;
  int trigger;  // The index among the particle's triggers.
};

class Stepper {
 public:
  Stepper(const Model& model, const Group& group, State& state, std::vector<Firing>& firings);

  // After a start or an edit: puts particles on the ground, works out their accelerations, and looks at their events.
  void settle(double time);

  void step(Interval interval);

  // Writes the motion back to the state.
  void finish();

 private:
  struct Bracket {
    double before, after;
  };

  Particle& particle(std::size_t lane) { return state_.particles[group_.members[lane]]; }
  const Definition& definition(std::size_t lane) const { return model_.particles[group_.members[lane]]; }
  Watch& watch(std::size_t lane, std::size_t trigger) { return state_.watches[definition(lane).first_watch + trigger]; }

  template <class Test>
  Bracket bisect(Interval interval, double from, Test has_happened);

  bool comes_to_rest(std::size_t lane, const Lanes& to);
  bool is_interrupted(std::size_t lane, const Lanes& to);
  bool any_interrupted(const Lanes& to);
  bool is_eventful(std::size_t lane, double time);
  void step_alone(std::size_t lane, Interval interval);
  void step_in_parts(Interval interval);
  void accept();
  void stop(const Integrator::Failures& failures, double time);

  Formula::Verdict judge(std::size_t lane, std::size_t trigger, const Lanes& lanes, double time);
  void find_events(std::size_t lane, std::size_t trigger, Interval interval);
  void observe(std::size_t lane, std::size_t trigger, const Lanes& lanes, double time);
  Event event_of(std::size_t lane, const Motion& motion, double time) const;

  const Model& model_;
  const Group& group_;
  State& state_;
  std::vector<Firing>& firings_;
  std::size_t count_;
  Integrator integrator_;
  Lanes now_, next_, trial_{0};
};

}  // namespace carom::mechanics
