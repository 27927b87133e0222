#include "renderer/kinds/mechanics/system.hpp"

namespace carom::mechanics {
namespace {

void assign(double& input, double value) { input = value; }
void assign(Enclosure& input, double value) { input = Enclosure::of(value); }

double since(double time, double born) { return time - born; }
Enclosure since(Span span, double born) { return Enclosure::line(span.from - born, span.to - born); }

// A path such as sqrt(t) has no derivative at one moment, which is no reason to stop it.
Place or_zero(Place derivative) {
  for (int axis = 0; axis < 3; ++axis) derivative[axis] = std::isfinite(derivative[axis]) ? derivative[axis] : 0;
  return derivative;
}

}  // namespace

Place System::friction_axes(std::size_t index) const {
  unsigned axes = law(index).friction_axes;
  if (lane(index).grounded) axes = member(index).is_pushed() && model->friction > 0 ? 3 : axes & 3;
  return {axes & 1, axes >> 1 & 1, axes >> 2};
}

// Across its heading, friction turns the velocity at a rate of grip ÷ speed. A fixed step must be able to follow that.
double System::creep(std::size_t index) const {
  return lane(index).grip * (has_fixed_steps() ? model->dt : 1e-3 * grain());
}

double System::leeway(std::size_t index) const {
  const auto ends = group->layout.ends_at(index);
  return ends.empty() ? 0 : 4e-10 * group->layout.links[ends.front().link].length;
}

// A switch that time alone decides has its third side for an instant, so `t >= 1` holds at t = 1. Any other keeps its
// side while its guard is 0, so `v > 0` still tells what friction there would be.
Range System::range_of_side(std::size_t index, std::size_t which) const {
  const Switch& one = law(index).switches[which];
  const double side = state->sides[member(index).side(which)];
  if (one.counts) return {side, std::max(side, std::nextafter(side + 1, side))};
  return side == 0 ? Range{0, 0} : Range::toward(side, one.order == 0 ? Range::kLeast : 0, Range::kInfinity);
}

// All but the motion, which is everything for a path.
template <class When>
NumberAt<When>* System::start_inputs(std::size_t index, When when) {
  NumberAt<When>* inputs = nullptr;
  if constexpr (std::is_same_v<When, Span>) {
    inputs = enclosures_.data();
  } else {
    inputs = numbers_.data();
  }
  const Group::Member& own = member(index);
  inputs[kTime] = since(when, own.born);
  assign(inputs[kMass], state->masses[index]);
  for (std::size_t i = 0; i < own.law->switches.size(); ++i) assign(inputs[kSides + i], state->sides[own.side(i)]);
  if (!own.law->is_path()) return inputs;
  double start[kSides];
  model->give_start(own.particle, start);
  for (std::size_t i = kStart; i < kSides; ++i) assign(inputs[i], start[i]);
  if (own.law->recurrent_axes == 0) return inputs;
  assign(inputs[kSince], state->progress.renewed_at - own.born);
  for (int axis = 0; axis < 3; ++axis) {
    assign(inputs[kPosition + axis], state->lines[index].position[axis]);
    assign(inputs[kVelocity + axis], state->lines[index].velocity[axis]);
  }
  return inputs;
}

double* System::law_inputs(std::size_t index, double time, const double* y) {
  double* inputs = start_inputs(index, time);
  if (law(index).is_path()) return inputs;
  for (std::size_t row = 0; row < 6; ++row) inputs[kPosition + row] = y[row * count + index];
  std::copy_n(inputs + kVelocity, 3, inputs + kTrueVelocity);
  return inputs;
}

template <class When>
NumberAt<When>* System::law_inputs(std::size_t index, When when, std::uint32_t needed) {
  NumberAt<When>* inputs = start_inputs(index, when);
  if (law(index).is_path()) return inputs;
  Step& step = state->step;
  for (std::size_t row = 0; row < 6; ++row) {
    if ((needed >> (kPosition + row) & 1) == 0) continue;
    const bool is_flow = row >= 3 && !law(index).accelerates();
    inputs[kPosition + row] = (is_flow ? step.slope((row - 3) * count + index) : step.curve(row * count + index))(when);
  }
  std::copy_n(inputs + kVelocity, 3, inputs + kTrueVelocity);
  return inputs;
}

template <class When>
NumberAt<When>* System::variables(std::size_t index, When when, std::uint32_t needed) {
  NumberAt<When>* inputs = law_inputs(index, when, needed);
  if (lane(index).stopped) {
    const double* y = state->step.y1();
    for (std::size_t row = 0; row < 6; ++row) assign(inputs[kPosition + row], y[row * count + index]);
  } else if (law(index).is_path()) {
    NumberAt<When> motion[9];
    if constexpr (std::is_same_v<When, Span>) {
      law(index).frozen.run(inputs, motion);
    } else {
      law(index).evaluate(inputs, motion);
    }
    std::copy_n(motion, 6, inputs + kPosition);
  }
  assign(inputs[kMass], mass(index));
  return inputs;
}

template double* System::law_inputs(std::size_t, double, std::uint32_t);
template Enclosure* System::law_inputs(std::size_t, Span, std::uint32_t);
template double* System::variables(std::size_t, double, std::uint32_t);
template Enclosure* System::variables(std::size_t, Span, std::uint32_t);

Motion System::path_at(std::size_t index, double time) {
  double parts[9];
  law(index).evaluate(start_inputs(index, time), parts);
  Motion motion{place_at(parts), or_zero(place_at(parts + 3)), or_zero(place_at(parts + 6))};
  for (int axis = 0; axis < 3; ++axis) {
    if (law(index).recurrent_axes >> axis & 1 && motion.velocity[axis] != 0)
      motion.acceleration[axis] = state->lines[index].acceleration[axis];
  }
  return motion;
}

void System::read(double time, double* y, double* f) {
  Step& step = state->step;
  if (time >= step.at.end || group->is_exact) {
    std::copy_n(step.y1(), kRows * count, y);
    std::copy_n(step.f1(), kRows * count, f);
  } else {
    for (std::size_t i = 0; i < kRows * count; ++i) {
      const Curve curve = step.curve(i);
      y[i] = curve(time);
      if (i >= 3 * count && i < 6 * count) f[i] = curve.derivative(step.f1()[i])(time);
    }
  }
  for (std::size_t index = 0; (group->has_paths || group->has_flows) && index < count; ++index) {
    if (lane(index).stopped || law(index).accelerates()) continue;
    if (!law(index).is_path()) {
      set_second(y, index, place_at(law_inputs(index, time, kVelocityBits) + kVelocity));
      continue;
    }
    Motion motion = path_at(index, time);
    // A path that has just lost its value stays where it last had one.
    if (!is_finite(motion.position)) motion = path_at(index, time - 1e-12 * std::max(time, grain()));
    if (!is_finite(motion.position)) motion = {first(step.y1(), index)};
    set_first(y, index, motion.position);
    set_second(y, index, motion.velocity);
    set_second(f, index, motion.acceleration);
  }
}

void System::report(std::size_t index, double time, Place r, Place v, Event event) const {
  if (member(index).is_guest) return;
  event.time = time;
  event.id = definition(index).id;
  event.position = {r.x, r.y, model->ground && !definition(index).fixed ? std::max(r.z, 0.0) : r.z};
  event.velocity = {v.x, v.y, v.z};
  state->events.push_back(std::move(event));
}

}  // namespace carom::mechanics
