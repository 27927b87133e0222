#version 450
#extension GL_GOOGLE_include_directive : require
// Adds up the velocities, their squares and the bounces.
#include "kinds/billiards/particle_buffer.glsl"
#include "engine/gl/reduction.glsl"

void main() {
  dvec4 sums = dvec4(0);
  for (uint index = own_item(); index < count; index += groups * kGroup) {
    dvec2 velocity = dvec2(flights[index].velocity);
    sums += dvec4(velocity, dot(velocity, velocity), double(flights[index].bounces));
  }
  add_up(double[kTerms](sums.x, sums.y, sums.z, sums.w, 0.0));
}
