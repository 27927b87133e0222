#include "renderer/kinds/mechanics/cohort.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

namespace carom::mechanics {
namespace {

constexpr std::size_t kMostLanes = 128;

// For each particle, one that stands for all those joined to it.
std::vector<std::size_t> leaders_of(const Model& model) {
  std::vector<std::size_t> leaders(model.particles.size());
  std::iota(leaders.begin(), leaders.end(), 0);
  const auto leader = [&](std::size_t i) {
    while (leaders[i] != i) i = leaders[i] = leaders[leaders[i]];
    return i;
  };
  const auto join = [&](std::size_t a, std::size_t b) {
    const std::size_t kept = leader(b);
    leaders[leader(a)] = kept;
  };
  for (const Spring& spring : model.springs) join(spring.from, spring.to);
  for (const Gravitation& gravitation : model.gravitations) {
    for (const std::size_t member : gravitation.among) join(member, gravitation.among.front());
  }
  for (std::size_t i = 0; i < leaders.size(); ++i) leaders[i] = leader(i);
  return leaders;
}

}  // namespace

Cohort::Cohort(const Model& model, std::span<const Particle> particles, std::vector<std::size_t> indices)
    : members(std::move(indices)), follows_paths(!model.law_of(members.front()).accelerates()) {
  for (std::size_t lane = 0; lane < members.size(); ++lane) {
    const Definition& definition = model.particles[members[lane]];
    const Law* law = &model.law_of(members[lane]);
    const double born = particles[members[lane]].born;
    if (batches.empty() || batches.back().law != law || batches.back().born != born)
      batches.push_back({lane, 0, law, born});
    ++batches.back().count;
    masses.push_back(definition.mass > 0 ? definition.mass : 1);
    falls.push_back(definition.mass > 0 ? model.gravity : 0);
    has_triggers = has_triggers || !definition.triggers.empty();
  }
}

std::vector<Cohort> cohorts_of(const Model& model, std::span<const Particle> particles) {
  std::vector<std::size_t> order(particles.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) {
    return std::tuple{model.law_of(i).accelerates(), model.particles[i].law, particles[i].born, i};
  });
  const std::vector<std::size_t> leaders = leaders_of(model);
  std::map<std::size_t, std::vector<std::size_t>> joined;
  for (std::size_t i = 0; i < leaders.size(); ++i) {
    if (leaders[i] != i) joined[leaders[i]];
  }

  std::vector<Cohort> cohorts;
  std::vector<std::size_t> loose;
  const auto deal = [&] {
    if (!loose.empty()) cohorts.emplace_back(model, particles, std::exchange(loose, {}));
  };
  for (const std::size_t i : order) {
    if (const auto group = joined.find(leaders[i]); group != joined.end()) {
      group->second.push_back(i);
      continue;
    }
    if (loose.size() == kMostLanes ||
        (!loose.empty() && model.law_of(loose.front()).accelerates() != model.law_of(i).accelerates())) {
      deal();
    }
    loose.push_back(i);
  }
  deal();

  std::vector<std::size_t> cohort_of(particles.size()), lane_of(particles.size());
  for (auto& [leader, members] : joined) {
    for (std::size_t lane = 0; lane < members.size(); ++lane) {
      cohort_of[members[lane]] = cohorts.size();
      lane_of[members[lane]] = lane;
    }
    cohorts.emplace_back(model, particles, std::move(members));
  }
  for (const Spring& spring : model.springs) {
    Spring& local = cohorts[cohort_of[spring.from]].springs.emplace_back(spring);
    local.from = lane_of[spring.from];
    local.to = lane_of[spring.to];
  }
  for (const Gravitation& gravitation : model.gravitations) {
    Gravitation& local = cohorts[cohort_of[gravitation.among.front()]].gravitations.emplace_back(gravitation);
    for (std::size_t& member : local.among) member = lane_of[member];
  }
  return cohorts;
}

}  // namespace carom::mechanics
