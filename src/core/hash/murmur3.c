/*
 * murmur3.c
 *		MurmurHash3_x64_128 of a byte string.
 */
#include "core/hash/murmur3.h"

static inline uint64_t
stir_second(uint64_t word)
{
	return hlc_rotate_left(word * HLC_MURMUR3_C2, 33) * HLC_MURMUR3_C1;
}

HlcHash128
hlc_murmur3(const void *bytes, size_t size, uint32_t seed)
{
	const uint8_t *next = bytes;
	size_t left = size;
	uint64_t a = seed;
	uint64_t b = seed;

	for (; left >= 16; left -= 16, next += 16)
	{
		a ^= hlc_murmur3_stir_first(hlc_load_le64(next));
		a = (hlc_rotate_left(a, 27) + b) * 5 + HLC_MURMUR3_STEP1;
		b ^= stir_second(hlc_load_le64(next + 8));
		b = (hlc_rotate_left(b, 31) + a) * 5 + HLC_MURMUR3_STEP2;
	}
	if (left > 8)
	{
		b ^= stir_second(hlc_load_le64(next + left - 8) >> 8 * (16 - left));
		left = 8;
	}
	return hlc_murmur3_finish(a ^ hlc_murmur3_stir_first(hlc_load_le_short(next, left)), b, size);
}
