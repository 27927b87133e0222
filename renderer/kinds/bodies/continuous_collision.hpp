// Moves bodies along their parabolas through one step, and takes their collisions exactly, in order of time.
//
// A body's path is cut into legs, each inside a ball in a grid. It looks for its next impact among the bodies whose
// balls overlap its own, and looks again when a leg ends or it is struck. Sleeping bodies do not look; they are only
// found.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "renderer/kinds/bodies/grid.hpp"
#include "renderer/kinds/bodies/impact.hpp"

namespace carom::bodies {

template <int D>
class ContinuousCollision {
 public:
  struct Step {
    std::span<Body<D>> bodies;
    std::span<Trajectory<D>> trajectories;
    const Surfaces<D>* surfaces;
    Grid<D>* grid;  // The grid is scratch memory.
    double wall_restitution, drag;
    double length;
    std::size_t awake;  // How many bodies are not sleeping.
  };

  // Takes the events up to a time within the step, and returns how many collisions there were. Each body is left at
  // its last event.
  std::int64_t fly(const Step& step, double until);

 private:
  enum class Meets : std::uint8_t { nothing, body, surface };

  struct Event {
    double time;
    Index body, other;
    std::uint32_t version, other_version;
    Meets meets;  // An event that meets nothing ends a leg.

    bool operator>(const Event& event) const { return time > event.time || (time == event.time && body > event.body); }
  };

  struct Leg {
    Vector<D> center;
    double reach, end;
  };

  void prefetch(Index i) const;
  void find_first_events();
  double longest_first_slack() const;
  Leg leg_of(Index i, double slack) const;
  // `halved` looks only at the partners that the grid assigns to this body.
  Event next_event(Index i, double leg_end, bool halved, std::size_t& work) const;
  double impact_between(Index i, Index j, double before, int& merged) const;
  double tolerance_of(double radius) const { return 1e-9 * radius + rounding_; }
  Parabola<D> parabola_of(Index i, double time) const;

  void handle(const Event& event);
  void look_again(Index i);
  void collide(Index i, Index j, double time);
  void bounce(Index i, Index surface, double time);
  bool overworked(std::uint32_t rattles, bool packed) const;

  void bring_to(Index i, double time);
  Vector<D> true_velocity(Index i) const;
  void kick(Index i, Vector<D> change);
  void steer(Index i, Vector<D> change);
  void coast(Index i);
  void stall(Index i);

  Step step_;
  std::vector<Event> queue_;
  std::vector<std::vector<Event>> first_events_;  // Each block has a list.
  double rounding_ = 0;
  std::size_t work_ = 0, most_work_ = 0;
  std::uint32_t rattles_to_pack_ = 0, most_rattles_ = 0;
  std::int64_t collisions_ = 0;
};

}  // namespace carom::bodies
