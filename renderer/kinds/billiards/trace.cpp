// Marching squares, with each crossing found by bisection.
#include <array>
#include <cstdint>
#include <map>
#include <utility>

#include "renderer/engine/parallel.hpp"
#include "renderer/kinds/billiards/figure.hpp"

namespace carom::billiards {
namespace {

constexpr int kCells = 512;
// Nodes go one past the square on each side, where nothing holds, so that every contour closes.
constexpr int kNodes = kCells + 3;

using Node = glm::ivec2;
using Step = std::pair<Point, Point>;

Point place_of(Node node) { return Point{node - 1} * (2.0 / kCells) - 1.0; }

class Grid {
 public:
  explicit Grid(const std::function<bool(Point)>& holds) : holds_(holds), inside_(std::size_t{kNodes} * kNodes) {
    parallel_for(kNodes, [&](std::size_t x) {
      for (int y = 0; y < kNodes; ++y) inside_[x * kNodes + y] = test(place_of({x, y})) ? 1 : 0;
    });
  }

  // A column's patches, with full cells joined into one, and its steps of contour.
  void march(int x, Figure& figure, std::vector<Step>& steps) const {
    int full_from = 0;
    for (int y = 0; y + 1 < kNodes; ++y) {
      const std::array<Node, 4> corners{{{x, y}, {x + 1, y}, {x + 1, y + 1}, {x, y + 1}}};
      int count = 0;
      for (Node corner : corners) count += inside(corner) ? 1 : 0;
      if (count == 4) continue;
      if (full_from < y)
        fill({place_of({x, full_from}), place_of({x + 1, full_from}), place_of({x + 1, y}), place_of({x, y})}, figure);
      full_from = y + 1;
      if (count > 0) cut(corners, figure, steps);
    }
  }

 private:
  bool test(Point point) const { return std::abs(point.x) <= 1 && std::abs(point.y) <= 1 && holds_(point); }
  bool inside(Node node) const { return inside_[node.x * kNodes + node.y] != 0; }

  static void fill(const Path& convex, Figure& figure) {
    for (std::size_t i = 1; i + 1 < convex.size(); ++i) figure.add_triangle(convex[0], convex[i], convex[i + 1]);
  }

  // Both cells at an edge get the same point, to the bit, which is what joins their steps.
  Point crossing(Node inner, Node outer) const {
    Point in = place_of(inner), out = place_of(outer);
    for (int halving = 0; halving < 8; ++halving) {
      const Point middle = (in + out) / 2.0;
      (test(middle) ? in : out) = middle;
    }
    return (in + out) / 2.0;
  }

  // Walks round the cell from a corner that is inside. The contour runs from each way out to the next way in.
  void cut(const std::array<Node, 4>& corners, Figure& figure, std::vector<Step>& steps) const {
    int start = 0;
    while (!inside(corners[start])) ++start;
    Path polygon;
    for (int i = start; i < start + 4; ++i) {
      const Node here = corners[i % 4], next = corners[(i + 1) % 4];
      if (inside(here)) {
        polygon.push_back(place_of(here));
        if (!inside(next)) polygon.push_back(crossing(here, next));
      } else if (inside(next)) {
        steps.emplace_back(polygon.back(), crossing(next, here));
        polygon.push_back(steps.back().second);
      }
    }
    fill(polygon, figure);
  }

  const std::function<bool(Point)>& holds_;
  std::vector<std::uint8_t> inside_;
};

std::vector<Path> joined(const std::vector<std::vector<Step>>& columns) {
  std::map<std::pair<double, double>, Point> next;
  for (const auto& steps : columns) {
    for (const auto& [from, to] : steps) next[{from.x, from.y}] = to;
  }
  std::vector<Path> lines;
  while (!next.empty()) {
    Path& line = lines.emplace_back(1, Point{next.begin()->first.first, next.begin()->first.second});
    while (auto step = next.extract({line.back().x, line.back().y})) line.push_back(step.mapped());
  }
  return lines;
}

}  // namespace

Figure traced(const std::function<bool(Point)>& holds) {
  const Grid grid(holds);
  std::vector<Figure> columns(kNodes - 1);
  std::vector<std::vector<Step>> steps(kNodes - 1);
  parallel_for(columns.size(), [&](std::size_t x) { grid.march(static_cast<int>(x), columns[x], steps[x]); });
  Figure figure{.lines = joined(steps)};
  for (const Figure& column : columns)
    figure.patches.insert(figure.patches.end(), column.patches.begin(), column.patches.end());
  return figure;
}

}  // namespace carom::billiards
