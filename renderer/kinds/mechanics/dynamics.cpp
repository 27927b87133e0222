#include "renderer/kinds/mechanics/dynamics.hpp"

#include <fmt/core.h>

#include <cstring>

#include "protocol/base/cloned.hpp"
#include "protocol/base/text.hpp"
#include "renderer/kinds/mechanics/forces.hpp"

namespace carom::mechanics {
namespace {

constexpr double kCrawl = 1e-100;  // A speed that shows friction's direction, and has no other effect.
constexpr Place kUp{0, 0, 1};

CAROM_CLONED bool all_finite(const double* x, const double* y, const double* z, std::size_t count) {
  std::int64_t faults = 0;
#pragma omp simd reduction(+ : faults)
  for (std::size_t i = 0; i < count; ++i) faults += std::abs(x[i] + y[i] + z[i]) < kNever ? 0 : 1;
  return faults == 0;
}

CAROM_CLONED void divide_by_masses(double* __restrict x, double* __restrict y, double* __restrict z,
                                   const double* masses, const double* gravities, std::size_t count) {
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i) {
    const double per_mass = 1 / masses[i];
    x[i] *= per_mass;
    y[i] *= per_mass;
    z[i] = z[i] * per_mass - gravities[i];
  }
}

}  // namespace

void forces_to_accelerations(double* x, double* y, double* z, const double* masses, const double* gravities,
                             std::size_t count) {
  divide_by_masses(x, y, z, masses, gravities, count);
}

formula::Column column_of(const double* sides, std::size_t count) {
  return {sides, std::memcmp(sides, sides + 1, (count - 1) * sizeof(double)) == 0};
}

bool Dynamics::slides(std::size_t lane) const {
  for (std::size_t i = 0; i < system_.law(lane).switches.size(); ++i) {
    if (system_.state->is_sliding[system_.member(lane).side(i)]) return true;
  }
  return false;
}

void Dynamics::reread() {
  const LinkLayout& layout = system_.group->layout;
  for (std::vector<std::size_t>* list : {&supported_, &held_, &special_, &still_}) list->clear();
  reactions.resize(std::max(reactions.size(), system_.count));
  given_accelerations.resize(reactions.size());
  blends.resize(std::max(blends.size(), system_.group->sides));
  margins_ = std::ranges::count(system_.state->is_sliding, 1);
  for (std::size_t i = 0; i < layout.links.size(); ++i)
    margins_ += layout.links[i].is_rope && system_.state->is_taut[i];
  has_ropes_ = std::ranges::any_of(layout.links, &Link::is_rope);
  has_stopped_ = has_friction_ = false;
  for (std::size_t lane = 0; lane < system_.count; ++lane) {
    const Lane& own = system_.lane(lane);
    const Law& law = system_.law(lane);
    margins_ += own.grounded + (own.friction == Friction::stuck);
    has_stopped_ |= own.stopped;
    has_friction_ |= own.friction != Friction::none;
    if (own.stopped || !law.accelerates()) {
      still_.push_back(lane);
      continue;
    }
    const bool is_special = law.friction_axes != 0 || slides(lane);
    if (is_special) special_.push_back(lane);
    if (is_special || (own.grounded && !layout.links.empty())) {
      held_.push_back(lane);
    } else if (own.grounded) {
      supported_.push_back(lane);
    }
  }
}

std::size_t Dynamics::largest_size() const {
  return Step::padded((kRows + 2) * system_.count + system_.group->sides + system_.group->layout.links.size());
}

void Dynamics::evaluate(double time, double* y, double* f) {
  accelerate(time, y, f);
  std::copy_n(y + 3 * system_.count, 3 * system_.count, f);
  for (const std::size_t lane : still_) {
    if (system_.law(lane).is_path()) system_.set_first(f, lane, {});
  }
}

void Dynamics::accelerate(double time, double* y, double* f) {
  const Group& group = *system_.group;
  const std::size_t count = system_.count;
  ++evaluations;
  next_margin_ = f + kRows * count;
  if (group.has_paths) place_paths(time, y);
  for (std::size_t lane = 0; group.has_flows && lane < count; ++lane) {
    if (system_.law(lane).gives == Law::Gives::velocity && !system_.lane(lane).stopped) follow_flow(lane, time, y);
  }

  add_formulas(time, y, f);
  if (group.is_joined) add_interactions(y, f);
  forces_to_accelerations(f + 3 * count, f + 4 * count, f + 5 * count, system_.state->masses.data(),
                          group.gravities.data(), count);
  if (failures_ != nullptr) note_failures(time, y, f);
  for (const std::size_t lane : supported_) support(lane, y, f);
  if (!held_.empty() || !group.layout.links.empty()) constrain(time, y, f);
  for (const std::size_t lane : still_) {
    system_.set_second(f, lane, {});
    if (system_.lane(lane).stopped) f[kWorkRow * count + lane] = 0;
  }
}

void Dynamics::place_paths(double time, double* y) {
  for (const std::size_t lane : still_) {
    if (!system_.law(lane).is_path() || system_.lane(lane).stopped) continue;
    const Motion motion =
        system_.definition(lane).fixed ? Motion{system_.definition(lane).position} : system_.path_at(lane, time);
    given_accelerations[lane] = motion.acceleration;
    if (!is_finite(motion.position)) continue;
    system_.set_first(y, lane, motion.position);
    system_.set_second(y, lane, motion.velocity);
  }
}

// A law that gives the velocity is held as one that gives the acceleration is, one derivative lower.
void Dynamics::follow_flow(std::size_t lane, double time, double* y) {
  double results[4];
  evaluate_law(lane, time, y, results);
  Place velocity = place_at(results);
  const bool is_held = system_.lane(lane).grounded || slides(lane);
  if (is_held) {
    constraints.clear();
    hold(lane, time, y, velocity);
    velocity = constraints.finish(lane);
    read_rows(lane, place_at(results), {});
  }
  system_.set_second(y, lane, velocity);
  if (!system_.group->layout.links.empty()) follow_rule(lane, time, y);
}

void Dynamics::follow_rule(std::size_t lane, double time, const double* y) {
  double results[4];
  system_.law(lane).rule.run(system_.law_inputs(lane, time, y), results);
  const bool is_held = system_.lane(lane).grounded || slides(lane);
  for (int axis = 0; axis < 3; ++axis) {
    const bool is_still = is_held && system_.second(y, lane)[axis] == 0;
    given_accelerations[lane][axis] = is_still || !std::isfinite(results[axis]) ? 0 : results[axis];
  }
}

// Past the moment of coming to rest, friction keeps its heading. The step then runs smoothly through that moment.
Place Dynamics::slip_direction(std::size_t lane, Place velocity) const {
  const Lane& own = system_.lane(lane);
  const bool is_held = own.friction == Friction::creeping || glm::dot(velocity, own.heading) <= 0;
  return is_held ? own.heading : velocity / glm::length(velocity);
}

// Gives the law on the lower side of each switch that the lane slides along, and without typed friction if it is stuck.
void Dynamics::evaluate_law(std::size_t lane, double time, const double* y, double* results) {
  const Law& law = system_.law(lane);
  const Group::Member& member = system_.member(lane);
  const Lane& own = system_.lane(lane);
  double* inputs = system_.law_inputs(lane, time, y);
  const auto is_sliding = [&](std::size_t i) { return system_.state->is_sliding[member.side(i)] != 0; };
  for (std::size_t i = 0; i < law.switches.size(); ++i) {
    if (is_sliding(i)) inputs[kSides + i] = law.switches[i].lower_side(inputs[kSides + i]);
  }

  int probed_axis = -1;
  if (law.friction_axes != 0) {
    const Place axes = system_.friction_axes(lane), velocity = place_at(inputs + kVelocity), slip = velocity * axes;
    Place shown = velocity - slip;
    if (own.slips()) shown += slip_direction(lane, slip) * std::max(glm::length(slip), kCrawl);
    for (int axis = 2; axis >= 0; --axis) {
      if (!own.slips() && axes[axis] != 0 && law.friction_axes >> axis & 1) probed_axis = axis;
    }
    if (probed_axis >= 0) shown[probed_axis] = kCrawl;
    if (shown == Place{}) shown.x = kCrawl;
    for (int axis = 0; axis < 3; ++axis) inputs[kVelocity + axis] = shown[axis];
  }
  law.evaluate(inputs, results);

  double other[4];
  for (std::size_t i = 0; i < law.switches.size(); ++i) {
    if (!is_sliding(i)) continue;
    const double lower = std::exchange(inputs[kSides + i], system_.state->sides[member.side(i)]);
    law.evaluate(inputs, other);
    blends[member.side(i)].jump = place_at(other) - place_at(results);
    inputs[kSides + i] = lower;
  }
  reactions[lane].capacity = 0;
  if (probed_axis < 0) return;
  inputs[kVelocity + probed_axis] = -kCrawl;
  law.evaluate(inputs, other);
  reactions[lane].capacity = std::max((other[probed_axis] - results[probed_axis]) / 2, 0.0);
  for (int i = 0; i < 4; ++i) results[i] = (results[i] + other[i]) / 2;
}

double Dynamics::typed_capacity(std::size_t lane, double time, const double* y) {
  if (system_.law(lane).friction_axes == 0) return 0;
  const Friction friction = std::exchange(system_.lane(lane).friction, Friction::stuck);
  double results[4];
  evaluate_law(lane, time, y, results);
  system_.lane(lane).friction = friction;
  return reactions[lane].capacity;
}

void Dynamics::run_batch(const formula::Program& program, Group::Batch batch, double time, const double* y,
                         double* const* results) {
  const Group::Member& member = system_.member(batch.first);
  const double own_time = time - member.born;
  formula::Column columns[System::kMostInputs];
  columns[kTime] = {&own_time, true};
  for (std::size_t row = 0; row < 6; ++row) columns[kPosition + row] = {y + row * system_.count + batch.first};
  std::copy_n(columns + kVelocity, 3, columns + kTrueVelocity);
  columns[kMass] = {&system_.state->masses[batch.first]};
  for (std::size_t i = 0; i < member.law->switches.size(); ++i)
    columns[kSides + i] = column_of(&system_.state->sides[member.side(i)], batch.count);
  program.run(columns, results, batch.count);
}

// Writes the forces and their power over the last four rows of `f`.
void Dynamics::add_formulas(double time, const double* y, double* f) {
  const std::size_t count = system_.count;
  double* const out = f + 3 * count;
  double results[4];
  const auto store = [&](std::size_t lane) {
    for (std::size_t row = 0; row < 4; ++row) out[row * count + lane] = results[row];
  };
  for (const Group::Batch batch : system_.group->batches) {
    const Law& law = system_.law(batch.first);
    double* const rows[] = {out + batch.first, out + count + batch.first, out + 2 * count + batch.first,
                            out + 3 * count + batch.first};
    const bool is_batched = batch.count > 1;
    if (!law.accelerates() || law.terms.empty()) {
      for (double* row : rows) std::fill_n(row, batch.count, 0);
      continue;
    }
    if (law.friction_axes != 0) continue;
    if (is_batched) run_batch(law.frozen, batch, time, y, rows);
    if (is_batched && (law.switches.empty() || all_finite(rows[0], rows[1], rows[2], batch.count))) continue;
    for (std::size_t i = 0; i < batch.count; ++i) {
      if (is_batched && std::isfinite(rows[0][i] + rows[1][i] + rows[2][i])) continue;
      law.evaluate(system_.law_inputs(batch.first + i, time, y), results);
      store(batch.first + i);
    }
  }
  for (const std::size_t lane : special_) {
    evaluate_law(lane, time, y, results);
    store(lane);
  }
  for (std::size_t lane = 0; has_stopped_ && lane < count; ++lane) {
    if (system_.lane(lane).stopped) system_.set_second(f, lane, {});
  }
}

void Dynamics::add_interactions(const double* y, double* f) const {
  double* const powers = f + kWorkRow * system_.count;
  // Whatever moves a kinematic particle has to work against the force on it.
  const auto add = [&](std::size_t lane, Place force) {
    if (system_.member(lane).is_pushed()) return system_.set_second(f, lane, system_.second(f, lane) + force);
    powers[lane] -= glm::dot(force, system_.second(y, lane));
  };
  const auto is_out = [&](std::size_t lane) { return has_stopped_ && system_.lane(lane).stopped; };
  for (const Spring& spring : system_.group->springs) {
    if (is_out(spring.from) || is_out(spring.to)) continue;
    const auto [pull, power] = pull_of(spring, system_.first(y, spring.to) - system_.first(y, spring.from),
                                       system_.second(y, spring.to) - system_.second(y, spring.from));
    add(spring.from, pull);
    add(spring.to, -pull);
    powers[spring.from] += power;
  }
  const double* masses = system_.state->masses.data();
  for (const Gravitation& gravitation : system_.group->gravitations) {
    for (auto a = gravitation.among.begin(); a != gravitation.among.end(); ++a) {
      if (is_out(*a)) continue;
      const Place position = system_.first(y, *a);
      Place sum{};
      for (auto b = a + 1; b != gravitation.among.end(); ++b) {
        if (is_out(*b)) continue;
        const Place pull = pull_of(gravitation, system_.first(y, *b) - position) * (masses[*a] * masses[*b]);
        sum += pull;
        system_.set_second(f, *b, system_.second(f, *b) - pull);
      }
      system_.set_second(f, *a, system_.second(f, *a) + sum);
    }
  }
}

// What hold() and read_rows() come to for a lane that only the ground holds, as most held lanes are.
void Dynamics::support(std::size_t lane, const double* y, double* f) {
  const Friction friction = system_.lane(lane).friction;
  const double mass = system_.state->masses[lane];
  const Place free = system_.second(f, lane), velocity = system_.second(y, lane);
  const double grip = friction == Friction::none ? 0 : system_.model->friction * -free.z;
  Place added{0, 0, -free.z};
  *next_margin_++ = -free.z + kSlack * std::abs(system_.model->gravity);
  if (friction == Friction::stuck) {
    added = -free;
    *next_margin_++ = grip * grip * (1 + kSlack) - free.x * free.x - free.y * free.y;
  } else if (friction != Friction::none) {
    added -= slip_direction(lane, {velocity.x, velocity.y, 0}) * grip;
    f[kWorkRow * system_.count + lane] += mass * glm::dot(added, velocity);
  }
  system_.set_second(f, lane, free + added);
  reactions[lane] = {-free.z * mass, grip * mass, Place{added.x, added.y, 0} * mass};
}

void Dynamics::hold(std::size_t lane, double time, const double* y, Place value) {
  const Lane& own = system_.lane(lane);
  const Place axes = system_.friction_axes(lane);
  constraints.begin(lane, value);
  if (own.grounded) {
    const bool rubs = own.slips() && system_.member(lane).is_pushed();
    const Place drag = rubs ? slip_direction(lane, system_.second(y, lane) * axes) * system_.model->friction : Place{};
    constraints.hold(lane, kUp - drag, kUp, 0);
  }
  if (own.friction == Friction::stuck) constraints.hold_axes(lane, axes);
  for (std::size_t i = 0; i < system_.law(lane).switches.size(); ++i) {
    const std::size_t side = system_.member(lane).side(i);
    if (!system_.state->is_sliding[side]) continue;
    double surface[5];
    system_.law(lane).switches[i].surface.run(system_.law_inputs(lane, time, y), surface);
    blends[side].normal = place_at(surface);
    blends[side].rate = surface[4];
    constraints.hold(lane, blends[side].jump, blends[side].normal, -surface[3], 0.5);
  }
}

// Reads the rows that hold() added, in its order, and writes their margins. Returns their power.
double Dynamics::read_rows(std::size_t lane, Place free_value, Place velocity) {
  const Lane& own = system_.lane(lane);
  const Constraints::Row* row = constraints.rows(lane).data();
  Reaction& reaction = reactions[lane];
  const double mass = system_.state->masses[lane];
  if (system_.law(lane).friction_axes == 0) reaction.capacity = 0;
  if (own.grounded) {
    reaction.normal = row++->amount;
    if (system_.member(lane).is_pushed()) reaction.capacity += system_.model->friction * reaction.normal;
    *next_margin_++ = reaction.normal / mass + kSlack * (std::abs(system_.model->gravity) + glm::length(free_value));
  }
  if (own.friction == Friction::stuck) {
    const Place axes = system_.friction_axes(lane);
    for (int axis = 0; axis < 3; ++axis) reaction.friction[axis] = axes[axis] != 0 ? row++->amount : 0;
    *next_margin_++ =
        reaction.capacity * reaction.capacity * (1 + kSlack) - glm::dot(reaction.friction, reaction.friction);
  }
  for (std::size_t i = 0; i < system_.law(lane).switches.size(); ++i) {
    const std::size_t side = system_.member(lane).side(i);
    if (!system_.state->is_sliding[side]) continue;
    const double share = blends[side].upper_share = row->amount, response = blends[side].response = row++->response;
    *next_margin_++ = (share * (1 - share) + kSlack) * response * response;
  }
  double power = 0;
  for (const Constraints::Row& one : constraints.rows(lane)) power += one.amount * glm::dot(one.push, velocity);
  return system_.member(lane).is_pushed() ? power : 0;
}

// A link's length stays if its ends' relative acceleration along it is the centripetal one, −v⊥² ÷ length.
void Dynamics::constrain(double time, const double* y, double* f) {
  const std::vector<Link>& links = system_.group->layout.links;
  double* const powers = f + kWorkRow * system_.count;
  constraints.clear();
  if (!links.empty()) {
    for (std::size_t lane = 0; lane < system_.count; ++lane) constraints.begin(lane, system_.second(f, lane));
    for (const std::size_t lane : still_)
      constraints.begin(lane, system_.lane(lane).stopped ? Place{} : given_accelerations[lane]);
  }
  for (const std::size_t lane : held_) hold(lane, time, y, system_.second(f, lane));
  if (!links.empty()) {
    constraints.aim(y);
    for (std::size_t i = 0; i < links.size(); ++i) {
      Constraints::LinkRow& row = constraints.links()[i];
      const Place parting = system_.second(y, links[i].to) - system_.second(y, links[i].from);
      const double along = glm::dot(parting, row.direction);
      row.target = row.distance > 0 ? (along * along - glm::dot(parting, parting)) / row.distance : 0;
    }
    constraints.solve_links();
  }
  auto next_held = held_.begin();
  for (std::size_t lane = 0; lane < system_.count; ++lane) {
    const bool is_held = next_held != held_.end() && *next_held == lane;
    if (!is_held && links.empty()) continue;
    const Place free = system_.second(f, lane);
    system_.set_second(f, lane, constraints.finish(lane));
    if (is_held) powers[*next_held++] += read_rows(lane, free, system_.second(y, lane));
  }
  for (std::size_t i = 0; i < links.size(); ++i) {
    const Constraints::LinkRow& row = constraints.links()[i];
    const auto power_at = [&](std::size_t lane) {
      return system_.member(lane).is_pushed() ? 0 : row.tension * glm::dot(row.direction, system_.second(y, lane));
    };
    powers[links[i].from] += power_at(links[i].to) - power_at(links[i].from);
    if (links[i].is_rope && system_.state->is_taut[i])
      *next_margin_++ = row.tension * row.compliance + kSlack * (std::abs(system_.model->gravity) - row.target);
  }
}

// A fault would spread to whatever its lane is joined to, so only the first evaluation that has one counts.
void Dynamics::note_failures(double time, const double* y, const double* f) {
  const auto note = [&](auto is_at_fault) {
    if (!failures_->empty()) return;
    for (std::size_t lane = 0; lane < system_.count; ++lane) {
      if (!system_.lane(lane).stopped && !system_.law(lane).is_path() && is_at_fault(lane))
        (*failures_)[lane] = reason_of_failure(lane, time, y);
    }
  };
  const auto is_wild = [](Place value) { return !(glm::length(value) < kRunaway); };
  note([&](std::size_t lane) { return is_wild(system_.first(y, lane)) || is_wild(system_.second(y, lane)); });
  note([&](std::size_t lane) { return is_wild(system_.second(f, lane)); });
}

std::string Dynamics::reason_of_failure(std::size_t lane, double time, const double* y) const {
  const Place r = system_.first(y, lane), v = system_.second(y, lane);
  const char* advice = system_.has_fixed_steps() ? "; a smaller world.dt may help" : "";
  if (std::max(glm::length(r), glm::length(v)) > 1e-20 * kRunaway)
    return fmt::format("its motion grew without bound{}", advice);
  const auto values = variables_of(time - system_.member(lane).born, r, v, system_.state->masses[lane]);
  const Law::Term* largest = nullptr;
  for (const Law::Term& term : system_.law(lane).terms) {
    const double value = term.formula(values);
    if (!std::isfinite(value))
      return fmt::format("the formula {} gave {}", excerpt(term.text), std::isnan(value) ? "NaN" : "infinity");
    if (largest == nullptr || std::abs(value) > std::abs(largest->formula(values))) largest = &term;
  }
  const double typed = largest == nullptr ? 0 : std::abs(largest->formula(values));
  for (const Gravitation& gravitation : system_.group->gravitations) {
    for (const std::size_t other : gravitation.among) {
      const double pull = glm::length(pull_of(gravitation, system_.first(y, other) - r)) * system_.mass(lane);
      const bool is_pair = other != lane && !system_.lane(other).stopped && std::ranges::count(gravitation.among, lane);
      if (is_pair &&
          !(pull * system_.mass(other) < typed + 1e-9 * glm::dot(v, v) * system_.mass(lane) / system_.grain()))
        return "it met another particle, where gravitation is infinite; give it some softening";
    }
  }
  if (!system_.group->layout.ends_at(lane).empty() && typed < 1e6 * system_.mass(lane)) return kLinkFailure;
  if (largest == nullptr) return fmt::format("its motion was no longer finite{}", advice);
  return fmt::format("it reached a singularity, where the formula {} grows without bound", excerpt(largest->text));
}

double Dynamics::energy(const double* y) const {
  const auto body = [&](std::size_t lane) {
    return Body{system_.first(y, lane), system_.mass(lane), system_.lane(lane).stopped};
  };
  double sum = interaction_energy(system_.group->springs, system_.group->gravitations, body);
  for (std::size_t lane = 0; lane < system_.count; ++lane) {
    if (!system_.member(lane).is_pushed() || system_.lane(lane).stopped) continue;
    const Place velocity = system_.second(y, lane);
    sum += system_.mass(lane) * (glm::dot(velocity, velocity) / 2 + system_.model->gravity * system_.first(y, lane).z);
  }
  return sum;
}

}  // namespace carom::mechanics
