// Geometry in the plane, in world units.
#pragma once

#include <cmath>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/vec2.hpp>
#include <numbers>
#include <vector>

#include "protocol/json/value.hpp"

namespace carom {

using Point = glm::dvec2;
using Path = std::vector<Point>;

inline constexpr double kPi = std::numbers::pi;
inline constexpr double kTurn = 2 * kPi;
inline constexpr double kDegree = kPi / 180;

inline Point point_of(Value value) { return {value[std::size_t{0}].number(), value[1].number()}; }
Path path_of(Value list);
inline Point heading(double angle) { return {std::cos(angle), std::sin(angle)}; }
inline Point left_of(Point direction) { return {-direction.y, direction.x}; }
inline double cross(Point a, Point b) { return a.x * b.y - a.y * b.x; }
inline Point rotated(Point point, Point by_heading) { return by_heading.x * point + by_heading.y * left_of(point); }

struct Bounds {
  Point low, high;

  Point center() const { return (low + high) / 2.0; }
  Point extent() const { return high - low; }
};

// The points with dot(normal, p) <= offset.
struct HalfPlane {
  Point normal;
  double offset = 0;

  double excess(Point point) const { return glm::dot(normal, point) - offset; }
};

// These take a closed path, which does not repeat its first point.
Bounds bounds_of(const Path& polygon);
double signed_area(const Path& polygon);  // Positive if it runs counter-clockwise.
double perimeter(const Path& polygon);
std::vector<HalfPlane> sides_of(const Path& counter_clockwise);

// The part of a convex polygon that lies within all the half-planes.
Path clipped(Path polygon, const std::vector<HalfPlane>& sides);

// `count` points of a closed curve, at even steps of an angle from 0 to a whole turn.
template <class Curve>
Path sampled(int count, Curve curve) {
  Path path(count);
  for (int i = 0; i < count; ++i) path[i] = curve(kTurn * i / count);
  return path;
}

}  // namespace carom
