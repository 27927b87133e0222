#version 450
#extension GL_GOOGLE_include_directive : require
// Adds up the living particles' number, energies and momentum.
#include "kinds/emitters/page.glsl"
#include "engine/gl/reduction.glsl"

uniform uint chunk_count;
uniform uint clock;
uniform float ahead;

// Gives ForceField::potential() for a mass of 1.
double potential_at(dvec2 place) {
  double sum = -dot(dvec2(field.gravity_x, field.gravity_y), place);
  for (uint i = 0u; i < field.well_count; ++i) {
    vec2 offset = vec2(place) - vec2(field.wells[i].x, field.wells[i].y);
    sum += field.wells[i].push / softened_distance(dot(offset, offset), field.wells[i].radius_squared);
  }
  return sum;
}

void main() {
  double count = 0.0;
  dvec4 sums = dvec4(0);
  for (uint chunk = own_group().x; chunk < chunk_count; chunk += groups) {
    if (!is_living(chunk, clock)) continue;
    ParticleState state = state_of(particles[index_in(chunk)], clock);
    if (state.lived < 0.0) continue;
    Motion motion = ahead > 0.0 ? stepped(state, style.mass, ahead) : state.motion;
    dvec2 velocity = dvec2(motion.vx, motion.vy);
    count += 1.0;
    sums += double(within(style.mass, state.mass_rank)) *
            dvec4(dot(velocity, velocity) / 2.0, potential_at(dvec2(motion.x, motion.y)), velocity);
  }
  add_up(double[kTerms](count, sums.x, sums.y, sums.z, sums.w));
}
