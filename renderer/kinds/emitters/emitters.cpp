#include "renderer/kinds/emitters/emitters.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "protocol/timeline/timeline.hpp"
#include "renderer/film/film.hpp"
#include "renderer/kinds/emitters/plan.hpp"
#include "renderer/kinds/emitters/run.hpp"

namespace carom::emitters {
namespace {

class EmittersFactory final : public SimulationFactory {
 public:
  std::size_t memory(const Scene& scene, std::size_t budget) const override {
    double most = 0;
    for (const Scene& extreme : extremes_of(scene)) {
      const Plan plan(extreme);
      plan.check_fits(budget);
      const bool launches = plan.fireworks.has_apex();
      most = std::max(most, plan.particles() + static_cast<double>(launches ? plan.allowance(budget) : 0));
    }
    return static_cast<std::size_t>(most) * Plan::kBytesEach;
  }

  void check_start(const Scene& /*scene*/) const override {}

  void check_live(const Scene& scene) const override {
    const Plan plan(scene);
    if (plan.fireworks.rate > 0 || !plan.fireworks.launches.empty()) plan.fireworks.check_apex("/fireworks");
    const Value timeline = scene["timeline"];
    for (std::size_t i = 0; i < timeline.size(); ++i) {
      const Value type = timeline[i]["command"]["type"];
      if (timeline[i]["enabled"].flag() && type.is_set() && type.text() == "launch")
        plan.fireworks.check_apex(fmt::format("/timeline/{}/command", i));
    }
  }

  double work_per_tick(const Scene& scene) const override {
    const Plan plan(scene);
    const auto terms = static_cast<double>(plan.forces.wells.size() + plan.forces.waves.size());
    return 100 + plan.particles() * (0.15 + 0.02 * terms);
  }

  bool same_motion(const Scene& first, const Scene& second) const override {
    return same_in(first, second, {"world", "forces", "emitters", "fireworks"});
  }

  Look look(const Scene& scene) const override { return Look::of(scene); }

  std::unique_ptr<Simulation> start(const Scene& scene, RenderContext& context,
                                    const std::stop_token& /*stop*/) const override {
    return start_run(scene, context);
  }
};

}  // namespace

const SimulationFactory& emitters_factory() {
  static const EmittersFactory kFactory;
  return kFactory;
}

}  // namespace carom::emitters
