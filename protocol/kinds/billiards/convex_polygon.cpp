#include "protocol/kinds/billiards/convex_polygon.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

namespace carom {
namespace {

using Point = std::complex<double>;

// Forgives the rounding of decimals, in radians and as a share of the polygon's size.
constexpr double kTolerance = 1e-9;

double cross(Point a, Point b) { return (std::conj(a) * b).imag(); }

Fault at_vertex(const std::vector<Point>& points, std::size_t i, std::string_view problem) {
  return {fmt::format("/{}", i), fmt::format("the vertex [{}, {}] {}", points[i].real(), points[i].imag(), problem)};
}

}  // namespace

std::vector<Fault> check_convex_polygon(Value vertices) {
  const std::size_t count = vertices.size();
  std::vector<Point> points;
  for (std::size_t i = 0; i < count; ++i) points.emplace_back(vertices[i][0].number(), vertices[i][1].number());

  Point longest;  // This runs from the first vertex to the one farthest from it.
  for (const Point point : points) {
    if (std::abs(point - points[0]) > std::abs(longest)) longest = point - points[0];
  }
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t earlier = 0; earlier < i; ++earlier) {
      if (std::abs(points[i] - points[earlier]) > kTolerance * std::abs(longest)) continue;
      return {at_vertex(points, i, "repeats an earlier one; list each corner once")};
    }
  }
  const auto is_in_line = [&](Point p) {
    return std::abs(cross(longest, p - points[0])) <= kTolerance * std::norm(longest);
  };
  if (std::all_of(points.begin(), points.end(), is_in_line)) {
    return {{"", "the vertices lie on one line, so the polygon has no inside"}};
  }

  // A convex polygon turns the same way at every vertex, and by one full turn in all.
  std::vector<double> turns;
  double area = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const Point previous = points[(i + count - 1) % count], next = points[(i + 1) % count];
    turns.push_back(std::arg((next - points[i]) * std::conj(points[i] - previous)));
    area += cross(points[i] - points[0], next - points[0]);
  }
  std::vector<Fault> faults;
  double total = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const double turn = area < 0 ? -turns[i] : turns[i];
    total += turn;
    if (std::abs(turn) > std::numbers::pi - kTolerance) {
      faults.push_back(at_vertex(points, i, "turns straight back; the polygon must be convex"));
    } else if (turn < -kTolerance) {
      faults.push_back(
          at_vertex(points, i, "makes the polygon concave or crossed; it must be convex, with its vertices in order"));
    } else if (faults.empty() && total > 2 * std::numbers::pi + 1e-6) {
      faults.push_back(
          at_vertex(points, i,
                    "starts a second lap, so the edges cross; the polygon must be convex, with its vertices in order"));
    }
  }
  return faults;
}

}  // namespace carom
