#include "renderer/engine/gl/adder.hpp"

#include <algorithm>

namespace carom::gl {

Adder::Terms Adder::total(const std::function<void()>& dispatch) {
  constexpr GLuint kBinding = 5;  // As in gl/adder.glsl.
  subtotals_.clear();
  subtotals_.bind(kBinding);
  dispatch();
  std::array<Terms, kMostGroups> subtotals{};
  subtotals_.read(std::span<Terms>(subtotals));
  Terms total{};
  for (const Terms& terms : subtotals) std::ranges::transform(total, terms, total.begin(), std::plus{});
  return total;
}

void Adder::run(Program& program, std::size_t items, std::size_t turns_each) {
  const std::size_t runs = (items + Program::kGroup - 1) / Program::kGroup, groups = std::min(runs, kMostGroups);
  program.set("groups", static_cast<unsigned>(groups))
      .run(groups * Program::kGroup, (runs / kMostGroups + 1) * turns_each);
}

}  // namespace carom::gl
