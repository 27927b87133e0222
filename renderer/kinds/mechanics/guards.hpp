// Finds how much of a step holds: up to the first moment at which the group's equations change.
#pragma once

#include "renderer/kinds/mechanics/dynamics.hpp"

namespace carom::mechanics {

class Guards {
 public:
  // What cut a step short. Only the motion can do so again and again without end.
  enum class Cause { none, time, motion };

  Guards(System& system, Dynamics& dynamics) : system_(system), dynamics_(dynamics) {}

  // Sets the progress's `until`. A coarse step heeds only what time alone decides.
  Cause search();

  // The length of the step or, if a law is too steep within it for its error estimate to be trusted, a shorter one.
  double gentle_length();

 private:
  template <class Quantity>
  void watch(const Quantity& quantity, Range range, Cause cause = Cause::motion);

  void sift(Group::Batch batch, std::size_t index);
  void watch_switches(Group::Batch batch);
  void watch_switch(std::size_t lane, std::size_t index);
  void watch_path(std::size_t lane);

  void watch_ground();
  void watch_ropes();
  void watch_slip(std::size_t lane);

  System& system_;
  Dynamics& dynamics_;
  Span span_{};
  Cause cause_ = Cause::none;
  std::vector<double> ends_;
  std::vector<std::size_t> suspects_;
};

}  // namespace carom::mechanics
