// Points, and geometry in the plane, in world units.
#pragma once

#include <cmath>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <numbers>
#include <vector>

#include "protocol/scene/typed.hpp"

namespace carom {

using Point = glm::dvec2;
using Place = glm::dvec3;
using Path = std::vector<Point>;

inline constexpr double kPi = std::numbers::pi;
inline constexpr double kTurn = 2 * kPi;
inline constexpr double kDegree = kPi / 180;
inline constexpr double kGoldenAngle = kTurn * (2 - std::numbers::phi);

inline Point point_of(spec::Vector vector) { return {vector[0], vector[1]}; }
// A 2D world is the plane z = 0.
inline Place place_of(spec::Vector vector) { return {point_of(vector), vector.size() > 2 ? vector[2] : 0}; }
Path path_of(spec::List<spec::Vector> list);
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

// A polygon is a closed path, which does not repeat its first point.
Bounds bounds_of(const Path& polygon);
double signed_area(const Path& polygon);  // The area is positive if the polygon runs counter-clockwise.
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
