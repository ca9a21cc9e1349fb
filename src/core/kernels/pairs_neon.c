/*
 * pairs_neon.c
 *		The pair kernels for NEON.
 */
#include "core/kernels/pairs.h"

#ifdef HLC_HAVE_NEON

#include <arm_neon.h>

#define TARGET

typedef uint64x2_t Lanes;

static inline Lanes
count_lanes(Lanes words)
{
	return vpaddlq_u32(vpaddlq_u16(vpaddlq_u8(vcntq_u8(vreinterpretq_u8_u64(words)))));
}

static inline uint64_t
add_lanes(Lanes words)
{
	return vaddvq_u64(words);
}

#include "core/kernels/pairs_loop.h"

static void
at_least(uint8_t *plane, const uint8_t *registers, size_t size, uint8_t level)
{
	uint8x16_t levels = vdupq_n_u8(level);
	uint8x16_t places = vreinterpretq_u8_u64(vdupq_n_u64(UINT64_C(0x8040201008040201)));

	for (size_t i = 0; i < size; i += 8)
	{
		uint8x16_t bits[4];

		for (size_t j = 0; j < 4; j++)
			bits[j] = vcgeq_u8(vld1q_u8(registers + 8 * i + 16 * j), levels) & places;

		/* Three rounds of pairwise sums bring each eight bits into one byte. */
		uint8x16_t fours = vpaddq_u8(vpaddq_u8(bits[0], bits[1]), vpaddq_u8(bits[2], bits[3]));

		vst1_u8(plane + i, vget_low_u8(vpaddq_u8(fours, fours)));
	}
}

const HlcPairKernels hlc_pair_kernels_neon = {.at_least = at_least, .count = count_pairs};

#endif
