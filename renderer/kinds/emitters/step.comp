#version 450
#extension GL_GOOGLE_include_directive : require
// Takes one tick.
#include "kinds/emitters/page.glsl"

uniform uint clock;
uniform float dt;

void main() {
  if (!is_living(own_group().x, clock)) return;
  uint index = index_in(own_group().x);
  Motion motion = stepped(state_of(particles[index], clock), style.mass, dt);
  particles[index].x = motion.x;
  particles[index].y = motion.y;
  particles[index].vx = motion.vx;
  particles[index].vy = motion.vy;
}
