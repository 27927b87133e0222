// How a particle moves, on both engines. `real` is a number, or a vector of them, and `field` is the Field in scope.

struct Motion {
  real x, y, vx, vy;
};

// The motion `dt` later, or earlier. `since` is the time since the tick began. `ease` scales all the forces.
//
// With the acceleration a held at its value halfway, v' = a - k·v is solved outright, for z = k·dt:
//   v(dt) = v·exp(-z) + a·carry      carry = (1 - exp(-z)) / k
//   x(dt) = x + v·carry + a·push     push = (dt - carry) / k
// Taking exp(z) as 1 + z·q, with q = 1 + z/2 + z²/6, clears k from the denominators. It is stable at any drag, and the
// terminal speed is exactly a / k. Without drag it is the leapfrog: exact under gravity, and orbits keep their energy.
Motion flown(Motion start, real inverse_mass, real since, real dt, real ease) {
  real z = field.drag * inverse_mass * ease * dt;
  real rest = 0.5f + z * (1.0f / 6.0f);
  real inverse_q = 1.0f / (1.0f + z * rest);
  real share = 1.0f / (inverse_q + z);
  real decay = inverse_q * share, carry = dt * share, push = dt * carry * (1.0f - rest * inverse_q);

  real x = start.x + start.vx * carry * 0.5f, y = start.y + start.vy * carry * 0.5f, time = since + dt * 0.5f;
  real ax = field.gravity_x + field.wind_x * inverse_mass, ay = field.gravity_y + field.wind_y * inverse_mass;
  for (uint i = 0u; i < field.well_count; ++i) {
    Well well = field.wells[i];
    real dx = x - well.x, dy = y - well.y;
    real falloff = well_falloff(dx * dx + dy * dy, well.radius_squared);
    ax = ax + (dx * well.push - dy * well.swirl) * falloff;
    ay = ay + (dy * well.push + dx * well.swirl) * falloff;
  }
  for (uint i = 0u; i < field.wave_count; ++i) {
    Wave wave = field.waves[i];
    real swing = ripple(x * wave.number_x + y * wave.number_y + (time * wave.frequency + wave.phase));
    ax = ax + swing * wave.amplitude_x;
    ay = ay + swing * wave.amplitude_y;
  }
  ax = ax * ease;
  ay = ay * ease;
  return Motion(start.x + (start.vx * carry + ax * push), start.y + (start.vy * carry + ay * push),
                start.vx * decay + ax * carry, start.vy * decay + ay * carry);
}

// A particle as an engine unpacks it at some reading of the clock. Its traits run from 0 to 1.
struct ParticleState {
  Motion motion;
  real lived, left;  // Both times are in counts of the clock.
  real size_rank, mass_rank, twist, tint;
};

real within(Range range, real rank) { return range.low + range.extent * rank; }

// Gives the motion `dt` into the tick, which is when the clock was read. One born within the tick flies for less than that.
Motion stepped(ParticleState state, Range mass, float dt) {
  real flight = min(max(state.lived * (1.0f / kClockRate), real(0)), real(dt));
  return flown(state.motion, 1.0f / within(mass, state.mass_rank), dt - flight, flight, real(1));
}
