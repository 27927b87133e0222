#include "renderer/kinds/billiards/figure.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "protocol/formula/formula.hpp"

namespace carom::billiards {
namespace {

constexpr int kSamples = 4096;

Path closed(Path path) {
  path.push_back(path.front());
  return path;
}

// The band between two paths of as many points.
Figure band(const Path& inner, const Path& outer) {
  Figure figure;
  for (std::size_t i = 0; i + 1 < outer.size(); ++i) {
    figure.add_triangle(inner[i], outer[i], outer[i + 1]);
    if (inner[i] != inner[i + 1]) figure.add_triangle(inner[i], outer[i + 1], inner[i + 1]);
  }
  return figure;
}

// A closed curve whose inside can all be seen from the centre.
Figure fan(const Path& curve) {
  const Path rim = subdivided(closed(curve), perimeter(curve) / kSamples * 1.5);
  Figure figure = band(Path(rim.size(), Point{}), rim);
  figure.lines = {rim};
  return figure;
}

// Samples that fall alike on each of `repeats` lobes, and on their tips and cusps.
int samples_for(std::int64_t repeats) {
  return static_cast<int>(2 * repeats * std::max<std::int64_t>(64, kSamples / 2 / repeats));
}

Figure ring(spec::Position position) {
  const double ratio = position.inner_ratio();
  const Path outer = closed(sampled(kSamples, heading));
  const Path inner = closed(sampled(kSamples, [&](double angle) { return ratio * heading(angle); }));
  Figure figure = band(inner, outer);
  figure.lines = {outer, inner};
  return figure;
}

Figure heart() {
  Path curve = sampled(kSamples, [](double t) {
    return Point{16 * std::pow(std::sin(t), 3),
                 13 * std::cos(t) - 5 * std::cos(2 * t) - 2 * std::cos(3 * t) - std::cos(4 * t)};
  });
  const Point middle = bounds_of(curve).center();
  double reach = 0;
  for (Point point : curve) reach = std::max(reach, glm::distance(point, middle));
  for (Point& point : curve) point = (point - middle) / reach;
  return fan(curve);
}

// Bernoulli's lemniscate.
Figure infinity() {
  return fan(sampled(kSamples,
                     [](double t) { return Point{1, std::sin(t)} * std::cos(t) / (1 + std::sin(t) * std::sin(t)); }));
}

// The arm lies inside the curve, so that the whole stays within the radius.
Figure spiral(spec::Position position) {
  const double turns = position.turns(), width = position.tightness() / turns;
  const int steps = std::max(2 * kSamples, static_cast<int>(512 * turns));
  Path inner, outer;
  for (int step = 0; step <= steps; ++step) {
    const double radius = static_cast<double>(step) / steps;
    const Point direction = heading(kTurn * turns * radius);
    inner.push_back(std::max(radius - width, 0.0) * direction);
    outer.push_back(radius * direction);
  }
  Figure figure = band(inner, outer);
  figure.lines = {outer};
  return figure;
}

Figure star(spec::Position position) {
  Path vertices =
      sampled(2 * static_cast<int>(position.points()), [](double angle) { return left_of(heading(angle)); });
  for (std::size_t i = 1; i < vertices.size(); i += 2) vertices[i] *= position.inner_ratio();
  return fan(vertices);
}

// x = sin(a·t + δ), y = sin(b·t). It is filled where a ray upwards crosses it an odd number of times.
Figure lissajous(spec::Position position) {
  const auto common = std::gcd(position.a(), position.b());
  const auto a = static_cast<int>(position.a() / common), b = static_cast<int>(position.b() / common);
  const double delta = position.delta() * kDegree;
  Figure figure;
  if (position.style() == spec::Position::Style::fill) {
    figure = traced([&](Point point) {
      const double phase = std::asin(point.x);
      bool odd = false;
      for (int turn = 0; turn < a; ++turn) {
        for (double crossing : {phase, kPi - phase})
          odd ^= std::sin(b * (crossing + kTurn * turn - delta) / a) > point.y;
      }
      return odd;
    });
  }
  const auto curve = [&](double t) { return Point{std::sin(a * t + delta), std::sin(b * t)}; };
  figure.lines = {closed(sampled(std::max(kSamples, 512 * std::max(a, b)), curve))};
  return figure;
}

// r = cos kθ where that is positive, which gives k petals whether k is odd or even.
Figure rose(spec::Position position) {
  const auto petals = static_cast<double>(position.k());
  return fan(sampled(samples_for(position.k()), [&](double t) {
    const double place = t / kTurn * petals, petal = std::floor(place), across = kPi * (place - petal - 0.5);
    return std::cos(across) * heading((kTurn * petal + across) / petals);
  }));
}

// Each of the two forms spaces its points well on one side of the circle's n = 2.
Figure superellipse(spec::Position position) {
  const double n = position.n();
  return fan(sampled(kSamples, [&](double t) {
    const Point round = heading(t), size = glm::abs(round);
    if (n < 2) return glm::sign(round) * Point{std::pow(size.x, 2 / n), std::pow(size.y, 2 / n)};
    return round / std::pow(std::pow(size.x, n) + std::pow(size.y, n), 1 / n);
  }));
}

Figure hypocycloid(spec::Position position) {
  const auto k = static_cast<double>(position.k());
  return fan(
      sampled(samples_for(position.k()), [&](double t) { return ((k - 1) * heading(t) + heading((1 - k) * t)) / k; }));
}

Figure epicycloid(spec::Position position) {
  const auto k = static_cast<double>(position.k());
  return fan(sampled(samples_for(position.k()),
                     [&](double t) { return ((k + 1) * heading(t) - heading((k + 1) * t)) / (k + 2); }));
}

Figure formula(spec::Position position) {
  const auto holds = [condition = Formula(position.formula(), {"x", "y"})](Point point) {
    return std::abs(point.x) <= 1 && std::abs(point.y) <= 1 && condition.holds(std::array{point.x, point.y});
  };
  Figure figure = traced(holds);
  figure.holds = holds;
  return figure;
}

}  // namespace

Figure figure_of(spec::Position position) {
  using Layout = spec::Position::Layout;
  switch (position.layout()) {
    case Layout::circle: return fan(sampled(kSamples, heading));
    case Layout::ring: return ring(position);
    case Layout::heart: return heart();
    case Layout::infinity: return infinity();
    case Layout::spiral: return spiral(position);
    case Layout::star: return star(position);
    case Layout::lissajous: return lissajous(position);
    case Layout::rose: return rose(position);
    case Layout::superellipse: return superellipse(position);
    case Layout::hypocycloid: return hypocycloid(position);
    case Layout::epicycloid: return epicycloid(position);
    case Layout::formula: return formula(position);
    case Layout::box: break;
  }
  return {};
}

Path subdivided(const Path& path, double step) {
  Path fine{path.front()};
  for (std::size_t i = 1; i < path.size(); ++i) {
    const double pieces = step > 0 ? std::ceil(glm::distance(path[i - 1], path[i]) / step) : 1;
    for (int piece = 1; piece < pieces; ++piece) fine.push_back(glm::mix(path[i - 1], path[i], piece / pieces));
    fine.push_back(path[i]);
  }
  return fine;
}

}  // namespace carom::billiards
