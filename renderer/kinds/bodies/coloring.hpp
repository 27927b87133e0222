#pragma once

#include <array>
#include <span>

#include "protocol/spec/bodies.hpp"
#include "renderer/kinds/bodies/body.hpp"

namespace carom::bodies {

// Each body's colour, as `look.color_by` has it.
template <int D>
class Coloring {
 public:
  Coloring(spec::Scene scene, std::span<const Body<D>> bodies, const Surroundings<D>& surroundings);

  Color operator()(const Body<D>& body) const;

 private:
  using By = spec::Look::ColorBy;

  Color at(double place) const;

  By by_ = By::body;
  double first_ = 0, span_ = 1;  // The speeds or ids that the gradient covers.
  std::array<Color, 256> gradient_;
};

}  // namespace carom::bodies
