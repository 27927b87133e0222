#pragma once

#include <functional>
#include <vector>

#include "protocol/spec/billiards.hpp"
#include "renderer/math/plane.hpp"

namespace carom::billiards {

// A triangle, and its share of the particles: its area, or along a line, its length.
struct Patch {
  Point a, b, c;
  double weight = 0;
};

// A layout's shape, within a radius of 1. Both lists are in the order in which ids run.
struct Figure {
  std::vector<Patch> patches;
  std::vector<Path> lines;  // A closed one repeats its first point.
  // This is the exact shape if the patches only come close to it, and otherwise empty.
  std::function<bool(Point)> holds;

  void add_triangle(Point a, Point b, Point c) { patches.push_back({a, b, c, std::abs(cross(b - a, c - a)) / 2}); }
};

// The layout `box` has no figure.
Figure figure_of(spec::Position position);

// The part of the square from -1 to 1 where `holds` is true, by marching squares. Threads call `holds` at once.
Figure traced(const std::function<bool(Point)>& holds);

// The path with points added, so that no step is longer than `step`.
Path subdivided(const Path& path, double step);

}  // namespace carom::billiards
