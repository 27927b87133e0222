// Solves for the reactions that keep a group's constraints: forces, impulses or corrections alike.
//
// Each lane has a `value`, such as its acceleration, and a mobility, which says how a force changes that. A constraint
// on one lane alone is folded into those two at once. What is left is one equation for each link, with a banded matrix,
// so a chain costs in proportion to its length.
#pragma once

#include <glm/mat3x3.hpp>

#include "renderer/kinds/mechanics/system.hpp"

namespace carom::mechanics {

class Constraints {
 public:
  // A reaction of `amount` times `push`, which keeps normal · value at a target.
  struct Row {
    Place push, gain;
    double amount;
    double response;  // How much a unit amount changes normal · value. It is 0 if earlier rows leave this no say.
  };

  struct LinkRow {
    Place direction;  // From the link's `from` to its `to`.
    double distance;
    double target;  // For direction · (the value at `to` − the value at `from`).
    double tension;
    double compliance;  // The sum of its ends' inverse masses.
    bool is_redundant;
  };

  explicit Constraints(const System& system) : system_(system) {}

  void clear();
  // Each lane of a group with links must be begun. A lane's rows are added straight after.
  void begin(std::size_t lane, Place value);
  void hold(std::size_t lane, Place push, Place normal, double target, double amount_if_redundant = 0);
  void hold_axes(std::size_t lane, Place axes);

  // Works out the links' directions and distances.
  void aim(const double* y);
  // Finds the tensions of the taut links. finish() then gives each lane's value, and completes its rows' amounts.
  void solve_links();
  Place finish(std::size_t lane);

  std::span<const Row> rows(std::size_t lane) const {
    return {rows_.data() + lanes_[lane].first_row, lanes_[lane].rows};
  }
  std::span<LinkRow> links() { return {links_.data(), system_.group->layout.links.size()}; }
  // By how much a link's ends part faster than its target, once both are finished.
  double excess(std::size_t i) const;

  enum class Held { contacts, all_on_ground, nothing };

  // Moves linked lanes the least that restores the lengths. Returns a link that cannot have its own, if any.
  std::optional<std::size_t> project_positions(double* y, Held held = Held::contacts);
  void project_velocities(double* y);

 private:
  struct Response {
    Place value;
    glm::dmat3 mobility;  // Without rows it is `per_mass` times the identity, and is not filled in.
    double per_mass;
    std::size_t first_row, rows;

    Place moved_by(Place force) const { return rows == 0 ? force * per_mass : mobility * force; }
  };

  void begin_held(std::size_t lane, Place value, const double* y, Held held);

  const System& system_;
  std::vector<Response> lanes_;
  std::vector<Row> rows_;
  std::vector<LinkRow> links_;
  std::vector<double> band_, inverse_pivots_;
};

}  // namespace carom::mechanics
