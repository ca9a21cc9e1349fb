/*
 * pairs_avx512.c
 *		The pair kernels for AVX-512.
 */
#include "core/kernels/pairs.h"

#ifdef HLC_HAVE_X86

#include <immintrin.h>

#define TARGET HLC_AVX512

typedef __m512i Lanes;

TARGET static inline Lanes
count_lanes(Lanes words)
{
	return _mm512_popcnt_epi64(words);
}

TARGET static inline uint64_t
add_lanes(Lanes words)
{
	return (uint64_t) _mm512_reduce_add_epi64(words);
}

#include "core/kernels/pairs_loop.h"

TARGET static void
at_least(uint8_t *plane, const uint8_t *registers, size_t size, uint8_t level)
{
	__m512i levels = _mm512_set1_epi8((char) level);

#pragma GCC unroll 8
	for (size_t i = 0; i < size; i += 8)
		hlc_store_le64(plane + i, _mm512_cmpge_epu8_mask(load_lanes(registers + 8 * i), levels));
}

const HlcPairKernels hlc_pair_kernels_avx512 = {.at_least = at_least, .count = count_pairs};

#endif
