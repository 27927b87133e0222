// Compiled both as C++, through seed.hpp, and as GLSL, in the units of flight_types.glsl.

// One of the layout's triangles.
struct SeedTriangle {
  vec2 corner, first_side, second_side;
  vec2 away;  // The corner, from the centre of the velocities. Subtracting in single precision would blur directions.
};

// The way along a layout is counted in this many steps.
const uint kLayoutSteps = 2147483648u;

const uint kOneWay = 0u, kFromCenter = 1u, kAnyWay = 2u;

struct SeedPlan {
  double steps_per_id;
  vec2 direction;  // With kFromCenter, this is the turn from the way out.
  uint aim;
  float jitter;  // Radians, from end to end.
};
