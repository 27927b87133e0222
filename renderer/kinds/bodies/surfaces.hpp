// What stands still: the box's walls and the obstacles. They are numbered together, obstacles first.
#pragma once

#include <algorithm>
#include <vector>

#include "renderer/kinds/bodies/body.hpp"

namespace carom::bodies {

// How far a point is from a convex shape, and which way leads away from it.
template <int D>
struct Clearance {
  double distance;
  Vector<D> normal;
};

template <int D>
class Surfaces {
 public:
  Surfaces() = default;
  Surfaces(Vector<D> size, std::vector<Capsule<D>> obstacles);

  Vector<D> size() const { return size_; }
  const std::vector<Capsule<D>>& obstacles() const { return obstacles_; }

  Clearance<D> clearance(Index surface, Vector<D> point) const {
    if (surface < obstacles_.size()) return clearance_of(obstacles_[surface], point);
    const auto wall = static_cast<int>(surface - obstacles_.size()), axis = wall / 2;
    Vector<D> normal{};
    normal[axis] = wall % 2 == 0 ? 1 : -1;
    return {wall % 2 == 0 ? point[axis] : size_[axis] - point[axis], normal};
  }

  // Visits, once each, the surfaces within `reach` of a point: the obstacles, then the walls. Returns the work it took.
  template <class Visit>
  std::size_t near(Vector<D> point, double reach, const Visit& visit) const {
    const std::size_t work = obstacles_.empty() ? 0 : near_obstacles(0, point, reach, visit);
    for (int axis = 0; axis < D; ++axis) {
      const auto low = static_cast<Index>(obstacles_.size()) + 2 * axis;
      if (point[axis] < reach) visit(low);
      if (size_[axis] - point[axis] < reach) visit(low + 1);
    }
    return work;
  }

 private:
  // A tree of bounding boxes. A branch's first child follows it.
  struct Node {
    Vector<D> low, high;
    Index second_child, obstacle;  // One of them is kNobody.
  };

  static Clearance<D> clearance_of(const Capsule<D>& obstacle, Vector<D> point);
  void grow(Index* first, Index* last);

  template <class Visit>
  std::size_t near_obstacles(Index at, Vector<D> point, double reach, const Visit& visit) const {
    const Node& node = nodes_[at];
    const Vector<D> outside = point - glm::clamp(point, node.low, node.high);
    if (glm::dot(outside, outside) >= reach * reach) return 1;
    if (node.obstacle != kNobody) {
      if (clearance(node.obstacle, point).distance < reach) visit(node.obstacle);
      return 2;
    }
    const std::size_t work = near_obstacles(at + 1, point, reach, visit);
    return work + near_obstacles(node.second_child, point, reach, visit);
  }

  Vector<D> size_{};
  std::vector<Capsule<D>> obstacles_;
  std::vector<Node> nodes_;
};

}  // namespace carom::bodies
