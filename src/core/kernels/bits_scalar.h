/*
 * bits_scalar.h
 *		The bit kernels a word at a time, for each instruction set to compile as its own.
 */
#ifndef HLC_KERNELS_BITS_SCALAR_H
#define HLC_KERNELS_BITS_SCALAR_H

#include "core/kernels/bits.h"

HLC_ALWAYS_INLINE size_t
scalar_count(const uint8_t *bytes, size_t size)
{
	size_t ones = 0;

	for (size_t i = 0; i < size; i += 8)
		ones += (size_t) __builtin_popcountll(hlc_load_up_to_8(bytes + i, size - i));
	return ones;
}

HLC_ALWAYS_INLINE size_t
scalar_merge(uint8_t *target, const uint8_t *source, size_t size)
{
	size_t i = 0;

	for (; i + 8 <= size; i += 8)
		hlc_store_le64(target + i, hlc_load_le64(target + i) | hlc_load_le64(source + i));
	for (; i < size; i++)
		target[i] |= source[i];
	return scalar_count(source, size);
}

HLC_ALWAYS_INLINE size_t
scalar_list(uint32_t *positions, size_t wanted, const uint8_t *bytes, size_t words, uint64_t flip)
{
	size_t found = 0;

	for (size_t i = 0; i < words && found < wanted; i++)
		for (uint64_t word = hlc_load_le64(bytes + 8 * i) ^ flip; word != 0; word &= word - 1)
			positions[found++] = (uint32_t) (64 * i) + (uint32_t) __builtin_ctzll(word);
	return found;
}

HLC_ALWAYS_INLINE void
scalar_set(uint8_t *bytes, const uint32_t *positions, size_t count)
{
	for (size_t i = 0; i < count; i++)
		bytes[positions[i] / 8] |= (uint8_t) (1U << positions[i] % 8);
}

HLC_ALWAYS_INLINE void
scalar_join_gaps(uint32_t *positions, const uint32_t *stops, const uint8_t *stream,
				 const HlcGapList *list)
{
	HlcGapList at = *list;

	for (uint32_t i = 0; i < at.count; i++, at.remainder_bit += at.width)
	{
		uint32_t bits = hlc_load_le32(stream + at.remainder_bit / 8) >> at.remainder_bit % 8;

		at.origin += (uint32_t) hlc_low_bits(bits, at.width);
		positions[i] = at.origin++ + ((stops[i] - at.quotient_bit++) << at.width);
	}
}

HLC_ALWAYS_INLINE void
scalar_split_gaps(uint32_t *stops, const uint32_t *positions, uint8_t *stream,
				  const HlcGapList *list)
{
	HlcGapList at = *list;
	HlcBitWriter writer = hlc_bit_writer(stream, at.remainder_bit);

	for (uint32_t i = 0; i < at.count; i++)
	{
		uint32_t gap = positions[i] - at.origin;

		at.origin = positions[i] + 1;
		hlc_write_bits(&writer, hlc_low_bits(gap, at.width), at.width);
		at.quotient_bit += gap >> at.width;
		stops[i] = at.quotient_bit++;
	}
}

HLC_ALWAYS_INLINE size_t
scalar_locate(uint32_t *positions, const uint64_t *hashes, size_t count, int log2m, int full,
			  int *planes)
{
	size_t found = 0;
	uint64_t levels = 0;

	/* No branch: which hashes fall in full levels cannot be predicted. */
	for (size_t i = 0; i < count; i++)
	{
		uint64_t rest = hashes[i] >> log2m;
		uint64_t level = (rest & -rest) >> full;

		positions[found] = (uint32_t) __builtin_ctzll(level | UINT64_C(1) << 63) << log2m |
						   (uint32_t) hlc_low_bits(hashes[i], (unsigned) log2m);
		found += level != 0;
		levels |= level;
	}
	*planes = hlc_bit_length(levels);
	return found;
}

#endif
