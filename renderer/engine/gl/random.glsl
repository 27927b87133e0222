// random.hpp's generator, to the bit. OpenGL 4.5 has no 64-bit whole numbers, so each is two words, the low one first.
const uvec2 kGoldenRatio = uvec2(0x7f4a7c15u, 0x9e3779b9u);

uvec2 plus(uvec2 a, uvec2 b) {
  uvec2 sum = a + b;
  return uvec2(sum.x, sum.y + (sum.x < a.x ? 1u : 0u));
}

uvec2 times(uvec2 a, uvec2 b) {
  uint high, low;
  umulExtended(a.x, b.x, high, low);
  return uvec2(low, high + a.x * b.y + a.y * b.x);
}

uvec2 folded(uvec2 value, int shift) { return value ^ uvec2(value.x >> shift | value.y << (32 - shift), value.y >> shift); }

uvec2 mixed(uvec2 value) {
  value = times(folded(value, 30), uvec2(0x1ce4e5b9u, 0xbf58476du));
  value = times(folded(value, 27), uvec2(0x133111ebu, 0x94d049bbu));
  return folded(value, 31);
}

uvec2 random_state(uvec2 seed, uint id) { return mixed(mixed(plus(seed, kGoldenRatio)) ^ uvec2(id, 0)); }

// The high word of Random::bits().
uint next_word(inout uvec2 state) {
  state = plus(state, kGoldenRatio);
  return mixed(state).y;
}
