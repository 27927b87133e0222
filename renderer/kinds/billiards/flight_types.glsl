// Compiled both as C++, through flight.hpp, and as GLSL. Members are ordered so that std430 and C++ lay them out alike.
//
// Lengths are relative to the table's centre, in units that bring it within a radius of 1. Speeds are shares of the
// fastest particle's. The clock is a whole number that counts kClockRate for each unit of length flown at that speed.
// It wraps around, and only differences are used, so a hit is timed as finely after a week as after a second.

const float kClockRate = 8388608.0f;
const float kLongestFlight = 1073741824.0f;  // The limit keeps the clock's differences within 32 bits.
const uint kNoWall = 255u;

// A particle is stored as the end of its present flight, so until then it needs no work at all.
struct Flight {
  vec2 end;
  vec2 velocity;
  uint due;   // The clock when it gets there.
  uint wall;  // The side that it hits. kNoWall if it is so slow that it only checks in.
  uint bounces;
  uint id;
};

struct FlightPlan {
  vec4 sides[64];  // A polygon is where dot(xy, p) <= z for each.
  vec2 inverse_axes;
  uint side_count;  // 0 for an ellipse.
  uint key;         // The key comes from the scene's seed.
  float slowest;
  float id_share;  // Neighbouring ids lie this far apart on the gradient.
};

const uint kColorById = 0u, kColorByDirection = 1u, kColorBySpeed = 2u, kColorByBounces = 3u;

// The palette has a row of colours for each level of brightness.
const uint kPaletteColors = 256u, kPaletteLevels = 16u;
