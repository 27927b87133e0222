// One smooth step of a group. It knows nothing of landings, of coming to rest or of events: see stepper.hpp.
#pragma once

#include <map>
#include <string>

#include "renderer/kinds/mechanics/group.hpp"

namespace carom::mechanics {

// The motion of a group's lanes, as nine rows: the x, y and z of position, then of velocity, then of acceleration.
class Lanes {
 public:
  explicit Lanes(std::size_t count) : count_(count), rows_(9 * count) {}

  double* positions() { return rows_.data(); }
  double* velocities() { return positions() + 3 * count_; }
  double* accelerations() { return positions() + 6 * count_; }
  const double* positions() const { return rows_.data(); }
  const double* velocities() const { return positions() + 3 * count_; }
  const double* accelerations() const { return positions() + 6 * count_; }

  Place position(std::size_t lane) const { return read(0, lane); }
  Place velocity(std::size_t lane) const { return read(3, lane); }
  Place acceleration(std::size_t lane) const { return read(6, lane); }
  Motion operator[](std::size_t lane) const { return {position(lane), velocity(lane), acceleration(lane)}; }

  void set_acceleration(std::size_t lane, Place value) { write(6, lane, value); }
  void set(std::size_t lane, const Motion& motion) {
    write(0, lane, motion.position);
    write(3, lane, motion.velocity);
    write(6, lane, motion.acceleration);
  }

  // Whether all is finite and, if there is a ground, nothing is below it.
  bool is_valid(bool ground) const;

 private:
  Place read(std::size_t row, std::size_t lane) const {
    return {rows_[row * count_ + lane], rows_[(row + 1) * count_ + lane], rows_[(row + 2) * count_ + lane]};
  }
  void write(std::size_t row, std::size_t lane, Place value) {
    for (int axis = 0; axis < 3; ++axis) rows_[(row + axis) * count_ + lane] = value[axis];
  }

  std::size_t count_;
  std::vector<double> rows_;
};

class Integrator {
 public:
  // The lanes that first went wrong, and why.
  using Failures = std::map<std::size_t, std::string>;

  Integrator(const Model& model, const Group& group, std::span<const Particle> particles);

  // To be called when a particle has been grounded, lifted or stopped.
  void reread_flags();
  bool has_grounded() const { return !grounded_.empty(); }

  void step(const Lanes& from, Lanes& to, Interval interval);

  // Works out the accelerations from the positions and velocities.
  void accelerate(Lanes& lanes, double time) { accelerate(lanes, time, lanes); }

  // Whether friction acted on the lane when its acceleration was last worked out.
  bool has_friction(std::size_t lane) const { return has_friction_[lane]; }

  // Explains a step that does not end finite. A step of length 0 judges `from` itself.
  Failures diagnose(const Lanes& from, Interval interval);

 private:
  void verlet(const Lanes& from, Lanes& to, Interval interval);
  void runge_kutta(const Lanes& from, Lanes& to, Interval interval);
  void accelerate(Lanes& lanes, double time, const Lanes& start);
  void add_formulas(Lanes& lanes, double time);
  void add_interactions(Lanes& lanes) const;
  void add_ground(Lanes& lanes, const Lanes& start);
  std::string reason_of_failure(std::size_t lane, const Motion& motion, double time) const;
  const Particle& particle(std::size_t lane) const { return particles_[group_.members[lane]]; }

  const Model& model_;
  const Group& group_;
  std::span<const Particle> particles_;
  std::size_t count_;
  std::vector<std::size_t> grounded_, stopped_;
  std::vector<bool> has_friction_;
  std::vector<double> speeds_, slopes_;
  Failures* failures_ = nullptr;
};

}  // namespace carom::mechanics
