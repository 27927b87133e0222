#pragma once

// Compiles a function of plain loops for several widths of vector, and picks one when the program starts. Nothing is
// fused or reordered, so all give the same bits.
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
#define CAROM_CLONED [[gnu::target_clones("avx2", "default")]]
#else
#define CAROM_CLONED
#endif
