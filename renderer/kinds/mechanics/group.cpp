#include "renderer/kinds/mechanics/group.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

namespace carom::mechanics {
namespace {

constexpr std::size_t kMostLanes = 128;

// Union-find: particles that are joined have the same root.
std::vector<std::size_t> roots_of(const Model& model) {
  std::vector<std::size_t> roots(model.particles.size());
  std::iota(roots.begin(), roots.end(), 0);
  const auto root = [&](std::size_t i) {
    while (roots[i] != i) i = roots[i] = roots[roots[i]];
    return i;
  };
  const auto join = [&](std::size_t a, std::size_t b) {
    const std::size_t kept = root(b);
    roots[root(a)] = kept;
  };
  for (const Spring& spring : model.springs) join(spring.from, spring.to);
  for (const Gravitation& gravitation : model.gravitations) {
    for (const std::size_t member : gravitation.among) join(member, gravitation.among.front());
  }
  for (std::size_t i = 0; i < roots.size(); ++i) roots[i] = root(i);
  return roots;
}

}  // namespace

Group::Group(const Model& model, std::span<const Particle> particles, std::vector<std::size_t> indices)
    : members(std::move(indices)), follows_paths(!model.law_of(members.front()).accelerates()) {
  for (std::size_t lane = 0; lane < members.size(); ++lane) {
    const Definition& definition = model.particles[members[lane]];
    const Law* law = &model.law_of(members[lane]);
    const double born = particles[members[lane]].born;
    if (batches.empty() || batches.back().law != law || batches.back().born != born)
      batches.push_back({lane, 0, law, born});
    ++batches.back().count;
    masses.push_back(definition.mass > 0 ? definition.mass : 1);
    gravities.push_back(definition.mass > 0 ? model.gravity : 0);
    has_triggers = has_triggers || !definition.triggers.empty();
  }
}

std::vector<Group> groups_of(const Model& model, std::span<const Particle> particles) {
  std::vector<std::size_t> order(particles.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) {
    return std::tuple{model.law_of(i).accelerates(), model.particles[i].law, particles[i].born, i};
  });
  const std::vector<std::size_t> roots = roots_of(model);
  std::map<std::size_t, std::vector<std::size_t>> joined;
  for (std::size_t i = 0; i < roots.size(); ++i) {
    if (roots[i] != i) joined[roots[i]];
  }

  std::vector<Group> groups;
  std::vector<std::size_t> loose;
  const auto close_group = [&] {
    if (!loose.empty()) groups.emplace_back(model, particles, std::exchange(loose, {}));
  };
  for (const std::size_t i : order) {
    if (const auto group = joined.find(roots[i]); group != joined.end()) {
      group->second.push_back(i);
      continue;
    }
    if (loose.size() == kMostLanes ||
        (!loose.empty() && model.law_of(loose.front()).accelerates() != model.law_of(i).accelerates())) {
      close_group();
    }
    loose.push_back(i);
  }
  close_group();

  std::vector<std::size_t> group_of(particles.size()), lane_of(particles.size());
  for (auto& [root, members] : joined) {
    for (std::size_t lane = 0; lane < members.size(); ++lane) {
      group_of[members[lane]] = groups.size();
      lane_of[members[lane]] = lane;
    }
    groups.emplace_back(model, particles, std::move(members));
  }
  for (const Spring& spring : model.springs) {
    Spring& local = groups[group_of[spring.from]].springs.emplace_back(spring);
    local.from = lane_of[spring.from];
    local.to = lane_of[spring.to];
  }
  for (const Gravitation& gravitation : model.gravitations) {
    Gravitation& local = groups[group_of[gravitation.among.front()]].gravitations.emplace_back(gravitation);
    for (std::size_t& member : local.among) member = lane_of[member];
  }
  return groups;
}

}  // namespace carom::mechanics
