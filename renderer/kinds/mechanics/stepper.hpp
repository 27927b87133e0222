// Takes a group through time.
//
// A step is as long as its method allows, whatever moments are asked for: those are read from its dense output. The
// guards may cut it short where the equations change. The group is settled there, and the next step begins. So a seek
// equals playing, at any frame rate.
#pragma once

#include <functional>
#include <stop_token>

#include "renderer/kinds/mechanics/adaptive.hpp"
#include "renderer/kinds/mechanics/fixed_step.hpp"
#include "renderer/kinds/mechanics/guards.hpp"
#include "renderer/kinds/mechanics/settler.hpp"
#include "renderer/kinds/mechanics/watcher.hpp"

namespace carom::mechanics {

// It keeps only scratch space between calls, so one can serve many groups in turn.
class Stepper {
 public:
  Stepper() = default;
  Stepper(const Stepper&) = delete;

  void bind(const Model& model, const Group& group, GroupState& state);

  // Fills in the group's state from the lab's. After an edit, events are not looked at until time moves on.
  void start(const State& from, double time, bool is_after_edit);

  // A stop leaves the group at some earlier time, from which it can go on.
  void advance(double time, const std::stop_token& stop);

  // Takes groups some or all of the way to `time`, in batches, to just where advance() would. It is for adaptive steps.
  void advance_together(const Model& model, std::span<const Group> groups, std::span<GroupState> states, double time,
                        const std::stop_token& stop);

  // Writes the group's part of the lab's state, for the time that it was advanced to.
  void read(double time, State& into);

  // A link of a group that has just started, which holds only because it lies in line with others. Any sag would
  // stretch it, and no finite tension can prevent one.
  std::optional<std::size_t> overstrained_link();

  std::int64_t evaluations() const { return dynamics_.evaluations; }

 private:
  GroupState::Progress& progress() { return system_.state->progress; }
  Step& step() { return system_.state->step; }
  double grid_time() { return progress().origin + static_cast<double>(progress().grid) * system_.model->dt; }
  bool is_renewal_due();
  void prepare();

  bool is_plain();
  bool needs_step(double time);
  void take_step(double target);
  double step_limit();
  double first_end(double limit);
  void set_end(double end);
  double attempt(bool is_dense);
  bool try_implicit_step(double limit);
  bool integrate(double limit, double target);
  bool is_harmless_leap();
  void choose_next_step(double error);
  void warn_of_instability();
  bool keeps_pace();
  void complete_reading(double time, State& into);

  void abandon_step();
  void blame_the_quickest(const std::function<std::string(std::size_t)>& reason);
  void interrupt();
  void settle(double time);
  void renew_recurrences(double time);
  void assign(const Watcher::Due& due, double time);
  void stop_failures(double time);
  double typed_energy_of(std::size_t lane) const;

  System system_;
  Dynamics dynamics_{system_};
  Settler settler_{system_, dynamics_};
  Guards guards_{system_, dynamics_};
  Watcher watcher_{system_};
  FixedStep fixed_step_{system_, dynamics_};
  DormandPrince explicit_{system_, dynamics_};
  ExplicitBatch batch_;
  Radau implicit_{system_, dynamics_};
  bool is_prepared_ = false;
  std::vector<double> y_, f_;
  Failures failures_;
};

}  // namespace carom::mechanics
