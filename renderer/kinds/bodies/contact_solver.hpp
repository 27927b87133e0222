// Finds how held bodies move in one step, by warm-started soft contacts in substeps. It moves nothing: it gives each
// a straight trajectory, along which ContinuousCollision takes it.
#pragma once

#include <span>
#include <vector>

#include "renderer/kinds/bodies/contact_passes.hpp"

namespace carom::bodies {

template <int D>
class ContactSolver {
 public:
  struct Step {
    std::span<Body<D>> bodies;
    std::span<Trajectory<D>> trajectories;  // The trajectories come in as those of free flight.
    ContactList<D>* list;
    const Surfaces<D>* surfaces;
    double friction;
    double length;
    int substeps;
    double last_substep;  // The length that the list's impulses are for.
  };

  struct Outcome {
    std::size_t sleeping = 0;  // This counts bodies.
    std::size_t pressed = 0;   // This counts pairs.
    double overlap = 0;        // The pressed pairs' overlaps add up to this, in radii.
  };

  Outcome solve(const Step& step);

 private:
  struct SupportTerms {
    glm::vec3 normal;
    float anchored_gap;
    bool taken;
  };

  // Each tally has a cache line, as a thread adds to it.
  struct alignas(64) Tally : Outcome {
    unsigned arrivals = 0;  // Tasks just below count themselves in, over all the passes.
  };

  void take_substep(bool is_first, bool is_last);
  void load(Index first, Index last);
  void prepare_supports(std::size_t block);
  void solve_supports(std::size_t block, Pass pass);
  void run_task(std::size_t task, Pass pass);
  void review_task(std::size_t task);
  void relieve(Index light, Index heavy);
  void review_supports(std::size_t block);
  void set_trajectories(std::size_t block, Index first, Index last);

  // Calls in_block(block, first, last) for every block, and at_seam(task) for every later task.
  template <class InBlock, class AtSeam>
  void climb(const InBlock& in_block, const AtSeam& at_seam);

  Step step_;
  float substep_ = 0;
  Softness softness_{};
  std::vector<Row> velocities_, shifts_, kicks_;
  std::vector<PairTerms<D>> terms_;
  std::vector<SupportTerms> support_terms_;
  std::vector<Tally> tallies_;  // Each task has a tally.
};

}  // namespace carom::bodies
