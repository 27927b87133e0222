// Follows the comparisons of a group's events through each step, and fires the events.
//
// A condition can change only where one of its comparisons does. Each comparison's next change is searched for in the
// step's dense output, and applied when the time comes. So watching never changes the motion.
#pragma once

#include "renderer/kinds/mechanics/system.hpp"

namespace carom::mechanics {

class Watcher {
 public:
  // An event that has fired, and has yet to give its lane new values.
  struct Due {
    std::size_t lane;
    const Trigger* trigger;
    bool is_runaway;  // It follows its last firing so closely that there would be no end to them.
  };

  explicit Watcher(System& system) : system_(system) {}

  // Looks at every comparison afresh, after the motion or the model may have jumped.
  void observe(double time);

  // Searches a new step.
  void plan();

  double next_change() const;
  void apply_changes(double time);

  std::vector<Due> due;

 private:
  template <class Visit>
  void for_each_trigger(Visit visit);

  void judge(std::size_t lane, std::size_t index, std::span<const Watch> watches, double time);

  System& system_;
  std::vector<double> truths_;
};

}  // namespace carom::mechanics
