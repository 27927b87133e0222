#include "renderer/kinds/mechanics/trails.hpp"

#include <algorithm>

#include "protocol/base/playback_time.hpp"
#include "protocol/kinds/mechanics/mechanics.hpp"

namespace carom::mechanics {
namespace {

Trails::Mark mark_of(const World& world, std::size_t particle, std::int64_t tick) {
  const Motion& motion = world.particles()[particle].motion;
  return {static_cast<double>(tick), world.time(), motion.position, motion.velocity};
}

}  // namespace

void Trails::match(const World& world, std::int64_t tick) {
  std::vector<Trail> matched;
  matched.reserve(world.particles().size());
  for (std::size_t i = 0; i < world.particles().size(); ++i) {
    const std::int64_t id = world.model().particles[i].id;
    const auto old = std::ranges::lower_bound(trails_, id, {}, &Trail::id);
    const bool runs_on = old != trails_.end() && old->id == id && world.particles()[i].born < world.time();
    matched.push_back({id, runs_on ? std::move(old->marks) : std::deque{mark_of(world, i, tick)}});
  }
  trails_ = std::move(matched);
}

void Trails::mark(const World& world, std::int64_t tick) {
  constexpr auto kLongest = static_cast<std::size_t>(kLongestTrail * kTicksPerSecond / kTicksApart) + 2;
  world.for_particles([&](std::size_t first, std::size_t last) {
    const std::size_t most = std::clamp<std::size_t>(kMostPoints / trails_.size(), 2, kLongest);
    for (std::size_t i = first; i < last; ++i) {
      std::deque<Mark>& marks = trails_[i].marks;
      marks.push_back(mark_of(world, i, tick));
      while (marks.size() > most) marks.pop_front();
    }
  });
}

std::vector<Trails::Mark> Trails::since(std::size_t particle, double first_tick, const Mark& now) const {
  const std::deque<Mark>& marks = trails_[particle].marks;
  const auto after = std::ranges::upper_bound(marks, first_tick, {}, &Mark::tick);
  std::vector<Mark> recent(after == marks.begin() ? after : after - 1, marks.end());
  if (now.tick > recent.back().tick) recent.push_back(now);
  return recent;
}

void Trails::save(Packer& pack) const {
  for (const Trail& trail : trails_) pack(std::vector(trail.marks.begin(), trail.marks.end()));
}

void Trails::restore(const World& world, Unpacker& unpack) {
  trails_.clear();
  std::vector<Mark> marks;
  for (const Definition& definition : world.model().particles) {
    unpack(marks);
    trails_.push_back({definition.id, {marks.begin(), marks.end()}});
  }
}

// A cubic Hermite curve. Where the motion is too quick for the marks, full tangents would make wild loops.
Place between(const Trails::Mark& from, const Trails::Mark& to, double part) {
  const Place chord = to.position - from.position;
  const auto tangent = [&](Place velocity) {
    const Place full = velocity * (to.time - from.time);
    const double most = 3 * glm::length(chord), length = glm::length(full);
    return length > most ? full * (most / length) : full;
  };
  const double rest = 1 - part;
  return from.position + chord * (part * part * (3 - 2 * part)) +
         (tangent(from.velocity) * rest - tangent(to.velocity) * part) * (part * rest);
}

// Suppose that the acceleration a of the interval before goes on, and the velocity jumps by J after a time s of T. Then
// J = v₁ − v₀ − aT, and the chord is v₁T − aT²/2 − Js, which gives s.
std::optional<Place> bounce_between(const Trails::Mark& before, const Trails::Mark& from, const Trails::Mark& to) {
  const double length = to.time - from.time;
  const Place acceleration = (from.velocity - before.velocity) / (from.time - before.time);
  const Place jump = to.velocity - from.velocity - acceleration * length;
  if (!(glm::length(jump) > std::max(2 * glm::length(acceleration) * length, glm::length(from.velocity) / 2)))
    return std::nullopt;
  const Place shortfall = (to.velocity - acceleration * (length / 2)) * length - (to.position - from.position);
  const double until = std::clamp(glm::dot(shortfall, jump) / glm::dot(jump, jump), 0.0, length);
  return from.position + (from.velocity + acceleration * (until / 2)) * until;
}

}  // namespace carom::mechanics
