#include "renderer/engine/gl/reduction.hpp"

#include <algorithm>

namespace carom::gl {

Reduction::Terms Reduction::total(const std::function<void()>& dispatch) {
  constexpr GLuint kBinding = 5;  // reduction.glsl declares this binding.
  subtotals_.clear();
  subtotals_.bind(kBinding);
  dispatch();
  std::array<Terms, kMostGroups> subtotals{};
  subtotals_.read(std::span<Terms>(subtotals));
  Terms total{};
  for (const Terms& terms : subtotals) std::ranges::transform(total, terms, total.begin(), std::plus{});
  return total;
}

void Reduction::run(Program& program, std::size_t items, std::size_t iterations_each) {
  const std::size_t runs = (items + Program::kGroup - 1) / Program::kGroup, groups = std::min(runs, kMostGroups);
  program.set("groups", static_cast<unsigned>(groups))
      .run(groups * Program::kGroup, (runs / kMostGroups + 1) * iterations_each);
}

}  // namespace carom::gl
