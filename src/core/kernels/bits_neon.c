/*
 * bits_neon.c
 *		The bit kernels for NEON: eight list entries at a time.
 */
#include "core/kernels/bits_scalar.h"

#ifdef HLC_HAVE_NEON

#include <arm_neon.h>

static const uint32_t lanes[4] = {0, 1, 2, 3};

/* `first`, and the three numbers after it. */
static inline uint32x4_t
counting_from(uint32_t first)
{
	return vaddq_u32(vld1q_u32(lanes), vdupq_n_u32(first));
}

/* Adds the running sums of `values` to `bases`, and advances `bases` to the next four entries. */
static inline uint32x4_t
accumulate(uint32x4_t *bases, uint32x4_t values)
{
	uint32x4_t zero = vdupq_n_u32(0);
	uint32x4_t pairs = vaddq_u32(values, vextq_u32(zero, values, 3));
	uint32x4_t sums = vaddq_u32(pairs, vextq_u32(zero, pairs, 2));
	uint32x4_t result = vaddq_u32(*bases, sums);

	*bases = vaddq_u32(*bases, vaddq_u32(vdupq_laneq_u32(sums, 3), vdupq_n_u32(4)));
	return result;
}

static inline uint32x4_t
add_popcounts(uint32x4_t ones, uint8x16_t bits)
{
	return vpadalq_u16(ones, vpaddlq_u8(vcntq_u8(bits)));
}

static size_t
count_bits(const uint8_t *bytes, size_t size)
{
	uint32x4_t ones = vdupq_n_u32(0);
	size_t i = 0;

	for (; i + 16 <= size; i += 16)
		ones = add_popcounts(ones, vld1q_u8(bytes + i));
	return vaddvq_u32(ones) + scalar_count(bytes + i, size - i);
}

static size_t
merge_bits(uint8_t *target, const uint8_t *source, size_t size)
{
	uint32x4_t ones = vdupq_n_u32(0);
	size_t i = 0;

	for (; i + 16 <= size; i += 16)
	{
		uint8x16_t bits = vld1q_u8(source + i);

		ones = add_popcounts(ones, bits);
		vst1q_u8(target + i, vorrq_u8(bits, vld1q_u8(target + i)));
	}
	return vaddvq_u32(ones) + scalar_merge(target + i, source + i, size - i);
}

static inline void
list_byte(uint32_t *positions, uint8_t byte, uint32_t base)
{
	uint16x8_t offsets = vmovl_u8(vld1_u8((const uint8_t *) &hlc_set_bits_of_byte[byte]));

	vst1q_u32(positions, vaddw_u16(vdupq_n_u32(base), vget_low_u16(offsets)));
	vst1q_u32(positions + 4, vaddw_high_u16(vdupq_n_u32(base), offsets));
}

static size_t
list_bits(uint32_t *positions, size_t wanted, const uint8_t *bytes, size_t words, uint64_t flip)
{
	return list_by_bytes(positions, wanted, bytes, words, flip, list_byte);
}

static void
paint_bytes(uint8_t *target, const uint8_t *bytes, size_t size, uint8_t value)
{
	uint8x16_t own_bit = vreinterpretq_u8_u64(vdupq_n_u64(BIT_OF_EACH_BYTE));
	size_t i = 0;

	for (; i + 2 <= size; i += 2)
	{
		uint8x16_t mask =
			vtstq_u8(vcombine_u8(vdup_n_u8(bytes[i]), vdup_n_u8(bytes[i + 1])), own_bit);

		vst1q_u8(target + 8 * i, vbslq_u8(mask, vdupq_n_u8(value), vld1q_u8(target + 8 * i)));
	}
	scalar_paint(target + 8 * i, bytes + i, size - i, value);
}

/* Four remainders, from any bit of the stream. */
static inline uint32x4_t
load_remainders(const uint8_t *stream, uint32_t bit, uint32_t width)
{
	uint32x4_t bits = vmlaq_n_u32(vdupq_n_u32(bit % 8), vld1q_u32(lanes), width);
	uint32x4_t gather = vmlaq_n_u32(vdupq_n_u32(0x03020100), vshrq_n_u32(bits, 3), 0x01010101);
	uint8x16_t fields = vqtbl1q_u8(vld1q_u8(stream + bit / 8), vreinterpretq_u8_u32(gather));
	int32x4_t shifts = vnegq_s32(vreinterpretq_s32_u32(vandq_u32(bits, vdupq_n_u32(7))));

	return vandq_u32(vshlq_u32(vreinterpretq_u32_u8(fields), shifts),
					 vdupq_n_u32((1U << width) - 1));
}

static void
join_gaps(uint32_t *positions, const uint32_t *stops, const uint8_t *stream, const HlcGapList *list)
{
	HlcGapList at = *list;
	uint32x4_t origins = counting_from(at.origin);

	/* Eight remainders are whole bytes, so the places within them stay the same. */
	for (uint32_t i = 0; i < at.count; i += 8, stream += at.width)
	{
#pragma GCC unroll 2
		for (uint32_t half = 0; half < 8; half += 4)
		{
			uint32x4_t remainders =
				load_remainders(stream, at.remainder_bit + half * at.width, at.width);
			uint32x4_t quotients =
				vsubq_u32(vld1q_u32(stops + i + half), counting_from(at.quotient_bit + i + half));

			vst1q_u32(positions + i + half,
					  vaddq_u32(accumulate(&origins, remainders),
								vshlq_u32(quotients, vdupq_n_s32((int) at.width))));
		}
	}
}

static void
split_gaps(uint32_t *stops, const uint32_t *positions, uint8_t *stream, const HlcGapList *list)
{
	HlcGapList at = *list;

	if (at.width > NARROW_WIDTH)
	{
		scalar_split_gaps(stops, positions, stream, list);
		return;
	}

	HlcBitWriter writer = hlc_bit_writer(stream, at.remainder_bit);
	uint32x4_t previous = vdupq_n_u32(at.origin - 1);
	uint32x4_t bare_stops = counting_from(at.quotient_bit);

	for (uint32_t i = 0; i < at.count; i += 8)
	{
		uint16x4_t low[2];

#pragma GCC unroll 2
		for (uint32_t half = 0; half < 8; half += 4)
		{
			uint32x4_t current = vld1q_u32(positions + i + half);
			uint32x4_t steps = vsubq_u32(current, vextq_u32(previous, current, 3));
			uint32x4_t gaps = vandq_u32(vsubq_u32(steps, vdupq_n_u32(1)),
										vcltq_u32(counting_from(i + half), vdupq_n_u32(at.count)));

			vst1q_u32(stops + i + half,
					  accumulate(&bare_stops, vshlq_u32(gaps, vdupq_n_s32(-(int) at.width))));
			low[half / 4] = vmovn_u32(gaps);
			previous = current;
		}

		uint8x8_t remainders = vand_u8(vmovn_u16(vcombine_u16(low[0], low[1])),
									   vdup_n_u8((uint8_t) ((1U << at.width) - 1)));

		write_narrow_fields(&writer, vget_lane_u64(vreinterpret_u64_u8(remainders), 0), at.width);
	}
}

const HlcBitKernels hlc_bit_kernels_neon = {
	.count = count_bits,
	.merge = merge_bits,
	.list = list_bits,
	.set = scalar_set,
	.paint = paint_bytes,
	.join_gaps = join_gaps,
	.split_gaps = split_gaps,
	.join_tokens = scalar_join_tokens,
	.locate = scalar_locate,
};

#endif
