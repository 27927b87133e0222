#include "renderer/kinds/mechanics/potential.hpp"

#include <algorithm>

namespace carom::mechanics {
namespace {

using formula::Enclosure;
using formula::Graph;

// The 15-point Kronrod rule on [−1, 1], and the 7-point Gauss rule within it, from the end inwards.
constexpr int kNodes = 15;
constexpr double kAbscissas[] = {0.991455371120812639, 0.949107912342758525, 0.864864423359769073, 0.741531185599394440,
                                 0.586087235467691130, 0.405845151377397167, 0.207784955007898468, 0};
constexpr double kKronrod[] = {0.022935322010529225, 0.063092092629978553, 0.104790010322250184, 0.140653259715525919,
                               0.169004726639267903, 0.190350578064785410, 0.204432940075298892, 0.209482141084727828};
constexpr double kGauss[] = {0, 0.129484966168869693, 0, 0.279705391489276668,
                             0, 0.381830050505118945, 0, 0.417959183673469388};

constexpr int kDeepest = 48;
constexpr Place kSkew{0.43, 0.62, 0.79};  // A direction that no typed field is likely to single out.

// A triangle whose shadow on each coordinate plane surrounds the origin, and whose corners differ in distance.
constexpr Place kLoop[] = {{1, -0.4, -0.5}, {-1.8, 3, -0.9}, {-3.15, -4.95, 9}};

}  // namespace

// As s runs from 0 to 1, it goes from `start` by `way` or, as a ray, on for ever.
struct Potential::Line {
  double reach(double s) const { return is_ray ? s / std::max(1 - s, 1e-30) : s; }

  Place start, way;
  double mass;
  bool is_ray = false;
};

std::optional<Potential> Potential::of(Graph& graph, const Nodes& field, Place sample) {
  Potential potential;
  potential.force_ = graph.compile({field.begin(), field.end()});
  std::vector<Graph::Switch> switches;
  bool is_separable = true;
  Place rest{};
  for (int axis = 0; axis < 3; ++axis) {
    graph.freeze(field[axis], switches, kSides);
    if ((graph[field[axis]].variables & kPositionBits & ~(1U << (kPosition + axis))) != 0) {
      is_separable = false;
      continue;
    }
    std::array<Graph::Node, kVariables> rates{}, at_origin{};
    rates[kPosition + axis] = at_origin[kMass] = graph.constant(1);
    const Graph::Node slope = graph.derivative(field[axis], rates);
    const double stiffness = -graph[graph.substitute(slope, at_origin)].value;
    if ((graph[slope].variables & kPositionBits) == 0 && stiffness > 0)
      rest[axis] = graph[graph.substitute(field[axis], at_origin)].value / stiffness;
  }
  potential.is_rough_ = !switches.empty() || graph.may_be_steep(field);
  if (!is_separable && !potential.keeps_energy(graph, field, sample)) return std::nullopt;
  if (!potential.dies_out()) potential.zero_ = rest;
  return potential;
}

Place Potential::force(Place position, double mass) const {
  double parts[3];
  force_.run(variables_of(0, position, {}, mass).data(), parts);
  return place_at(parts);
}

// Adaptive quadrature. Samples can miss a narrow part of the force, so enclosures say where to look closer.
void Potential::integrate(const Line& line, double from, double to, int depth, Work& work) const {
  if (!work.converged) return;
  const double half = (to - from) / 2, middle = from + half;
  bool must_split = false;
  if (is_rough_ && depth < kDeepest) {
    Enclosure inputs[kVariables], parts[3];
    const Place first = line.start + line.way * line.reach(from), last = line.start + line.way * line.reach(to);
    for (int axis = 0; axis < 3; ++axis) inputs[kPosition + axis] = Enclosure::line(first[axis], last[axis]);
    inputs[kMass] = Enclosure::of(line.mass);
    force_.run(inputs, parts);
    must_split = (parts[0].features | parts[1].features | parts[2].features) != 0;
  }
  work.converged = ++work.panels < work.most_panels;
  if (!must_split) {
    double places[3][kNodes], forces[3][kNodes], stretches[kNodes], kronrod = 0, gauss = 0, magnitude = 0;
    for (int i = 0; i < kNodes; ++i) {
      const double s = middle + half * (i < 8 ? -kAbscissas[i] : kAbscissas[kNodes - 1 - i]), reach = line.reach(s);
      for (int axis = 0; axis < 3; ++axis) places[axis][i] = line.start[axis] + line.way[axis] * reach;
      stretches[i] = half * (line.is_ray ? (1 + reach) * (1 + reach) : 1);
    }
    formula::Column columns[kVariables] = {{}, {places[0]}, {places[1]}, {places[2]}};
    columns[kMass] = {&line.mass, true};
    force_.run(columns, std::array{+forces[0], +forces[1], +forces[2]}.data(), kNodes);
    for (int i = 0; i < kNodes; ++i) {
      const Place push = Place{forces[0][i], forces[1][i], forces[2][i]} * stretches[i];
      const int rank = std::min(i, kNodes - 1 - i);
      kronrod += kKronrod[rank] * glm::dot(push, line.way);
      gauss += kGauss[rank] * glm::dot(push, line.way);
      magnitude += kKronrod[rank] * glm::length(push) * glm::length(line.way);
    }
    // The Kronrod rule is far better than its difference from the Gauss rule. Where the rounding of the position, or
    // the depth, allows no better, a panel must be too small to matter. At a pole it is not.
    const double error = std::abs(kronrod - gauss), width = 2 * stretches[kNodes / 2] * glm::length(line.way);
    const double noise = 1e-14 * glm::length(line.start + line.way * line.reach(middle)) * magnitude / width;
    const bool is_accurate = error <= 1e-11 * magnitude || error <= 1e-13 * work.magnitude;
    if (is_accurate || error <= noise || depth == kDeepest) {
      work.converged = std::isfinite(error) && (is_accurate || magnitude <= 1e-4 * work.magnitude + 1e-6);
      work.sum += kronrod;
      work.magnitude += magnitude;
      return;
    }
  }
  integrate(line, from, middle, depth + 1, work);
  integrate(line, middle, to, depth + 1, work);
}

Potential::Work Potential::along(std::initializer_list<Place> corners, double mass, Work work) const {
  for (const Place* corner = corners.begin(); corner + 1 != corners.end(); ++corner) {
    if (corner[1] != corner[0]) integrate({corner[0], corner[1] - corner[0], mass}, 0, 1, 0, work);
  }
  return work;
}

// The straight line may pass through a centre of force, or so near one that digits are lost.
Potential::Work Potential::between(Place from, Place to, double mass) const {
  constexpr int kUsualPanels = 40;
  const Work straight = along({from, to}, mass, {});
  if (straight.converged && straight.panels <= kUsualPanels) return straight;
  const Work detour = along({from, (from + to) / 2.0 + glm::cross(to - from, kSkew) / 2.0, to}, mass, {});
  return detour.converged && (!straight.converged || detour.magnitude < straight.magnitude) ? detour : straight;
}

double Potential::at_start(Place start, double mass) const {
  if (zero_) {
    const Work work = between(start, *zero_, mass);
    return work.converged ? work.sum : 0;
  }
  const double scale = start == Place{} ? 1 : glm::length(start);
  for (const Place way : {start, kSkew * scale, kSkew * -scale}) {
    Work work;
    if (way == Place{}) continue;
    integrate({start, way, mass, true}, 0, 1, 0, work);
    if (work.converged) return work.sum;
  }
  return 0;
}

// Going by way of the start keeps the potential one function, even where the force's two far sides disagree.
double Potential::at(Place position, Place start, double mass) const {
  return at_start(start, mass) - between(start, position, mass).sum;
}

bool Potential::dies_out() const {
  constexpr double kFar = 1e35, kFarther = 1e45;
  for (int octant = 0; octant < 8; ++octant) {
    const Place way = kSkew * Place{octant & 1 ? -1 : 1, octant & 2 ? -1 : 1, octant & 4 ? -1 : 1};
    const auto reach = [&](double distance) { return distance * glm::length(force(way * distance, 1)); };
    if (!(reach(kFarther) <= 1e-3 * reach(kFar)) || !std::isfinite(reach(kFar))) return false;
  }
  return true;
}

// Loops of several sizes, round the origin and round the particle. They must also cross each switch, or a branch
// would go untried. A field that is turned down wrongly only counts as work, so the total stays right.
bool Potential::keeps_energy(Graph& graph, const Nodes& field, Place sample) const {
  std::vector<Graph::Switch> switches;
  for (const Graph::Node part : field) graph.freeze(part, switches, kSides);
  std::vector<formula::Program> guards;
  for (const Graph::Switch& one : switches) guards.push_back(graph.compile({one.guard}));
  std::vector<bool> is_crossed(switches.size());
  const auto sides_at = [&](Place position) {
    std::vector<double> inputs(kSides + switches.size());
    std::ranges::copy(variables_of(0, position, {}, 1), inputs.begin());
    for (std::size_t i = 0; i < switches.size(); ++i) {
      const double guard = guards[i](inputs.data());
      inputs[kSides + i] = switches[i].counts ? std::floor(guard) : guard < 0 ? -1 : 1;
    }
    return std::vector(inputs.begin() + kSides, inputs.end());
  };

  const double least = switches.empty() ? 0.03 : 1e-4;
  bool is_tried = false;
  for (const Place center : {sample, Place{}}) {
    for (double share = least; share < 1 / least; share *= 4) {
      const double size = share * (sample == Place{} ? 1 : glm::length(sample));
      const Place a = center + kLoop[0] * size, b = center + kLoop[1] * size, c = center + kLoop[2] * size;
      const Work loop = along({a, b, c, a}, 1, {.most_panels = 1500});
      if (!loop.converged) continue;
      if (std::abs(loop.sum) > 1e-10 * loop.magnitude) return false;
      is_tried = is_tried || loop.magnitude > 0;
      const std::vector<double> at_a = sides_at(a), at_b = sides_at(b), at_c = sides_at(c);
      for (std::size_t i = 0; i < switches.size(); ++i)
        is_crossed[i] = is_crossed[i] || at_a[i] != at_b[i] || at_a[i] != at_c[i];
    }
  }
  return is_tried && std::count(is_crossed.begin(), is_crossed.end(), false) == 0;
}

}  // namespace carom::mechanics
