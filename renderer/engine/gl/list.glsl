// Shaders that run once for each item of a list include this.
#include "engine/gl/groups.glsl"

layout(local_size_x = 256) in;
const uint kGroup = 256u;

uint own_item() { return own_group().x * kGroup + gl_LocalInvocationIndex; }

// The whole group must call it. After it, each sees what the others wrote to shared memory.
void sync_group() {
  memoryBarrierShared();
  barrier();
}
