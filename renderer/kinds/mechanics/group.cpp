#include "renderer/kinds/mechanics/group.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

namespace carom::mechanics {
namespace {

constexpr std::size_t kMostLanes = 128;

// Breadth first, as in the method of Cuthill and McKee. A chain's matrix then has a band of at most 2.
void lay_out_links(Group& group) {
  LinkLayout& layout = group.layout;
  const auto list_ends = [&] {
    layout.ends.assign(group.members.size(), {});
    for (std::size_t i = 0; i < layout.links.size(); ++i) {
      const Link& link = layout.links[i];
      if (group.members[link.from].is_pushed()) layout.ends[link.from].push_back({i, 1});
      if (group.members[link.to].is_pushed()) layout.ends[link.to].push_back({i, -1});
    }
  };
  list_ends();
  std::vector<std::size_t> order;
  std::vector<bool> is_listed(layout.links.size());
  const auto list = [&](std::size_t link) {
    if (!is_listed[link]) order.push_back(link);
    is_listed[link] = true;
  };
  for (std::size_t next = 0, seed = 0; next < layout.links.size(); ++next) {
    while (next == order.size()) list(seed++);
    for (const std::size_t lane : {layout.links[order[next]].from, layout.links[order[next]].to}) {
      for (const LinkLayout::End end : layout.ends[lane]) list(end.link);
    }
  }
  const LinkLayout unordered = layout;
  for (std::size_t i = 0; i < order.size(); ++i) {
    layout.links[i] = unordered.links[order[i]];
    layout.sources[i] = unordered.sources[order[i]];
  }
  list_ends();
  for (const auto& ends : layout.ends) {
    if (!ends.empty()) layout.bandwidth = std::max(layout.bandwidth, ends.back().link - ends.front().link);
  }
}

// Fills in all that follows from the members.
void complete(Group& group, const Model& model) {
  for (std::size_t lane = 0; lane < group.members.size(); ++lane) {
    Group::Member& member = group.members[lane];
    const Law& law = *member.law;
    if (lane == 0 || group.members[lane - 1].law != &law || group.members[lane - 1].born != member.born)
      group.batches.push_back({lane, 0});
    ++group.batches.back().count;
    group.gravities.push_back(member.is_pushed() ? model.gravity : 0);
    member.first_trigger = group.triggers;
    member.first_watch = group.watches;
    group.triggers += member.is_guest ? 0 : model.particles[member.particle].triggers.size();
    group.watches += member.is_guest ? 0 : model.particles[member.particle].watches;
    group.has_paths |= law.is_path();
    group.has_moving_paths |= law.is_path() && law.gives != Law::Gives::rest;
    group.has_flows |= law.gives == Law::Gives::velocity;
    group.has_recurrence |= law.recurrent_axes != 0;
    group.is_steep |= law.is_steep;
    group.is_exact &= law.is_path();
  }
  for (const auto [first, count] : group.batches) {
    for (std::size_t i = 0; i < count; ++i) {
      group.members[first + i].first_side = group.sides + i;
      group.members[first + i].side_stride = count;
    }
    group.sides += count * group.members[first].law->switches.size();
  }
  if (!group.layout.links.empty()) lay_out_links(group);
}

class Partition {
 public:
  Partition(const Model& model, std::span<const Particle> particles)
      : model_(model),
        particles_(particles),
        parents_(particles.size()),
        is_joined_(particles.size()),
        places_(particles.size()) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  std::vector<Group> groups() && {
    for (const Spring& spring : model_.springs) join({{spring.from, spring.to}});
    for (const Link& link : model_.links) join({{link.from, link.to}});
    for (const Gravitation& gravitation : model_.gravitations) join(gravitation.among);
    place_particles();
    for (Spring spring : model_.springs) {
      if (Group* group = localize({&spring.from, &spring.to})) group->springs.push_back(spring);
    }
    for (std::size_t i = 0; i < model_.links.size(); ++i) {
      Link link = model_.links[i];
      Group* group = localize({&link.from, &link.to});
      if (group == nullptr) continue;
      group->layout.links.push_back(link);
      group->layout.sources.push_back(i);
    }
    for (Gravitation gravitation : model_.gravitations) {
      std::vector<std::size_t*> members;
      for (std::size_t& member : gravitation.among) members.push_back(&member);
      if (Group* group = localize(members)) group->gravitations.push_back(std::move(gravitation));
    }
    for (Group& group : groups_) complete(group, model_);
    return std::move(groups_);
  }

 private:
  struct Location {
    std::size_t group, lane;
  };

  // Union-find: particles that are joined have the same root.
  std::size_t root(std::size_t i) {
    while (parents_[i] != i) i = parents_[i] = parents_[parents_[i]];
    return i;
  }

  void join(std::span<const std::size_t> members) {
    std::optional<std::size_t> first;
    for (const std::size_t member : members) {
      if (model_.is_anchor(member)) continue;
      is_joined_[member] = true;
      if (!first) first = root(member);
      parents_[root(member)] = *first;
    }
  }

  std::size_t add(std::size_t group, std::size_t particle, bool is_guest) {
    groups_[group].members.push_back({particle, &model_.law_of(particle), particles_[particle].born, is_guest});
    return groups_[group].members.size() - 1;
  }

  void place_particles() {
    std::vector<std::size_t> order(particles_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t i) {
      return std::tuple{model_.law_of(i).accelerates(), model_.particles[i].law, particles_[i].born, i};
    });
    std::map<std::size_t, std::size_t> by_root;
    std::optional<std::size_t> open;  // A group of loose particles that has room.
    for (const std::size_t i : order) {
      std::size_t group = groups_.size();
      if (is_joined_[i]) {
        group = by_root.try_emplace(root(i), group).first->second;
      } else if (model_.method != Method::auto_ && !model_.law_of(i).is_path()) {
        const bool fits = open && groups_[*open].members.size() < kMostLanes &&
                          groups_[*open].members.front().law->accelerates() == model_.law_of(i).accelerates();
        open = group = fits ? *open : group;
      }
      if (group == groups_.size()) groups_.emplace_back().is_joined = is_joined_[i];
      places_[i] = {group, add(group, i, false)};
    }
  }

  // Turns an interaction's particles into lanes of its group. One between anchors alone has no group.
  Group* localize(const std::vector<std::size_t*>& members) {
    const auto host = std::ranges::find_if(members, [&](const std::size_t* i) { return !model_.is_anchor(*i); });
    if (host == members.end()) return nullptr;
    const std::size_t group = places_[**host].group;
    for (std::size_t* member : members) {
      if (model_.is_anchor(*member) && !guests_.contains({group, *member}))
        guests_[{group, *member}] = add(group, *member, true);
      *member = model_.is_anchor(*member) ? guests_[{group, *member}] : places_[*member].lane;
    }
    return &groups_[group];
  }

  const Model& model_;
  std::span<const Particle> particles_;
  std::vector<std::size_t> parents_;
  std::vector<bool> is_joined_;
  std::vector<Location> places_;
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> guests_;  // Each group's each anchor's lane.
  std::vector<Group> groups_;
};

}  // namespace

std::vector<Group> groups_of(const Model& model, std::span<const Particle> particles) {
  return Partition(model, particles).groups();
}

}  // namespace carom::mechanics
