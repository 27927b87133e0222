#include "renderer/kinds/bodies/sorting.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "renderer/kinds/bodies/blocks.hpp"

namespace carom::bodies {
namespace {

template <int D>
struct Mark {
  glm::vec<D, float> position;
  Index body;
};

// Sorts the marks of one node: number `node` of the 2^depth at its depth.
template <int D>
void sort_node(std::span<Mark<D>> all, int depth, std::size_t node) {
  constexpr std::size_t kLeaf = 32, kWorthAThread = 4096;
  const auto boundary = [&](std::size_t child) { return all.begin() + (all.size() * child >> (depth + 1)); };
  const std::span<Mark<D>> marks(boundary(2 * node), boundary(2 * node + 2));
  if (marks.size() <= kLeaf) return;
  glm::vec<D, float> low{INFINITY}, high{-INFINITY};
  for (const Mark<D>& mark : marks) {
    low = glm::min(low, mark.position);
    high = glm::max(high, mark.position);
  }
  const int axis = longest_axis<D>(high - low);
  std::ranges::nth_element(marks, boundary(2 * node + 1), {},
                           [axis](const Mark<D>& mark) { return (&mark.position.x)[axis]; });
  const auto sort_child = [&](std::size_t child) { sort_node(all, depth + 1, 2 * node + child); };
  if (marks.size() >= kWorthAThread) return for_pieces(2, sort_child);
  sort_child(0);
  sort_child(1);
}

}  // namespace

template <int D>
std::vector<Index> sort_by_place(std::vector<Body<D>>& bodies) {
  std::vector<Mark<D>> marks(bodies.size());
  for (Index i = 0; i < bodies.size(); ++i) marks[i] = {bodies[i].position, i};
  sort_node<D>(marks, 0, 0);
  std::vector<Index> new_index(bodies.size());
  for (Index i = 0; i < bodies.size(); ++i) new_index[marks[i].body] = i;

  // Following each cycle of the permutation needs no second copy of the bodies.
  for (Index start = 0; start < bodies.size(); ++start) {
    const Body<D> first = bodies[start];
    Index hole = start;
    for (; marks[hole].body != start; hole = std::exchange(marks[hole].body, hole))
      bodies[hole] = bodies[marks[hole].body];
    bodies[hole] = first;
    marks[hole].body = hole;
  }
  return new_index;
}

template std::vector<Index> sort_by_place<2>(std::vector<Body<2>>&);
template std::vector<Index> sort_by_place<3>(std::vector<Body<3>>&);

}  // namespace carom::bodies
