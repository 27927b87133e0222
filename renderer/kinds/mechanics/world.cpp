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
constexpr double kRounding = 1e-7;  // Of a step. A moment that near a whole step is taken to be on it.

Particle newborn(const Model& model, std::size_t index, double time) {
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
      state.particles.push_back(newborn(*next, state.particles.size(), time_));
      continue;
    }
    const Definition& before = model_->particles[*old];
    Particle& kept = state.particles.emplace_back(present_.particles[*old]);
    if (definition.color != before.color) kept.color = definition.color;
    for (std::size_t i = 0; i < definition.triggers.size(); ++i)
      state.watches[definition.first_watch + i] = present_.watches[before.first_watch + i];
  }
  model_ = std::move(next);
  cohorts_ = std::make_shared<const std::vector<Cohort>>(cohorts_of(*model_, state.particles));
  work_per_step_ = work_per_step(model_->scene);
  origin_ = time_;
  steps_ = 0;
  told_.clear();
  tell(with_each_cohort(state, 1, [&](Stepper& stepper) { stepper.settle(time_); }));
  told_.clear();
  stepped_ = present_ = std::move(state);
}

template <class Work>
std::vector<Happening> World::with_each_cohort(State& state, double steps, Work work) const {
  std::vector<std::vector<Happening>> found(cohorts_->size());
  const auto with_one = [&](std::size_t i) {
    Stepper stepper(*model_, (*cohorts_)[i], state, found[i]);
    work(stepper);
    stepper.finish();
  };
  if (found.size() > 1 && steps * work_per_step_ > kWorkForThreads) {
    parallel_for(found.size(), with_one);
  } else {
    for (std::size_t i = 0; i < found.size(); ++i) with_one(i);
  }
  std::vector<Happening> all;
  for (std::vector<Happening>& some : found) std::ranges::move(some, std::back_inserter(all));
  std::ranges::sort(all, {},
                    [](const Happening& one) { return std::tuple{one.event.time, one.event.id, one.trigger}; });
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
  // What was told belongs to the first step alone.
  const auto most = told_.empty() ? static_cast<std::int64_t>(kWorkBetweenStops / work_per_step_) + 1 : 1;
  const std::int64_t first = steps_, end = std::min(last, first + most);
  tell(with_each_cohort(stepped_, static_cast<double>(end - first), [&](Stepper& stepper) {
    for (std::int64_t step = first; step < end; ++step) stepper.step({time_of(step), model_->dt, time_of(step + 1)});
  }));
  told_.clear();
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
  tell(with_each_cohort(present_, 1, [&](Stepper& stepper) { stepper.step(rest); }));
}

void World::tell(std::vector<Happening> happenings) {
  std::map<std::pair<std::int64_t, int>, int> seen;
  for (Happening& happening : happenings) {
    const std::pair key{happening.event.id, happening.trigger};
    if (++seen[key] <= told_[key]) continue;
    ++told_[key];
    events_.push_back(std::move(happening.event));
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
  cohorts_ = std::make_shared<const std::vector<Cohort>>(cohorts_of(*model_, stepped_.particles));
  look_ahead(time_);
  events_.clear();
}

}  // namespace carom::mechanics
