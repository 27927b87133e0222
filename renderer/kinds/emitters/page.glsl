// One page of chunks, for a shader that runs a group for each chunk in a list.
#define real float
#include "kinds/emitters/types.glsl"
#include "engine/gl/list.glsl"

layout(std430, binding = 0) readonly restrict buffer Forces { Field field; };
layout(std430, binding = 1) restrict buffer Page { Particle particles[]; };
layout(std430, binding = 2) readonly restrict buffer Chunks { uvec2 chunks[]; };  // The slot, and how full it is.
layout(std430, binding = 3) readonly restrict buffer Styles { Style style; };

#include "math/forces.glsl"
#include "kinds/emitters/motion.glsl"

// `chunk` is a place in the list, and the particle is this invocation's.
uint index_in(uint chunk) { return chunks[chunk].x * kGroup + gl_LocalInvocationIndex; }

bool is_living(uint chunk, uint clock) {
  return gl_LocalInvocationIndex < chunks[chunk].y && int(particles[index_in(chunk)].dies - clock) > 0;
}

ParticleState state_of(Particle particle, uint clock) {
  vec4 traits = unpackUnorm4x8(particle.traits);
  return ParticleState(Motion(particle.x, particle.y, particle.vx, particle.vy), float(int(clock - particle.born)),
              float(int(particle.dies - clock)), traits.x, traits.y, traits.z, traits.w);
}
