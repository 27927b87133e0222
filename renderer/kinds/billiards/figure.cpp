#include "renderer/kinds/billiards/figure.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <string_view>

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

Figure circle(Value) { return fan(sampled(kSamples, heading)); }

Figure ring(Value position) {
  const double ratio = position["inner_ratio"].number();
  const Path outer = closed(sampled(kSamples, heading));
  const Path inner = closed(sampled(kSamples, [&](double angle) { return ratio * heading(angle); }));
  Figure figure = band(inner, outer);
  figure.lines = {outer, inner};
  return figure;
}

Figure heart(Value) {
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
Figure infinity(Value) {
  return fan(sampled(kSamples,
                     [](double t) { return Point{1, std::sin(t)} * std::cos(t) / (1 + std::sin(t) * std::sin(t)); }));
}

// The arm lies inside the curve, so that the whole stays within the radius.
Figure spiral(Value position) {
  const double turns = position["turns"].number(), width = position["tightness"].number() / turns;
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

Figure star(Value position) {
  Path vertices =
      sampled(2 * static_cast<int>(position["points"].integer()), [](double angle) { return left_of(heading(angle)); });
  for (std::size_t i = 1; i < vertices.size(); i += 2) vertices[i] *= position["inner_ratio"].number();
  return fan(vertices);
}

// x = sin(a·t + δ), y = sin(b·t). It is filled where a ray upwards crosses it an odd number of times.
Figure lissajous(Value position) {
  const auto common = std::gcd(position["a"].integer(), position["b"].integer());
  const auto a = static_cast<int>(position["a"].integer() / common),
             b = static_cast<int>(position["b"].integer() / common);
  const double delta = position["delta"].number() * kDegree;
  Figure figure;
  if (position["style"].text() == "fill") {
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
Figure rose(Value position) {
  const auto petals = static_cast<double>(position["k"].integer());
  return fan(sampled(samples_for(position["k"].integer()), [&](double t) {
    const double place = t / kTurn * petals, petal = std::floor(place), across = kPi * (place - petal - 0.5);
    return std::cos(across) * heading((kTurn * petal + across) / petals);
  }));
}

// Each of the two forms spaces its points well on one side of the circle's n = 2.
Figure superellipse(Value position) {
  const double n = position["n"].number();
  return fan(sampled(kSamples, [&](double t) {
    const Point round = heading(t), size = glm::abs(round);
    if (n < 2) return glm::sign(round) * Point{std::pow(size.x, 2 / n), std::pow(size.y, 2 / n)};
    return round / std::pow(std::pow(size.x, n) + std::pow(size.y, n), 1 / n);
  }));
}

Figure hypocycloid(Value position) {
  const auto k = static_cast<double>(position["k"].integer());
  return fan(sampled(samples_for(position["k"].integer()),
                     [&](double t) { return ((k - 1) * heading(t) + heading((1 - k) * t)) / k; }));
}

Figure epicycloid(Value position) {
  const auto k = static_cast<double>(position["k"].integer());
  return fan(sampled(samples_for(position["k"].integer()),
                     [&](double t) { return ((k + 1) * heading(t) - heading((k + 1) * t)) / (k + 2); }));
}

Figure formula(Value position) {
  const auto holds = [condition = Formula(position["formula"].text(), {"x", "y"})](Point point) {
    return std::abs(point.x) <= 1 && std::abs(point.y) <= 1 && condition.holds(std::array{point.x, point.y});
  };
  Figure figure = traced(holds);
  figure.holds = holds;
  return figure;
}

}  // namespace

Figure figure_of(Value position) {
  static const std::map<std::string_view, Figure (*)(Value)> kFigures = {{"circle", circle},
                                                                         {"ring", ring},
                                                                         {"heart", heart},
                                                                         {"infinity", infinity},
                                                                         {"spiral", spiral},
                                                                         {"star", star},
                                                                         {"lissajous", lissajous},
                                                                         {"rose", rose},
                                                                         {"superellipse", superellipse},
                                                                         {"hypocycloid", hypocycloid},
                                                                         {"epicycloid", epicycloid},
                                                                         {"formula", formula}};
  return kFigures.at(position["layout"].text())(position);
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
