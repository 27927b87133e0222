#include "renderer/kinds/mechanics/fixed_step.hpp"

#include "protocol/base/cloned.hpp"

namespace carom::mechanics {
namespace {

using In = const double* __restrict;
using Out = double* __restrict;

// out = base + slope × h
CAROM_CLONED void extrapolate(Out out, In base, In slope, double h, std::size_t count) {
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i) out[i] = base[i] + slope[i] * h;
}

CAROM_CLONED void add_times(Out sums, In values, double times, std::size_t count) {
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i) sums[i] += values[i] * times;
}

CAROM_CLONED void drift(Out r1, Out v1, In r, In v, In a, double h, std::size_t count) {
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i) {
    r1[i] = r[i] + (v[i] + a[i] * (h / 2)) * h;
    v1[i] = v[i] + a[i] * h;
  }
}

CAROM_CLONED void trapezoid(Out y1, In y0, In f0, In f1, double h, std::size_t count) {
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i) y1[i] = y0[i] + (f0[i] + f1[i]) * (h / 2);
}

CAROM_CLONED bool all_bounded(In r, In v, In a, std::size_t count) {
  std::int64_t faults = 0;
#pragma omp simd reduction(+ : faults)
  for (std::size_t i = 0; i < count; ++i)
    faults += std::abs(r[i]) + std::abs(v[i]) + std::abs(a[i]) < Dynamics::kRunaway ? 0 : 1;
  return faults == 0;
}

}  // namespace

bool is_bounded(Step& step, std::size_t lanes) {
  return all_bounded(step.y1(), step.y1() + 3 * lanes, step.f1() + 3 * lanes, 3 * lanes);
}

void FixedStep::take() { system_.model->method == Method::rk4 ? runge_kutta() : verlet(); }

// The new acceleration needs the new velocity, which is not known yet. v + a·h is out by O(h²), and that reaches the
// velocity only after another factor of h, so the method stays of second order with one evaluation a step. Where a law
// gives the velocity, this is Heun's method.
void FixedStep::verlet() {
  Step& step = system_.state->step;
  const std::size_t count = system_.count, rows = 3 * count;
  const double h = step.at.length, *y0 = step.y0(), *f0 = step.f0();
  double *y1 = step.y1(), *f1 = step.f1();
  drift(y1, y1 + rows, y0, y0 + rows, f0 + rows, h, rows);
  system_.group->has_flows ? dynamics_.evaluate(step.at.end, y1, f1) : dynamics_.accelerate(step.at.end, y1, f1);
  trapezoid(y1 + rows, y0 + rows, f0 + rows, f1 + rows, h, step.at.size - rows);
  if (system_.group->has_paths) dynamics_.place_paths(step.at.end, y1);
  if (!system_.group->has_flows) {
    std::copy_n(y1 + rows, rows, f1);
    return;
  }
  for (std::size_t lane = 0; lane < count; ++lane) {
    if (system_.law(lane).gives != Law::Gives::velocity) continue;
    system_.set_first(y1, lane,
                      system_.first(y0, lane) + (system_.first(f0, lane) + system_.first(f1, lane)) * (h / 2));
  }
  dynamics_.evaluate(step.at.end, y1, f1);
}

void FixedStep::runge_kutta() {
  Step& step = system_.state->step;
  const std::size_t size = step.at.size;
  const double h = step.at.length;
  scratch_.assign(step.f0(), step.f0() + size);
  for (int stage = 0; stage < 3; ++stage) {
    const bool is_last = stage == 2;
    extrapolate(step.y1(), step.y0(), stage == 0 ? step.f0() : step.f1(), is_last ? h : h / 2, size);
    dynamics_.evaluate(is_last ? step.at.end : step.at.start + h / 2, step.y1(), step.f1());
    add_times(scratch_.data(), step.f1(), is_last ? 1 : 2, size);
  }
  extrapolate(step.y1(), step.y0(), scratch_.data(), h / 6, size);
  dynamics_.evaluate(step.at.end, step.y1(), step.f1());
}

// How much the lane's law changed over the step. An unstable mode soon makes up all of that.
Place FixedStep::jerk(std::size_t lane) const {
  Step& step = system_.state->step;
  if (system_.law(lane).accelerates()) return system_.second(step.f1(), lane) - system_.second(step.f0(), lane);
  return system_.law(lane).is_path() ? Place{} : system_.first(step.f1(), lane) - system_.first(step.f0(), lane);
}

// Nudges the positions or the velocities along the jerk, and gives the rate at which each lane's law answers. Lanes
// that are joined share one rate.
std::vector<double> FixedStep::probe(double time, const double* state, std::size_t first_row) {
  Step& step = system_.state->step;
  const std::size_t count = system_.count, size = step.at.size;
  const double h = step.at.length;
  const bool is_joined = system_.group->is_joined;
  scratch_.resize(3 * size);
  double *y = scratch_.data(), *before = y + size, *after = before + size;
  std::copy_n(state, size, y);
  dynamics_.evaluate(time, y, before);
  std::vector<double> reaches(count), jerks(count), answers(count);
  for (std::size_t lane = 0; lane < count; ++lane) {
    const double reach = glm::length(system_.second(y, lane)) + h * glm::length(system_.second(before, lane));
    const std::size_t unit = is_joined ? 0 : lane;
    reaches[unit] =
        std::max(reaches[unit], 1e-7 * (first_row == 0 ? glm::length(system_.first(y, lane)) + h * reach : reach));
    jerks[unit] = std::hypot(jerks[unit], glm::length(jerk(lane)));
  }
  for (std::size_t lane = 0; lane < count; ++lane) {
    const std::size_t unit = is_joined ? 0 : lane;
    double* rows = y + first_row * count;
    if (jerks[unit] > 0)
      system_.set_first(rows, lane, system_.first(rows, lane) + jerk(lane) * (reaches[unit] / jerks[unit]));
  }
  dynamics_.evaluate(time, y, after);
  for (std::size_t lane = 0; lane < count; ++lane) {
    const std::size_t row = system_.law(lane).accelerates() ? 3 * count : 0, unit = is_joined ? 0 : lane;
    const double answer = glm::distance(system_.first(after + row, lane), system_.first(before + row, lane));
    answers[unit] = std::hypot(answers[unit], answer / reaches[unit]);
  }
  return is_joined ? std::vector(count, answers[0]) : answers;
}

// For x″ = −ω²x − λx′, this Verlet method is stable while (ωh)² + 4λh < 4, and Runge-Kutta while ωh < √8 and λh
// < 2.785. For x′ = −λx, Heun's method needs λh < 2. Finding ω and λ costs six evaluations, so it is done only when a
// step goes nothing like its first slope said.
std::vector<std::size_t> FixedStep::unstable_lanes() {
  Step& step = system_.state->step;
  const double h = step.at.length;
  std::vector<std::size_t> lanes;
  double largest = 0;
  for (std::size_t lane = 0; lane < system_.count; ++lane) {
    const std::size_t row = system_.law(lane).accelerates() ? 3 * system_.count : 0;
    const Place change = system_.first(step.y1() + row, lane) - system_.first(step.y0() + row, lane);
    const Place expected = system_.first(step.f0() + row, lane) * h, surprise = change - expected;
    if (!(8 * glm::dot(surprise, surprise) > glm::dot(change, change) + glm::dot(expected, expected))) continue;
    if (system_.lane(lane).is_unstable || system_.lane(lane).stopped || system_.law(lane).is_path()) continue;
    lanes.push_back(lane);
    largest = std::max(largest, glm::length(jerk(lane)));
  }
  if (lanes.empty()) return lanes;

  // Friction's quick turning near rest is harmless, as it is bounded.
  const std::vector<Lane> kept = system_.state->lanes;
  for (Lane& lane : system_.state->lanes) lane.friction = lane.slips() ? Friction::creeping : lane.friction;
  const std::vector<double> earlier = probe(step.at.start, step.y0(), 0),
                            stiffnesses = probe(step.at.end, step.y1(), 0), dampings = probe(step.at.end, step.y1(), 3);
  system_.state->lanes = kept;
  const bool is_verlet = system_.model->method == Method::verlet;
  std::erase_if(lanes, [&](std::size_t lane) {
    if (system_.group->is_joined && glm::length(jerk(lane)) < largest / 4) return true;
    if (!system_.law(lane).accelerates()) return !(stiffnesses[lane] * h > (is_verlet ? 2 : 2.785));
    const double spring = stiffnesses[lane] * h * h, drag = std::fmax(dampings[lane] * h, 0);
    // A step that leaps past a centre of force need not land where it is stiffest.
    const auto [soft, stiff] = std::minmax(earlier[lane], stiffnesses[lane]);
    if (stiff * h * h > (is_verlet ? 0.1 : 0.5) && stiff > 4 * soft) return false;
    return !(is_verlet ? spring + 4 * drag > 4 : spring > 8 || drag > 2.785);
  });
  return lanes;
}

}  // namespace carom::mechanics
