#include "renderer/kinds/bodies/surfaces.hpp"

#include <numeric>
#include <utility>

namespace carom::bodies {

template <int D>
Surfaces<D>::Surfaces(Vector<D> size, std::vector<Capsule<D>> obstacles)
    : size_(size), obstacles_(std::move(obstacles)) {
  std::vector<Index> all(obstacles_.size());
  std::iota(all.begin(), all.end(), 0);
  if (!all.empty()) grow(all.data(), all.data() + all.size());
}

template <int D>
void Surfaces<D>::grow(Index* first, Index* last) {
  Node node{Vector<D>{INFINITY}, Vector<D>{-INFINITY}, kNobody, last - first == 1 ? *first : kNobody};
  for (const Index* i = first; i != last; ++i) {
    const auto& [from, to, radius] = obstacles_[*i];
    node.low = glm::min(node.low, glm::min(from, to) - radius);
    node.high = glm::max(node.high, glm::max(from, to) + radius);
  }
  const std::size_t at = nodes_.size();
  nodes_.push_back(node);
  if (node.obstacle != kNobody) return;
  const int axis = longest_axis<D>(node.high - node.low);
  Index* middle = first + (last - first) / 2;
  std::ranges::nth_element(first, middle, last, {},
                           [&](Index i) { return obstacles_[i].from[axis] + obstacles_[i].to[axis]; });
  grow(first, middle);
  nodes_[at].second_child = nodes_.size();
  grow(middle, last);
}

template <int D>
Clearance<D> Surfaces<D>::clearance_of(const Capsule<D>& obstacle, Vector<D> point) {
  const Vector<D> offset = point - obstacle.nearest_on_axis(point);
  const double distance = glm::length(offset);
  if (distance > 1e-9 * obstacle.radius) return {distance - obstacle.radius, offset / distance};
  // On the axis itself any way across it will do, and up is the most natural.
  const Vector<D> along = obstacle.to - obstacle.from;
  Vector<D> across{};
  across[longest_axis<D>(glm::abs(along)) == D - 1 ? 0 : D - 1] = 1;
  if (along != Vector<D>{}) across -= along * (glm::dot(across, along) / glm::dot(along, along));
  return {-obstacle.radius, glm::normalize(across)};
}

template class Surfaces<2>;
template class Surfaces<3>;

}  // namespace carom::bodies
