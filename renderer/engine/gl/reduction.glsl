// The shader's side of gl/reduction.hpp.
const uint kTerms = 5u;

layout(std430, binding = 5) restrict buffer Subtotals { double subtotals[]; };  // kTerms for each group.
uniform uint groups;

shared double pooled[kGroup * kTerms];

// The whole group must call it, once.
void add_up(double terms[kTerms]) {
  uint own = gl_LocalInvocationIndex;
  for (uint term = 0u; term < kTerms; ++term) pooled[own * kTerms + term] = terms[term];
  sync_group();
  if (own >= kTerms) return;
  double sum = subtotals[own_group().x * kTerms + own];
  for (uint from = 0u; from < kGroup; ++from) sum += pooled[from * kTerms + own];
  subtotals[own_group().x * kTerms + own] = sum;
}
