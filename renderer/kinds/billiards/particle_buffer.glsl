// One buffer of flights, for a shader that runs once for each.
#include "kinds/billiards/flight_types.glsl"
#include "engine/gl/list.glsl"

layout(std430, binding = 0) readonly restrict buffer Plan { FlightPlan plan; };
layout(std430, binding = 1) restrict buffer Flights { Flight flights[]; };
uniform uint count;
uniform uint clock;
uniform uint most_bounces;

#define real float
#define real2 vec2
#define integer uint
#define mask bool
#define select(condition, yes, no) ((condition) ? (yes) : (no))
#define any(condition) (condition)
float side_part(uint side, int part) { return plan.sides[side][part]; }

#include "kinds/billiards/flight.glsl"
#undef any  // The macro hides a function of GLSL.
#include "kinds/billiards/shading.glsl"

// Bounces until `clock`, or until it has done all that one invocation may.
Flight flown(Flight flight) {
  for (uint left = most_bounces; left > 0u && is_due(flight, clock); --left) flight = bounced(flight);
  return flight;
}
