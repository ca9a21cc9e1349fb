/*
 * pairs_avx2.c
 *		The pair kernels for AVX2.
 */
#include "core/kernels/pairs.h"

#ifdef HLC_HAVE_X86

#include <immintrin.h>

#define TARGET HLC_AVX2

typedef __m256i Lanes;

/* Looks up the set bits of each half byte. */
TARGET static inline Lanes
count_lanes(Lanes words)
{
	__m256i table =
		_mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
	__m256i nibble = _mm256_set1_epi8(15);
	__m256i low = _mm256_shuffle_epi8(table, words & nibble);
	__m256i high = _mm256_shuffle_epi8(table, _mm256_srli_epi16(words, 4) & nibble);

	return _mm256_sad_epu8(_mm256_add_epi8(low, high), _mm256_setzero_si256());
}

TARGET static inline uint64_t
add_lanes(Lanes words)
{
	__m128i halves = _mm256_castsi256_si128(words) + _mm256_extracti128_si256(words, 1);

	return (uint64_t) (halves[0] + halves[1]);
}

#include "core/kernels/pairs_loop.h"

TARGET static void
at_least(uint8_t *plane, const uint8_t *registers, size_t size, uint8_t level)
{
	/* Lifts the level to 128, the bit that a move mask collects. */
	__m256i lift = _mm256_set1_epi8((char) (128 - level));

#pragma GCC unroll 4
	for (size_t i = 0; i < size; i += 4)
		hlc_store_le32(plane + i, (uint32_t) _mm256_movemask_epi8(
									  _mm256_adds_epu8(load_lanes(registers + 8 * i), lift)));
}

const HlcPairKernels hlc_pair_kernels_avx2 = {.at_least = at_least, .count = count_pairs};

#endif
