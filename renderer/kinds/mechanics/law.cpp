#include "renderer/kinds/mechanics/law.hpp"

#include <algorithm>
#include <map>

namespace carom::mechanics {
namespace {

using formula::Graph;
using formula::Operation;
using Node = Graph::Node;

// Whether the term is a length that is 0 at rest, such as v or hypot(vx, vy).
bool is_speed(Graph& graph, Node node) {
  const Graph::Term term = graph[node];
  const bool is_root =
      term.calls("sqrt") || term.calls("hypot") || (term.is(Operation::power) && graph[term.operands[1]].value == 0.5);
  return is_root && (term.variables & ~kVelocityBits) == 0 &&
         graph.substitute(node, std::array<Node, kSpeed>{}) == Graph::kZero;
}

// The velocities in the speeds that `root` divides by.
std::uint32_t speeds_divided_by(Graph& graph, Node root) {
  std::map<Node, std::uint32_t> speeds_within;
  std::uint32_t found = 0;
  for (const Node node : graph.closure({&root, 1})) {
    const Graph::Term term = graph[node];
    if ((term.variables & kVelocityBits) == 0) continue;
    const auto [a, b, c] = term.operands;
    speeds_within[node] =
        is_speed(graph, node) ? term.variables : speeds_within[a] | speeds_within[b] | speeds_within[c];
    if (term.is(Operation::divide)) found |= speeds_within[b];
    if (term.is(Operation::power) && graph[b].value < 0) found |= speeds_within[a];
  }
  return found;
}

class Compiler {
 public:
  Compiler(Law& law, const Law::Setting& setting) : law_(law), setting_(setting) {
    const auto variables = typed_variables(graph_);
    for (const Law::Term& term : law.terms) {
      const Node node = graph_.insert(term.formula, variables);
      forces_[term.force][term.axis] = node;
      sum_[term.axis] = graph_.plus(sum_[term.axis], node);
    }
  }

  void compile_path() {
    const Node time = graph_.variable(kTime);
    const auto start = [&](int quantity, int axis) { return graph_.variable(kStart + 3 * quantity + axis); };
    Nodes next = sum_, position{};
    for (int axis = 0; axis < 3; ++axis) {
      if (law_.gives == Law::Gives::rest) next[axis] = start(0, axis);
      if (law_.gives == Law::Gives::displacement) {  // r = r₀ + path(t) + v₀t + ½(a₀ + g)t²
        const Node gain = graph_.times(start(2, axis), graph_.times(time, graph_.constant(0.5)));
        next[axis] =
            graph_.plus(graph_.plus(start(0, axis), next[axis]), graph_.times(graph_.plus(start(1, axis), gain), time));
      }
      position[axis] = next[axis];
      if ((graph_[next[axis]].variables & kPositionBits) == 0) continue;
      law_.recurrent_axes |= 1U << axis;
      const Node way = graph_.times(graph_.variable(kVelocity + axis), graph_.minus(time, graph_.variable(kSince)));
      position[axis] = graph_.plus(graph_.variable(kPosition + axis), way);
    }
    if (law_.recurrent_axes != 0) law_.rule = graph_.compile({next.begin(), next.end()});
    if (setting_.ground && law_.gives != Law::Gives::rest) {
      const Node is_below = graph_.apply(Operation::less, position[2]);
      position[2] = graph_.apply(Operation::select, is_below, Graph::kZero, position[2]);
    }
    law_.plain = with_derivatives({position.begin(), position.end()});
    law_.frozen = with_derivatives(frozen({position.begin(), position.end()}));
  }

  void compile_rates() {
    std::vector<Node> results(sum_.begin(), sum_.end());
    results.push_back(law_.gives == Law::Gives::force ? find_potentials() : Graph::kZero);
    law_.plain = graph_.compile(results);
    results = frozen(results);
    law_.frozen = graph_.compile(results);
    if (law_.gives == Law::Gives::velocity) {
      for (Node& result : results) result = rate_of(result);
      law_.rule = graph_.compile(results);
    }
    for (int axis = 0; axis < 3 && law_.accelerates(); ++axis)
      law_.friction_axes |= speeds_divided_by(graph_, sum_[axis]) >> kVelocity & 1U << axis;
  }

  void compile_switches() {
    law_.is_steep = graph_.may_be_steep(sum_);
    for (const auto [guard, counts] : switches_) {
      Switch& one = law_.switches.emplace_back(Switch{graph_.compile({guard}), counts});
      const std::uint32_t variables = graph_[guard].variables;
      if (law_.is_path() || (variables & (kPositionBits | kVelocityBits)) == 0) continue;
      const bool is_flow = !law_.accelerates(), reads_velocity = (variables & kVelocityBits) != 0;
      one.order = is_flow || reads_velocity ? 1 : 2;
      const std::size_t first = reads_velocity ? kVelocity : kPosition;
      const Node rate = rate_of(guard);
      one.surface = graph_.compile({partial(guard, first), partial(guard, first + 1), partial(guard, first + 2),
                                    is_flow          ? partial(guard, kTime)
                                    : reads_velocity ? rate
                                                     : rate_of(rate),
                                    rate});
    }
  }

 private:
  std::vector<Node> frozen(std::vector<Node> nodes) {
    for (Node& node : nodes) node = graph_.freeze(node, switches_, kSides);
    return nodes;
  }

  Node partial(Node node, std::size_t variable) {
    std::array<Node, kVariables> rates{};
    rates[variable] = graph_.constant(1);
    return graph_.derivative(node, rates);
  }

  // The rate of change at a constant velocity.
  Node rate_of(Node node) {
    return graph_.derivative(node, std::array{graph_.constant(1), graph_.variable(kVelocity),
                                              graph_.variable(kVelocity + 1), graph_.variable(kVelocity + 2)});
  }

  formula::Program with_derivatives(std::vector<Node> nodes) {
    for (std::size_t i = 0; i < 6; ++i) nodes.push_back(partial(nodes[i], kTime));
    return graph_.compile(nodes);
  }

  // The terms that depend on position alone have a potential if they do force by force, or else all together, as when
  // each axis is typed as a force of its own. Returns the power of all the rest.
  Node find_potentials() {
    constexpr std::uint32_t kTimeBit = 1U << kTime;
    Nodes unplaced{}, rest{};
    const auto add = [&](Nodes& sum, const Nodes& part) {
      for (int axis = 0; axis < 3; ++axis) sum[axis] = graph_.plus(sum[axis], part[axis]);
    };
    const auto place = [&](const Nodes& field, Nodes& otherwise) {
      if (field == Nodes{}) return;
      std::optional<Potential> potential = Potential::of(graph_, field, setting_.sample);
      potential ? law_.potentials.push_back(std::move(*potential)) : add(otherwise, field);
    };
    for (const auto& [index, force] : forces_) {
      // With fixed steps, a force that names t is wholly a drive, as -x + t is: a spring whose far end moves.
      const bool is_drive = setting_.has_fixed_steps &&
                            std::ranges::any_of(force, [&](Node part) { return graph_[part].variables & kTimeBit; });
      Nodes field{}, others = force;
      for (int axis = 0; axis < 3 && !is_drive; ++axis)
        std::tie(field[axis], others[axis]) = graph_.split(force[axis], kTimeBit | kVelocityBits);
      add(rest, others);
      place(field, unplaced);
    }
    forces_.size() > 1 ? place(unplaced, rest) : add(rest, unplaced);
    Node power = Graph::kZero;
    for (int axis = 0; axis < 3; ++axis)
      power = graph_.plus(power, graph_.times(rest[axis], graph_.variable(kTrueVelocity + axis)));
    return power;
  }

  Law& law_;
  const Law::Setting& setting_;
  Graph graph_;
  std::map<std::size_t, Nodes> forces_;
  Nodes sum_{};
  std::vector<Graph::Switch> switches_;
};

}  // namespace

Law::Law(Gives what, std::vector<Term> formulas, const Setting& setting) : gives(what), terms(std::move(formulas)) {
  Compiler compiler(*this, setting);
  is_path() ? compiler.compile_path() : compiler.compile_rates();
  compiler.compile_switches();
}

// vx/abs(vx) has no value at the switch itself, but has one just beside it. x > 0 ? sqrt(x) : 0 has none past the
// switch while its side is held, so the formula as written serves there.
void Law::evaluate(double* inputs, double* results) const {
  constexpr double kNudge = 1e-100, kLargest = 1e50;
  frozen.run(inputs, results);
  if (switches.empty() || is_finite(place_at(results))) return;
  std::array<double, kSpeed> exact{};
  std::copy_n(inputs, kSpeed, exact.begin());
  for (std::size_t i = kPosition; i < kSpeed; ++i) inputs[i] += kNudge + 4e-16 * std::abs(inputs[i]);
  frozen.run(inputs, results);
  std::ranges::copy(exact, inputs);
  if (!(glm::length(place_at(results)) < kLargest)) plain.run(inputs, results);
}

}  // namespace carom::mechanics
