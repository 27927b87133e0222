// Formulas as one graph of shared terms, which can be rewritten and then compiled together.
//
//   Graph graph;
//   const Graph::Node x = graph.variable(0), force = graph.insert(Formula("-x^3", {"x"}), {{x}});
//   const Program both = graph.compile({force, graph.derivative(force, {{graph.constant(1)}})});
#pragma once

#include <map>
#include <span>
#include <tuple>
#include <vector>

#include "protocol/formula/formula.hpp"
#include "protocol/formula/program.hpp"

namespace carom::formula {

class Graph {
 public:
  // Equal terms are the same node, and a node comes after its operands.
  using Node = std::uint32_t;
  static constexpr Node kZero = 0;
  // freeze() stops at about this many switches, and leaves the rest as they are written.
  static constexpr std::size_t kMostSwitches = 256;

  struct Term {
    Operand::Bank bank;
    Operation operation{};
    std::uint8_t function = 0;
    std::array<Node, 3> operands{};
    double value = 0;             // A constant's value, or a variable's index.
    std::uint32_t variables = 0;  // A bit for each that it depends on. The last bit stands for all later ones.

    bool is(Operation other) const { return bank == Operand::temporary && operation == other; }
    bool calls(std::string_view name) const { return is(Operation::call) && functions()[function].name == name; }
    bool compares() const { return bank == Operand::temporary && is_comparison(operation); }
  };

  // A place where a formula changes branch: where `guard` changes sign or, if it `counts`, passes a whole number.
  struct Switch {
    Node guard;
    bool counts;
  };

  Graph() { constant(0); }

  Term operator[](Node node) const { return terms_[node]; }

  Node constant(double value);
  Node variable(std::size_t index);
  Node apply(Operation operation, Node a, Node b = kZero, Node c = kZero);
  Node call(std::string_view name, Node a);
  Node rebuilt(const Term& term, std::array<Node, 3> operands);
  Node insert(const Formula& formula, std::span<const Node> variables);

  // These three drop terms that are plainly 0.
  Node plus(Node a, Node b);
  Node minus(Node a, Node b);
  Node times(Node a, Node b);

  // The nodes that the roots depend on, and the roots, with operands first.
  std::vector<Node> closure(std::span<const Node> roots) const;

  // Variables beyond the end of `values` or `rates` stay as they are.
  Node substitute(Node root, std::span<const Node> values);
  Node derivative(Node root, std::span<const Node> rates);

  // Two parts that add up to the root. The first is its terms that depend on none of `variables`.
  std::pair<Node, Node> split(Node root, std::uint32_t variables);

  // The root with its branches picked by new variables, one for each of `switches`, from `first_variable` on. Such a
  // variable holds the guard's sign, or its floor. While it is held, the formula runs smoothly past the switch.
  Node freeze(Node root, std::vector<Switch>& switches, std::size_t first_variable);

  // Whether an enclosure of the roots can ever be steep.
  bool may_be_steep(std::span<const Node> roots) const;

  Program compile(const std::vector<Node>& results) const;

 private:
  Node add(const Term& term);

  // Works out a value for each node of the root's closure from those of its operands, and returns the root's.
  template <class T, class Rule>
  T fold(Node root, Rule rule);

  std::vector<Term> terms_;
  std::map<std::tuple<int, std::array<Node, 3>, std::uint64_t>, Node> known_;
};

}  // namespace carom::formula
