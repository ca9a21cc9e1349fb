/*
 * bits_scalar.h
 *		The bit kernels a word at a time, for each instruction set to compile as its own.
 */
#ifndef HLC_KERNELS_BITS_SCALAR_H
#define HLC_KERNELS_BITS_SCALAR_H

#include "core/kernels/bits.h"

#define BIT_OF_EACH_BYTE UINT64_C(0x8040201008040201)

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
list_by_bits(uint32_t *positions, size_t wanted, const uint8_t *bytes, size_t words, uint64_t flip,
			 int blind_steps)
{
	size_t found = 0;

	for (size_t i = 0; i < words && found < wanted; i++)
	{
		uint64_t word = hlc_load_le64(bytes + 8 * i) ^ flip;

		/* Most words of a sparse plane end within these steps, so with no branch to mispredict. */
		for (int step = 0; step < blind_steps; step++, word &= word - 1)
		{
			positions[found] =
				(uint32_t) (64 * i) + (uint32_t) __builtin_ctzll(word | UINT64_C(1) << 63);
			found += word != 0;
		}
		for (; word != 0; word &= word - 1)
			positions[found++] = (uint32_t) (64 * i) + (uint32_t) __builtin_ctzll(word);
	}
	return found;
}

HLC_ALWAYS_INLINE size_t
scalar_list(uint32_t *positions, size_t wanted, const uint8_t *bytes, size_t words, uint64_t flip)
{
	if (wanted <= words / 8)
		return list_by_bits(positions, wanted, bytes, words, flip, 0);
	return list_by_bits(positions, wanted, bytes, words, flip, 3);
}

/* Writes eight entries, of which the first are `base` plus the indexes of the byte's set bits. */
typedef void ListByte(uint32_t *positions, uint8_t byte, uint32_t base);

/* In each byte, the number of set bits in it and the bytes below. */
HLC_ALWAYS_INLINE uint64_t
running_popcounts(uint64_t word)
{
	word -= word >> 1 & 0x55 * HLC_EACH_BYTE;
	word = (word & 0x33 * HLC_EACH_BYTE) + (word >> 2 & 0x33 * HLC_EACH_BYTE);
	return ((word + (word >> 4)) & 0x0F * HLC_EACH_BYTE) * HLC_EACH_BYTE;
}

/* A list kernel with no branch for each bit, unless bits are rare. */
HLC_ALWAYS_INLINE size_t
list_by_bytes(uint32_t *positions, size_t wanted, const uint8_t *bytes, size_t words, uint64_t flip,
			  ListByte *list_byte)
{
	size_t found = 0;

	if (wanted <= 2 * words)
		return scalar_list(positions, wanted, bytes, words, flip);

	for (size_t i = 0; i < words && found < wanted; i++)
	{
		uint64_t word = hlc_load_le64(bytes + 8 * i) ^ flip;
		uint64_t ends = running_popcounts(word);

#pragma GCC unroll 8
		for (unsigned bit = 0; bit < 64; bit += 8)
			list_byte(positions + found + (uint8_t) (ends << 8 >> bit), (uint8_t) (word >> bit),
					  (uint32_t) (64 * i + bit));
		found += ends >> 56;
	}
	return found;
}

HLC_ALWAYS_INLINE void
scalar_set(uint8_t *bytes, const uint32_t *positions, size_t count)
{
	size_t stride = count / 8;

	if (count < 64)
	{
		for (size_t i = 0; i < count; i++)
			hlc_set_bit(bytes, positions[i]);
		return;
	}

	/*
	 * Neighbours often share a byte, and would wait for each other's stores. So go through eight
	 * parts at once, and then the last few, where setting a bit twice does no harm.
	 */
	for (size_t i = 0; i < stride; i++)
	{
#pragma GCC unroll 8
		for (size_t part = 0; part < 8; part++)
			hlc_set_bit(bytes, positions[part * stride + i]);
	}
#pragma GCC unroll 7
	for (size_t i = 1; i < 8; i++)
		hlc_set_bit(bytes, positions[count - i]);
}

HLC_ALWAYS_INLINE void
scalar_paint(uint8_t *target, const uint8_t *bytes, size_t size, uint8_t value)
{
	for (size_t i = 0; i < size; i++)
	{
		uint64_t bits = bytes[i] * HLC_EACH_BYTE & BIT_OF_EACH_BYTE;
		uint64_t mask = ((bits + 0x7F * HLC_EACH_BYTE) >> 7 & HLC_EACH_BYTE) * 0xFF;

		hlc_store_le64(target + 8 * i,
					   (hlc_load_le64(target + 8 * i) & ~mask) | (value * HLC_EACH_BYTE & mask));
	}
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

/* The widest remainders of which eight make one write. Lists of wider ones are sparse. */
#define NARROW_WIDTH 7

/* Writes the eight bytes of `fields` as narrow remainders. */
HLC_ALWAYS_INLINE void
write_narrow_fields(HlcBitWriter *writer, uint64_t fields, unsigned width)
{
	uint64_t bytes = UINT64_C(0x00FF00FF00FF00FF);
	uint64_t pairs = UINT64_C(0x0000FFFF0000FFFF);

	fields = (fields & bytes) | (fields >> 8 & bytes) << width;
	fields = (fields & pairs) | (fields >> 16 & pairs) << 2 * width;
	hlc_write_bits(writer, (fields & UINT32_MAX) | fields >> 32 << 4 * width, 8 * width);
}

/* The compiler makes these of whatever vectors the instruction set has. */
#ifndef TOKEN_LANES
#define TOKEN_LANES 4
#endif
typedef uint32_t Entries __attribute__((vector_size(4 * TOKEN_LANES), aligned(4), may_alias));
typedef uint64_t Tokens __attribute__((vector_size(8 * TOKEN_LANES), aligned(8), may_alias));

HLC_ALWAYS_INLINE bool
scalar_join_tokens(uint64_t *tokens, const uint32_t *positions, const uint32_t *stops, size_t count,
				   int log2m)
{
	Entries lanes;
	Entries unusual = {0};
	uint32_t any_unusual = 0;

	if (count < TOKEN_LANES)
		return false;
	for (uint32_t lane = 0; lane < TOKEN_LANES; lane++)
		lanes[lane] = lane;
	for (size_t next = 0; next < count; next += TOKEN_LANES)
	{
		size_t i = HLC_MIN(next, count - TOKEN_LANES);
		Entries own = *(const Entries *) (positions + i);
		Entries bits = *(const Entries *) (stops + i) - *(const Entries *) (stops + i - 1) +
					   (uint32_t) (log2m - 1);

		*(Tokens *) (tokens + i) = __builtin_convertvector(own - lanes - (uint32_t) i, Tokens) |
								   1 << __builtin_convertvector(bits % 64, Tokens);
		unusual |= bits / 64 | (Entries) (*(const Entries *) (positions + i + 1) == own + 1);
	}
	for (uint32_t lane = 0; lane < TOKEN_LANES; lane++)
		any_unusual |= unusual[lane];
	return any_unusual == 0;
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
