#include "renderer/kinds/mechanics/constraints.hpp"

#include <glm/matrix.hpp>

namespace carom::mechanics {
namespace {

// An equation whose pivot has shrunk to this share says nothing that the earlier ones have not.
constexpr double kRedundant = 1e-12;

}  // namespace

void Constraints::clear() {
  rows_.clear();
  if (lanes_.size() < system_.count) lanes_.resize(system_.count);
}

void Constraints::begin(std::size_t lane, Place value) {
  Response& response = lanes_[lane];
  response.value = value;
  response.per_mass = system_.lane(lane).stopped ? 0 : 1 / system_.state->masses[lane];
  response.first_row = rows_.size();
  response.rows = 0;
}

// With mobility W, a later force F changes the amount by −gain · F, where gain = Wᵀ normal ÷ (normal · W push).
void Constraints::hold(std::size_t lane, Place push, Place normal, double target, double amount_if_redundant) {
  Response& response = lanes_[lane];
  if (response.rows++ == 0) response.mobility = glm::dmat3{response.per_mass};
  const Place moved = response.mobility * push;
  Row& row = rows_.emplace_back(Row{push, {}, amount_if_redundant, glm::dot(normal, moved)});
  if (!(std::abs(row.response) > kRedundant * response.per_mass * glm::length(normal) * glm::length(push))) {
    row.response = 0;
    response.value += moved * row.amount;
    return;
  }
  row.gain = normal * response.mobility / row.response;
  row.amount = (target - glm::dot(normal, response.value)) / row.response;
  response.value += moved * row.amount;
  response.mobility -= glm::outerProduct(moved, row.gain);
  // Along an axis the constraint can be kept without rounding, so that rest is exact.
  for (int axis = 0; axis < 3; ++axis) {
    if (normal[(axis + 1) % 3] != 0 || normal[(axis + 2) % 3] != 0) continue;
    response.value[axis] = target / normal[axis];
    for (int column = 0; column < 3; ++column) response.mobility[column][axis] = 0;
  }
}

void Constraints::hold_axes(std::size_t lane, Place axes) {
  for (int axis = 0; axis < 3; ++axis) {
    const Place unit = glm::dmat3{1}[axis];
    if (axes[axis] != 0) hold(lane, unit, unit, 0);
  }
}

void Constraints::aim(const double* y) {
  const std::vector<Link>& links = system_.group->layout.links;
  if (links_.size() < links.size()) links_.resize(links.size());
  for (std::size_t i = 0; i < links.size(); ++i) {
    const Place apart = system_.first(y, links[i].to) - system_.first(y, links[i].from);
    links_[i].distance = glm::length(apart);
    links_[i].direction = apart * (links_[i].distance > 0 ? 1 / links_[i].distance : 0);
    links_[i].target = 0;
  }
}

double Constraints::excess(std::size_t i) const {
  const Link& link = system_.group->layout.links[i];
  return glm::dot(links_[i].direction, lanes_[link.to].value - lanes_[link.from].value) - links_[i].target;
}

// A tension T pulls a link's `from` by T × direction, and its `to` by the opposite. Gaussian elimination needs no
// pivoting here: without friction the matrix is symmetric and has no negative eigenvalue.
void Constraints::solve_links() {
  const LinkLayout& layout = system_.group->layout;
  const std::size_t size = layout.links.size(), reach = layout.bandwidth;
  band_.assign(size * (2 * reach + 1), 0);
  inverse_pivots_.resize(size);
  const auto at = [&](std::size_t row, std::size_t column) -> double& {
    return band_[2 * reach * row + reach + column];
  };
  for (std::size_t i = 0; i < size; ++i) {
    links_[i].tension = excess(i);
    links_[i].compliance = 0;
  }
  for (std::size_t lane = 0; lane < system_.count; ++lane) {
    for (const auto [column, sign] : layout.ends[lane]) {
      const Place moved = lanes_[lane].moved_by(links_[column].direction * sign);
      links_[column].compliance += lanes_[lane].per_mass;
      for (const auto [row, other] : layout.ends[lane])
        at(row, column) += other * glm::dot(links_[row].direction, moved);
    }
  }
  for (std::size_t i = 0; i < size; ++i) {
    links_[i].is_redundant = !(std::abs(at(i, i)) > kRedundant * links_[i].compliance);
    inverse_pivots_[i] = links_[i].is_redundant || !system_.state->is_taut[i] ? 0 : 1 / at(i, i);
    const std::size_t end = std::min(i + reach + 1, size);
    for (std::size_t row = i + 1; row < end; ++row) {
      const double factor = at(row, i) * inverse_pivots_[i];
      if (factor == 0) continue;
      for (std::size_t column = i + 1; column < end; ++column) at(row, column) -= factor * at(i, column);
      links_[row].tension -= factor * links_[i].tension;
    }
  }
  for (std::size_t i = size; i-- > 0;) {
    double rest = links_[i].tension;
    for (std::size_t column = i + 1; column < std::min(i + reach + 1, size); ++column)
      rest -= at(i, column) * links_[column].tension;
    links_[i].tension = rest * inverse_pivots_[i];
  }
}

Place Constraints::finish(std::size_t lane) {
  Response& response = lanes_[lane];
  Place force{};
  for (const auto [link, sign] : system_.group->layout.ends_at(lane))
    force += links_[link].direction * (sign * links_[link].tension);
  response.value += response.moved_by(force);
  for (std::size_t i = response.rows; i-- > 0;) {
    Row& row = rows_[response.first_row + i];
    row.amount -= glm::dot(row.gain, force);
    force += row.push * row.amount;
  }
  return response.value;
}

void Constraints::begin_held(std::size_t lane, Place value, const double* y, Held held) {
  begin(lane, value);
  const Lane& own = system_.lane(lane);
  if (held == Held::nothing || system_.group->layout.ends[lane].empty()) return;
  if (own.grounded || (held == Held::all_on_ground && system_.model->ground && system_.first(y, lane).z == 0))
    hold_axes(lane, {0, 0, 1});
  if (own.friction == Friction::stuck) hold_axes(lane, system_.friction_axes(lane));
}

// Newton's method, until the lengths are right to rounding or stop getting better.
std::optional<std::size_t> Constraints::project_positions(double* y, Held held) {
  constexpr int kMostRounds = 60;
  constexpr double kAim = 2e-14, kTolerance = 5e-10;
  const LinkLayout& layout = system_.group->layout;
  const auto can_move = [&](std::size_t lane) { return !layout.ends[lane].empty() && !system_.lane(lane).stopped; };
  double last = kNever;
  for (int round = 0;; ++round) {
    aim(y);
    double worst = 0;
    std::size_t culprit = 0;
    for (std::size_t i = 0; i < layout.links.size(); ++i) {
      const Link& link = layout.links[i];
      if (!system_.state->is_taut[i] || !(can_move(link.from) || can_move(link.to))) continue;
      links_[i].target = link.length - links_[i].distance;
      const Place far = glm::abs(system_.first(y, link.from));
      const double error = (std::abs(links_[i].target) - 1e-15 * (far.x + far.y + far.z)) / link.length;
      if (error <= worst) continue;
      worst = error;
      culprit = i;
    }
    if (worst <= kAim || round == kMostRounds || !(worst < 0.7 * last || (worst > kTolerance && round < 8)))
      return worst <= kTolerance ? std::nullopt : std::optional(culprit);
    last = worst;
    clear();
    for (std::size_t lane = 0; lane < system_.count; ++lane) begin_held(lane, {}, y, held);
    solve_links();
    for (std::size_t lane = 0; lane < system_.count; ++lane)
      system_.set_first(y, lane, system_.first(y, lane) + finish(lane));
  }
}

void Constraints::project_velocities(double* y) {
  aim(y);
  clear();
  for (std::size_t lane = 0; lane < system_.count; ++lane) begin_held(lane, system_.second(y, lane), y, Held::contacts);
  solve_links();
  for (std::size_t lane = 0; lane < system_.count; ++lane) system_.set_second(y, lane, finish(lane));
}

}  // namespace carom::mechanics
