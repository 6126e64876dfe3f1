/* The AVX-512 kernels and their table, built on the immintrin.h beside this file. They take the
 * place of the library's. */
/* NOLINTBEGIN(bugprone-suspicious-include) */
#include "record/kernels/avx512.c"
#include "record/kernels/choose.c"
/* NOLINTEND(bugprone-suspicious-include) */
