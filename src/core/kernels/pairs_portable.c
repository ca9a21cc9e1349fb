/*
 * pairs_portable.c
 *		The pair kernels in plain C, a 64-bit word at a time.
 */
#include "core/kernels/pairs.h"

#define TARGET

typedef uint64_t Lanes;

static inline Lanes
count_lanes(Lanes word)
{
	return (Lanes) __builtin_popcountll(word);
}

static inline uint64_t
add_lanes(Lanes word)
{
	return word;
}

#include "core/kernels/pairs_loop.h"

static void
at_least(uint8_t *plane, const uint8_t *registers, size_t size, uint8_t level)
{
	for (size_t i = 0; i < size; i++)
	{
		uint64_t word = hlc_load_le64(registers + 8 * i);

		/* A level is under 128, so a byte's top bit survives the subtraction if it is as high. */
		uint64_t tops = ((word | HLC_EACH_BYTE << 7) - HLC_EACH_BYTE * level) | word;

		plane[i] = (uint8_t) ((tops >> 7 & HLC_EACH_BYTE) * UINT64_C(0x0102040810204080) >> 56);
	}
}

const HlcPairKernels hlc_pair_kernels_portable = {.at_least = at_least, .count = count_pairs};
