/*
 * hashing_portable.c
 *		The hash kernels in plain C.
 */
#include "core/hash/murmur3.h"
#include "core/kernels/hashing.h"

static void
murmur3_words(uint64_t *words, size_t count, int size, uint32_t seed)
{
	for (size_t i = 0; i < count; i++)
		words[i] = hlc_murmur3_word(words[i], size, seed);
}

const HlcHashKernels hlc_hash_kernels_portable = {murmur3_words};

#ifdef HLC_HAVE_NEON
/* NEON has no 64-bit multiplication. */
const HlcHashKernels hlc_hash_kernels_neon = {murmur3_words};
#endif
