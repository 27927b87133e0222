// The particles of a lab as time goes by.
//
//   World world(std::make_shared<Model>(scene));
//   world.advance(2.5, stop);
//   Place place = world.particles()[0].motion.position;
//
// Steps fall on whole multiples of `dt`, whatever the ticks and frames are. A moment between two of them is reached by
// a shorter step on a copy, which is thrown away.
#pragma once

#include <map>
#include <memory>
#include <stop_token>

#include "renderer/engine/archive.hpp"
#include "renderer/kinds/mechanics/stepper.hpp"

namespace carom::mechanics {

class World {
 public:
  explicit World(std::shared_ptr<const Model> model);

  const Model& model() const { return *model_; }
  double time() const { return time_; }
  std::span<const Particle> particles() const { return present_.particles; }

  // From the present moment on. Particles that are new or were edited start afresh, and the others run on.
  void change(std::shared_ptr<const Model> next);

  void advance(double time, const std::stop_token& stop);

  // What has happened up to the present and was not taken before, in order.
  std::vector<Event> take_events();

  // Whether an event that pauses is still armed.
  bool may_pause() const;

  // When the first event that pauses fires, from now until `time`. It uses the world up, so it is for a copy.
  std::optional<double> find_pause(double time, const std::stop_token& stop) &&;

  // restore() is for a world of the same model.
  void save(Packer& pack) const;
  void restore(Unpacker& unpack);

  // Calls `work(first, last)` on runs of particles that cover them all, on several threads if there are many.
  void for_particles(const std::function<void(std::size_t, std::size_t)>& work) const;

 private:
  double time_of(std::int64_t step) const { return origin_ + static_cast<double>(step) * model_->dt; }
  std::int64_t last_step_by(double time) const;
  void take_steps(std::int64_t last);
  void look_ahead(double time);
  void report(std::vector<Firing> firings);

  template <class Work>
  std::vector<Firing> with_each_group(State& state, double steps, Work work) const;

  std::shared_ptr<const Model> model_;
  std::shared_ptr<const std::vector<Group>> groups_;
  double work_per_step_ = 1;
  State stepped_;  // At the last whole step.
  State present_;
  double origin_ = 0, time_ = 0;
  std::int64_t steps_ = 0;
  std::vector<Event> events_;
  // How often looking ahead has already reported each particle's each trigger, within the step under way.
  std::map<std::pair<std::int64_t, int>, int> reported_;
};

}  // namespace carom::mechanics
