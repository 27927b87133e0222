#include "renderer/kinds/mechanics/link_check.hpp"

#include <fmt/core.h>

#include "protocol/base/faults.hpp"
#include "renderer/kinds/mechanics/dynamics.hpp"
#include "renderer/kinds/mechanics/world.hpp"

namespace carom::mechanics {
namespace {

// Positions are typed to a few digits, as 0.7071 is. Ends that are this near the length are moved to it.
constexpr double kMisfit = 1e-3;
constexpr double kMostWork = 2e7;  // Multiplications, to find a group's tensions once.

std::string title_of(const Model& model, const Link& link) {
  return fmt::format("the {} between {} and {}", link.is_rope ? "rope" : "rod", model.particles[link.from].title(),
                     model.particles[link.to].title());
}

Fault fault_of(const Model& model, const Link& link, std::string_view detail) {
  return {fmt::format("/interactions/{}", link.number), fmt::format("{} {}", title_of(model, link), detail)};
}

// Why the link cannot hold by itself, or nothing if it can.
std::string objection_to(const Model& model, const Link& link) {
  const auto is_pushed = [&](std::size_t end) { return model.law_of(end).gives == Law::Gives::force; };
  for (const std::size_t end : {link.from, link.to}) {
    if (model.ground && is_pushed(end) && model.particles[end].position.z < 0)
      return fmt::format("cannot hold, as {} starts below the ground; raise it, or turn world.ground off",
                         model.particles[end].title());
  }
  if (!is_pushed(link.from) && !is_pushed(link.to) &&
      !(model.particles[link.from].fixed && model.particles[link.to].fixed))
    return "cannot hold, as no force can move either end; make one dynamic and not fixed";
  if (link.length == 0)
    return link.is_length_given ? "needs a length above 0" : "has no length, as its ends start at one place; move one";
  const double distance = glm::distance(model.start_of(link.from), model.start_of(link.to));
  if (distance <= link.length * (1 + kMisfit) && (link.is_rope || distance >= link.length * (1 - kMisfit))) return "";
  return fmt::format(
      "cannot hold at the start: its length is {:.6g} m, and its ends are {:.6g} m apart; move one, or leave the "
      "length unset",
      link.length, distance);
}

void check_size(const Model& model) {
  for (const Group& group : groups_of(model, std::vector<Particle>(model.particles.size()))) {
    const LinkLayout& layout = group.layout;
    if (static_cast<double>(layout.links.size() * layout.bandwidth * layout.bandwidth) <= kMostWork) continue;
    throw Error(fault_of(model, layout.links.front(),
                         fmt::format("is one of {} that are too closely knit to solve; use fewer at each particle",
                                     layout.links.size())));
  }
}

// The link that is furthest from its length, among those at a particle that had to be stopped.
void check_lengths(const World& world) {
  const Model& model = world.model();
  const Link* culprit = nullptr;
  double worst = -1;
  for (const Link& link : model.links) {
    const Particle &from = world.particles()[link.from], &to = world.particles()[link.to];
    const double misfit = std::abs(glm::distance(from.motion.position, to.motion.position) / link.length - 1);
    if (!(from.stopped || to.stopped) || misfit < worst || (link.is_rope && misfit > kMisfit)) continue;
    worst = misfit;
    culprit = &link;
  }
  if (culprit == nullptr) return;
  throw Error(
      fault_of(model, *culprit, "contradicts the other rods and ropes: no positions give them all their lengths"));
}

}  // namespace

void check_links(const Scene& scene) {
  using Type = spec::Interaction::Type;
  const auto is_link = [](spec::Interaction one) { return one.type() == Type::rod || one.type() == Type::rope; };
  if (!std::ranges::any_of(spec::Scene(scene).interactions(), is_link)) return;
  const auto model = std::make_shared<const Model>(scene);
  Faults faults;
  for (const Link& link : model->links) {
    if (const std::string objection = objection_to(*model, link); !objection.empty())
      faults.add("", {fault_of(*model, link, objection)});
  }
  faults.throw_if_any();
  check_size(*model);

  World world(model);
  if (std::ranges::any_of(world.take_events(), [](const Event& event) { return event.fault.ends_with(kLinkFailure); }))
    check_lengths(world);
  if (const std::optional<std::size_t> link = world.overstrained_link()) {
    throw Error(fault_of(*model, model->links[*link],
                         "cannot hold at the start: it lies in line with others, so the least sag needs an infinite "
                         "tension; let them sag, or brace them"));
  }
}

}  // namespace carom::mechanics
