/*
 * hashing_vector.h
 *		hlc_murmur3_word() over vectors, in the compiler's generic vector arithmetic.
 *
 * The including file defines TARGET, its function attribute, and LANES, the words in a vector.
 */
#ifndef HLC_HASHING_VECTOR_H
#define HLC_HASHING_VECTOR_H

#include "core/hash/murmur3.h"

typedef uint64_t Words __attribute__((vector_size(8 * LANES)));

HLC_ALWAYS_INLINE TARGET Words
avalanche(Words words)
{
	words = (words ^ words >> 33) * HLC_MURMUR3_MIX1;
	words = (words ^ words >> 33) * HLC_MURMUR3_MIX2;
	return words ^ words >> 33;
}

static TARGET void
murmur3_words(uint64_t *words, size_t count, int size, uint32_t seed)
{
	uint64_t key_mask = UINT64_MAX >> (64 - 8 * size);
	uint64_t start = seed ^ (uint64_t) size;
	size_t at = 0;

	for (; at + LANES <= count; at += LANES)
	{
		Words state;

		memcpy(&state, words + at, sizeof(state));
		state = (state & key_mask) * HLC_MURMUR3_C1;
		state = (state << 31 | state >> 33) * HLC_MURMUR3_C2;
		state = (state ^ start) + start;
		state = avalanche(state) + avalanche(state + start);
		memcpy(words + at, &state, sizeof(state));
	}
	for (; at < count; at++)
		words[at] = hlc_murmur3_word(words[at], size, seed);
}

#endif
