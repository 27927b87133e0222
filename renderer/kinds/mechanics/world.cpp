#include "renderer/kinds/mechanics/world.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "renderer/engine/parallel.hpp"
#include "renderer/kinds/mechanics/path.hpp"

namespace carom::mechanics {
namespace {

constexpr double kWorkBetweenStops = 5e5;  // About 10 ms.
constexpr double kWorkForThreads = 5e3;
constexpr double kRounding = 1e-7;  // A moment within this share of a step from a whole step counts as on it.

Particle initial_particle(const Model& model, std::size_t index, double time) {
  const Definition& definition = model.particles[index];
  return {.motion = model.law_of(index).accelerates() ? Motion{definition.position, definition.velocity}
                                                      : start_of_path(model, index),
          .born = time,
          .color = definition.color};
}

}  // namespace

World::World(std::shared_ptr<const Model> model) { change(std::move(model)); }

void World::change(std::shared_ptr<const Model> next) {
  State state{.watches = std::vector<Watch>(next->watches)};
  for (const Definition& definition : next->particles) {
    const auto old = model_ ? model_->find(definition.id) : std::nullopt;
    if (!old || !definition.moves_like(model_->particles[*old])) {
      state.particles.push_back(initial_particle(*next, state.particles.size(), time_));
      continue;
    }
    const Definition& before = model_->particles[*old];
    Particle& kept = state.particles.emplace_back(present_.particles[*old]);
    if (definition.color != before.color) kept.color = definition.color;
    for (std::size_t i = 0; i < definition.triggers.size(); ++i)
      state.watches[definition.first_watch + i] = present_.watches[before.first_watch + i];
  }
  model_ = std::move(next);
  groups_ = std::make_shared<const std::vector<Group>>(groups_of(*model_, state.particles));
  work_per_step_ = work_per_step(model_->scene);
  origin_ = time_;
  steps_ = 0;
  reported_.clear();
  report(with_each_group(state, 1, [&](Stepper& stepper) { stepper.settle(time_); }));
  reported_.clear();
  stepped_ = present_ = std::move(state);
}

template <class Work>
std::vector<Firing> World::with_each_group(State& state, double steps, Work work) const {
  std::vector<std::vector<Firing>> found(groups_->size());
  const auto with_one = [&](std::size_t i) {
    Stepper stepper(*model_, (*groups_)[i], state, found[i]);
    work(stepper);
    stepper.finish();
  };
  if (found.size() > 1 && steps * work_per_step_ > kWorkForThreads) {
    parallel_for(found.size(), with_one);
  } else {
    for (std::size_t i = 0; i < found.size(); ++i) with_one(i);
  }
  std::vector<Firing> all;
  for (std::vector<Firing>& some : found) std::ranges::move(some, std::back_inserter(all));
  std::ranges::sort(all, {}, [](const Firing& one) { return std::tuple{one.event.time, one.event.id, one.trigger}; });
  return all;
}

void World::for_particles(const std::function<void(std::size_t, std::size_t)>& work) const {
  constexpr std::size_t kRun = 512;
  const std::size_t count = stepped_.particles.size();
  parallel_for((count + kRun - 1) / kRun,
               [&](std::size_t run) { work(run * kRun, std::min((run + 1) * kRun, count)); });
}

std::int64_t World::last_step_by(double time) const {
  return static_cast<std::int64_t>(std::floor((time - origin_) / model_->dt + kRounding));
}

void World::advance(double time, const std::stop_token& stop) {
  for (const std::int64_t last = last_step_by(time); steps_ < last;) {
    stop_if_asked(stop);
    take_steps(last);
  }
  look_ahead(time);
}

// Goes some of the way to step `last`.
void World::take_steps(std::int64_t last) {
  // What was reported belongs to the first step alone.
  const auto most = reported_.empty() ? static_cast<std::int64_t>(kWorkBetweenStops / work_per_step_) + 1 : 1;
  const std::int64_t first = steps_, end = std::min(last, first + most);
  report(with_each_group(stepped_, static_cast<double>(end - first), [&](Stepper& stepper) {
    for (std::int64_t step = first; step < end; ++step) stepper.step({time_of(step), model_->dt, time_of(step + 1)});
  }));
  reported_.clear();
  steps_ = end;
}

void World::look_ahead(double time) {
  time_ = time;
  present_.watches = stepped_.watches;
  present_.particles.resize(stepped_.particles.size());
  for_particles([&](std::size_t first, std::size_t last) {
    std::copy_n(&stepped_.particles[first], last - first, &present_.particles[first]);
  });
  const Interval rest{time_of(steps_), time - time_of(steps_), time};
  if (rest.length <= 0) return;
  report(with_each_group(present_, 1, [&](Stepper& stepper) { stepper.step(rest); }));
}

void World::report(std::vector<Firing> firings) {
  std::map<std::pair<std::int64_t, int>, int> seen;
  for (Firing& firing : firings) {
    const std::pair key{firing.event.id, firing.trigger};
    if (++seen[key] <= reported_[key]) continue;
    ++reported_[key];
    events_.push_back(std::move(firing.event));
  }
}

std::vector<Event> World::take_events() { return std::exchange(events_, {}); }

bool World::may_pause() const {
  return std::ranges::any_of(model_->particles, [&](const Definition& definition) {
    for (std::size_t i = 0; i < definition.triggers.size(); ++i) {
      if (definition.triggers[i].pauses && !present_.watches[definition.first_watch + i].spent) return true;
    }
    return false;
  });
}

std::optional<double> World::find_pause(double time, const std::stop_token& stop) && {
  const std::int64_t last = last_step_by(time);
  for (bool is_there = false;; stop_if_asked(stop)) {
    for (const Event& event : take_events()) {
      if (event.pauses) return event.time;
    }
    if (is_there || !may_pause()) return std::nullopt;
    is_there = steps_ >= last;
    is_there ? look_ahead(time) : take_steps(last);
  }
}

void World::save(Packer& pack) const { pack(origin_, time_, steps_, stepped_.particles, stepped_.watches); }

void World::restore(Unpacker& unpack) {
  unpack(origin_, time_, steps_, stepped_.particles, stepped_.watches);
  groups_ = std::make_shared<const std::vector<Group>>(groups_of(*model_, stepped_.particles));
  look_ahead(time_);
  events_.clear();
}

}  // namespace carom::mechanics
