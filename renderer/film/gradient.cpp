#include "renderer/film/gradient.hpp"

#include <algorithm>
#include <glm/exponential.hpp>
#include <glm/mat3x3.hpp>
#include <glm/matrix.hpp>
#include <glm/trigonometric.hpp>

#include "renderer/math/plane.hpp"

namespace carom {
namespace {

using glm::dvec3;

Color color_of(dvec3 rgb, double alpha = 1) {
  const glm::vec3 kept = glm::clamp(rgb, 0.0, 1.0);
  return {kept.x, kept.y, kept.z, static_cast<float>(alpha)};
}

// Stops are blended in Björn Ottosson's OKLab, where the way between two colours does not pass through mud. OKLab is a
// linear map of the cube roots of the cone responses, so blending those roots gives the same colours.
const glm::dmat3 kConesFromRgb{0.4122214708, 0.2119034982, 0.0883024619,  //
                               0.5363325363, 0.6806995451, 0.2817188376,  //
                               0.0514459929, 0.1073969566, 0.6299787005};
const glm::dmat3 kRgbFromCones = glm::inverse(kConesFromRgb);

double linear_of(double srgb) { return srgb <= 0.04045 ? srgb / 12.92 : std::pow((srgb + 0.055) / 1.055, 2.4); }
double srgb_of(double linear) {
  return linear <= 0.0031308 ? linear * 12.92 : 1.055 * std::pow(linear, 1 / 2.4) - 0.055;
}

Gradient manual(spec::List<spec::Stop> list) {
  struct Stop {
    double at, alpha;
    dvec3 roots;
  };
  std::vector<Stop> stops;
  for (const spec::Stop stop : list) {
    const Color color = stop.color();
    const dvec3 cones = kConesFromRgb * dvec3{linear_of(color.red), linear_of(color.green), linear_of(color.blue)};
    stops.push_back({stop.at(), color.alpha, glm::pow(cones, dvec3{1.0 / 3})});
  }
  std::ranges::stable_sort(stops, {}, &Stop::at);
  return [stops](double at) {
    const auto next = std::ranges::upper_bound(stops, at, {}, &Stop::at);
    const Stop& low = next == stops.begin() ? *next : next[-1];
    const Stop& high = next == stops.end() ? low : *next;
    const double share = high.at > low.at ? (at - low.at) / (high.at - low.at) : 0;
    const dvec3 roots = glm::mix(low.roots, high.roots, share);
    const dvec3 linear = kRgbFromCones * (roots * roots * roots);
    return color_of({srgb_of(linear.x), srgb_of(linear.y), srgb_of(linear.z)}, glm::mix(low.alpha, high.alpha, share));
  };
}

Gradient cosine(spec::Gradient gradient) {
  return [a = place_of(gradient.a()), b = place_of(gradient.b()), c = place_of(gradient.c()),
          d = place_of(gradient.d())](double at) { return color_of(a + b * glm::cos(kTurn * (c * at + d))); };
}

// The height at `x` of cubic Bézier curves joined end to end. Each one's handles lie between its ends, so x never goes
// back along it, and bisection finds the place.
double height_at(const Path& points, double x) {
  if (x <= points.front().x) return points.front().y;
  if (x >= points.back().x) return points.back().y;
  const Point* p = points.data();
  while (p[3].x < x) p += 3;
  const auto at = [p](double t) {
    const double s = 1 - t;
    return s * s * (s * p[0] + 3 * t * p[1]) + t * t * (3 * s * p[2] + t * p[3]);
  };
  double t = 0.5;
  for (int halving = 2; halving < 24; ++halving) t += std::ldexp(at(t).x < x ? 1.0 : -1.0, -halving);
  return at(t).y;
}

Gradient curve(spec::Gradient gradient) {
  return [red = path_of(gradient.red()), green = path_of(gradient.green()), blue = path_of(gradient.blue())](
             double at) { return color_of({height_at(red, at), height_at(green, at), height_at(blue, at)}); };
}

}  // namespace

Gradient gradient_of(spec::Gradient gradient) {
  if (gradient.mode() == spec::Gradient::Mode::cosine) return cosine(gradient);
  if (gradient.mode() == spec::Gradient::Mode::curve) return curve(gradient);
  return manual(gradient.stops());
}

}  // namespace carom
