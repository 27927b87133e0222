#include "renderer/kinds/bodies/coloring.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "renderer/film/gradient.hpp"

namespace carom::bodies {
namespace {

// The top speed is twice the root mean square, but no less than a fall through a tenth of the box gives, so that a pile
// at rest is one colour.
template <int D>
double top_speed(std::span<const Body<D>> bodies, const Surroundings<D>& surroundings) {
  double squares = 0;
  for (const Body<D>& body : bodies) squares += glm::dot(body.velocity, body.velocity);
  const double fallen = 0.2 * glm::length(surroundings.field.gravity) * surroundings.size[D - 1];
  return std::sqrt(std::max({4 * squares / static_cast<double>(bodies.size()), fallen, 1e-18}));
}

}  // namespace

template <int D>
Coloring<D>::Coloring(spec::Scene scene, std::span<const Body<D>> bodies, const Surroundings<D>& surroundings) {
  const Gradient gradient = gradient_of(scene.gradient());
  for (std::size_t i = 0; i < gradient_.size(); ++i) gradient_[i] = gradient(static_cast<double>(i) / 255);
  if (bodies.empty()) return;
  const spec::Look look = scene.look();
  by_ = look.color_by();
  if (by_ == By::speed) {
    span_ = look.top_speed() ? *look.top_speed() : top_speed(bodies, surroundings);
  } else if (by_ == By::gradient) {
    const auto [lowest, highest] = std::ranges::minmax_element(bodies, {}, &Body<D>::id);
    first_ = static_cast<double>(lowest->id);
    span_ = std::max(static_cast<double>(highest->id - lowest->id), 1.0);
  }
}

template <int D>
Color Coloring<D>::at(double place) const {
  return gradient_[static_cast<std::size_t>(std::min(place, 1.0) * 510 + 1) / 2];
}

template <int D>
Color Coloring<D>::operator()(const Body<D>& body) const {
  const auto id = static_cast<double>(body.id);
  if (by_ == By::speed) return at(glm::length(body.velocity) / span_);
  if (by_ == By::gradient) return at((id - first_) / span_);
  // Steps of the golden ratio keep neighbouring ids far apart on the gradient.
  return body.has_color ? from_rgba8(body.color) : at(glm::fract(id * std::numbers::phi));
}

template class Coloring<2>;
template class Coloring<3>;

}  // namespace carom::bodies
