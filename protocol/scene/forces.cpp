#include "protocol/scene/forces.hpp"

#include <utility>

namespace carom {

Parameter forces_section(std::size_t dimensions) {
  using namespace param;
  constexpr double kReach = 1e6;
  const bool flat = dimensions == 2;
  Parameter force =
      object(
          "", "One force. Its type says which other keys it has.",
          {
              choice(
                  "type",
                  "Wind and drag are forces, so they move light things most. The others accelerate all masses alike.",
                  {"gravity", "wind", "drag", "attract", "repel", "vortex", "turbulence"})
                  .required(),
              vector("vector", "Gravity's acceleration in m/s², or the wind's force in newtons.", dimensions)
                  .within(-kReach, kReach)
                  .by_default_json(flat ? "[0, -9.81]" : "[0, 0, -9.81]")
                  .slider(-20, 20)
                  .when("type", {"gravity", "wind"}),
              number("coefficient", "The force against the motion, for each m/s of speed.")
                  .within(0, 1e12)
                  .by_default(0.5)
                  .slider(0, 5)
                  .unit("kg/s")
                  .when("type", {"drag"}),
              vector("position", "The centre of the force.", dimensions)
                  .within(-kReach, kReach)
                  .by_default_json(flat ? "[8, 4.5]" : "[5, 5, 5]")
                  .slider(0, flat ? 16 : 10)
                  .unit("m")
                  .when("type", {"attract", "repel", "vortex"}),
              number("strength",
                     "The acceleration at the radius, or turbulence's typical one. A positive vortex turns "
                     "counter-clockwise, seen from above.")
                  .within(-kReach, kReach)
                  .by_default(10)
                  .slider(0, 50)
                  .unit("m/s²")
                  .when("type", {"attract", "repel", "vortex", "turbulence"}),
              number("radius",
                     "Within it the force fades to nothing at the centre. Far beyond, it falls with the square of the "
                     "distance.")
                  .within(1e-3, kReach)
                  .by_default(1)
                  .log_slider(0.1, 10)
                  .unit("m")
                  .when("type", {"attract", "repel", "vortex"}),
              number("scale", "The width of the largest eddies.")
                  .within(1e-3, kReach)
                  .by_default(2)
                  .log_slider(0.1, 10)
                  .unit("m")
                  .when("type", {"turbulence"}),
              number("frequency", "How fast the eddies change. At 0 they stand still.")
                  .within(0, 100)
                  .by_default(0.2)
                  .slider(0, 2)
                  .unit("Hz")
                  .when("type", {"turbulence"}),
          })
          .tagged()
          .titled("Force");
  return list("forces", "What pushes things about. They add up.", std::move(force))
      .sized(0, kMaxForces)
      .by_default_json("[]")
      .live();
}

}  // namespace carom
