#include "renderer/kinds/mechanics/trigger.hpp"

#include "protocol/kinds/mechanics/mechanics.hpp"

namespace carom::mechanics {
namespace {

using formula::Graph;
using formula::Operation;
using Node = Graph::Node;
using Kind = Comparison::Kind;

// Turns a condition into logic over comparisons. The logic's variables are the comparisons, in a graph of its own.
struct Splitter {
  Node truth_of(Kind kind, Node a, Node b) {
    comparisons.push_back({kind, condition.compile({a, b})});
    return logic.variable(comparisons.size() - 1);
  }

  Node comparison(Operation operation, Node a, Node b) {
    if (operation == Operation::less || operation == Operation::less_equal) std::swap(a, b);
    if (operation == Operation::equal) return truth_of(Kind::meets, a, b);
    if (operation == Operation::not_equal)
      return logic.apply(Operation::invert, truth_of(Kind::meets_or_starts_level, a, b));
    const Node exceeds = truth_of(Kind::exceeds, a, b);
    if (operation == Operation::less || operation == Operation::greater) return exceeds;
    return logic.apply(Operation::either, exceeds, truth_of(Kind::meets_or_starts_level, a, b));
  }

  // Whether the value follows from comparisons alone, as that of (x > 1) * (y == 0) does.
  bool is_logical(Node node) const {
    const Graph::Term term = condition[node];
    if (term.bank != formula::Operand::temporary) return term.bank == formula::Operand::constant;
    return term.compares() || takes_truths(term) ||
           (is_logical(term.operands[0]) && is_logical(term.operands[1]) && is_logical(term.operands[2]));
  }

  static bool takes_truths(const Graph::Term& term) {
    return term.is(Operation::both) || term.is(Operation::either) || term.is(Operation::invert);
  }

  Node value(Node node) {
    const Graph::Term term = condition[node];
    if (term.bank == formula::Operand::constant) return logic.constant(term.value);
    if (term.compares()) return comparison(term.operation, term.operands[0], term.operands[1]);
    std::array<Node, 3> operands = term.operands;
    for (Node& operand : operands) operand = takes_truths(term) ? truth(operand) : value(operand);
    return logic.rebuilt(term, operands);
  }

  // Any other number is true while it is above 0 or below it.
  Node truth(Node node) {
    if (is_logical(node)) return value(node);
    const Graph::Term term = condition[node];
    if (term.is(Operation::select))
      return logic.rebuilt(term, {truth(term.operands[0]), truth(term.operands[1]), truth(term.operands[2])});
    const Node is_positive = truth_of(Kind::exceeds, node, Graph::kZero);
    return logic.apply(Operation::either, is_positive, truth_of(Kind::exceeds, Graph::kZero, node));
  }

  std::vector<Comparison>& comparisons;
  Graph condition, logic;
};

Assignment assignment_of(spec::Values values, const Formula::Parameters& parameters) {
  Assignment assignment;
  std::size_t variable = kPosition;
  for (const auto& text :
       {values.x(), values.y(), values.z(), values.vx(), values.vy(), values.vz(), values.v(), values.m()}) {
    if (text) assignment.emplace_back(Variable{variable}, Formula(*text, kForceVariables, parameters));
    ++variable;
  }
  return assignment;
}

}  // namespace

Trigger::Trigger(spec::Event event, const Formula::Parameters& parameters)
    : name(event.name().value_or("").empty() ? event.when() : event.name().value_or("")), repeats(event.repeat()) {
  Splitter splitter{comparisons};
  const auto variables = typed_variables(splitter.condition);
  const Node condition = splitter.condition.insert(Formula(event.when(), kForceVariables, parameters), variables);
  logic = splitter.logic.compile({splitter.truth(condition)});
  for (const spec::Action action : event.actions()) {
    switch (action.type()) {
      case spec::Action::Type::pause: pauses = true; break;
      case spec::Action::Type::color: color = action.color(); break;
      case spec::Action::Type::set: assignments.push_back(assignment_of(action.values(), parameters)); break;
    }
  }
}

}  // namespace carom::mechanics
