#include "protocol/timeline/easing.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>

namespace carom {
namespace {

using std::numbers::pi;
using Shape = std::function<double(double)>;

// Robert Penner's easings, as CSS and animation libraries know them. Each family is defined by how it eases in.

double back(double t, double pull) { return t * t * ((pull + 1) * t - pull); }

double elastic(double t, double period) { return std::exp2(10 * (t - 1)) * std::cos(2 * pi * (t - 1) / period); }

// Parabolas of one curvature, each half as wide as the last: a ball that keeps half its speed at every bounce. In
// units of the first fall it lands at 1, 2, 2.5 and 2.75.
double bounce(double t) {
  const double time = 2.75 * (1 - t);
  if (time < 1) return 1 - time * time;
  const double half_width = time < 2 ? 0.5 : time < 2.5 ? 0.25 : 0.125;
  const double from_apex = time - (3 - 3 * half_width);
  return half_width * half_width - from_apex * from_apex;
}

struct Family {
  const char* name;
  Shape in;
  Shape half;  // For IN_OUT, where it differs from `in`.
};

std::vector<Family> families() {
  constexpr double kPull = 1.70158;  // Overshoots by a tenth. So does 1.525 times it, in half the height.
  return {
      {"SINE", [](double t) { return 1 - std::cos(t * pi / 2); }},
      {"QUAD", [](double t) { return t * t; }},
      {"CUBIC", [](double t) { return t * t * t; }},
      {"QUART", [](double t) { return t * t * t * t; }},
      {"QUINT", [](double t) { return t * t * t * t * t; }},
      {"EXPO", [](double t) { return std::exp2(10 * (t - 1)); }},
      {"CIRC", [](double t) { return 1 - std::sqrt(1 - t * t); }},
      {"BACK", [](double t) { return back(t, kPull); }, [](double t) { return back(t, 1.525 * kPull); }},
      {"ELASTIC", [](double t) { return elastic(t, 0.3); }, [](double t) { return elastic(t, 0.45); }},
      {"BOUNCE", bounce},
  };
}

std::vector<double> find_overshoots(const Shape& shape) {
  constexpr int kSamples = 1000;
  const auto sample = [&](int i) { return shape(static_cast<double>(i) / kSamples); };
  std::vector<double> peaks;
  for (int i = 1; i < kSamples; ++i) {
    const double value = sample(i);
    const bool is_crest = value > 1 && value >= std::max(sample(i - 1), sample(i + 1));
    const bool is_trough = value < 0 && value <= std::min(sample(i - 1), sample(i + 1));
    if (is_crest || is_trough) peaks.push_back(static_cast<double>(i) / kSamples);
  }
  return peaks;
}

}  // namespace

struct Easing::Curve {
  std::string name;
  Shape shape;
  std::vector<double> overshoots = find_overshoots(shape);
};

const std::vector<Easing::Curve>& Easing::curves() {
  static const std::vector<Curve> kCurves = [] {
    std::vector<Curve> all = {{"LINEAR", [](double t) { return t; }}, {"STEP", [](double) { return 0.0; }}};
    for (const Family& family : families()) {
      const std::string name = family.name;
      const Shape& half = family.half ? family.half : family.in;
      all.push_back({name + "_IN", family.in});
      all.push_back({name + "_OUT", [in = family.in](double t) { return 1 - in(1 - t); }});
      all.push_back(
          {name + "_IN_OUT", [half](double t) { return t < 0.5 ? half(2 * t) / 2 : 1 - half(2 - 2 * t) / 2; }});
    }
    return all;
  }();
  return kCurves;
}

const std::vector<std::string>& Easing::names() {
  static const std::vector<std::string> kNames = [] {
    std::vector<std::string> all;
    for (const Curve& curve : curves()) all.push_back(curve.name);
    return all;
  }();
  return kNames;
}

Easing::Easing(std::string_view name)
    : curve_(&curves().at(std::find(names().begin(), names().end(), name) - names().begin())) {}

double Easing::operator()(double progress) const {
  if (progress <= 0) return 0;
  return progress >= 1 ? 1 : curve_->shape(progress);
}

const std::vector<double>& Easing::overshoots() const { return curve_->overshoots; }

}  // namespace carom
