/*
 * register_shuffles.h
 *		What the AVX2 and NEON register kernels share.
 *
 * Both shuffle bytes only within 16, and neither can load or store under a byte mask.
 *
 * The including file defines TARGET, LANES, Vector and store() first.
 */
#ifndef HLC_REGISTER_SHUFFLES_H
#define HLC_REGISTER_SHUFFLES_H

#include "core/kernels/register_scalar.h"

#define CELL_LANES 8

#define list_block list_block_scalar

/* The word at `offset` in an array of `size` bytes, with zeros for what lies past its end. */
HLC_ALWAYS_INLINE uint64_t
load_word_within(const uint8_t *bytes, size_t offset, size_t size)
{
	if (offset + 8 <= size)
		return hlc_load_le64(bytes + offset);
	return offset < size ? hlc_load_le_short(bytes + offset, size - offset) : 0;
}

/* By words, since a call of memcpy() would make the loops save their vector registers. */
PRIMITIVE void
store_first(uint8_t *bytes, Vector vector, size_t size)
{
	uint8_t copy[LANES];

	store(copy, vector);
	for (size_t at = 0; at < size; at += 8)
		store_le_short(bytes + at, hlc_load_le64(copy + at), HLC_MIN(size - at, 8));
}

/*
 * Half of a 16-byte shuffle that puts in stored order the low `width` bytes, 1 to 7, of each of two
 * little-endian words. Its indexes past 2 * width are arbitrary.
 */
HLC_ALWAYS_INLINE uint64_t
filled_bytes(int half, int width, BitOrder order)
{
	uint64_t first = (order == MSB_FIRST ? DESCENDING_BYTES >> (64 - 8 * width) : ASCENDING_BYTES) &
					 UINT64_MAX >> (64 - 8 * width);
	uint64_t second = first + 8 * HLC_EACH_BYTE;

	return half == 0 ? first | second << 8 * width : second >> (64 - 8 * width);
}

/*
 * Eight SPARSE words fill as many bytes as a word has bits. Each four are loaded or stored by
 * themselves, and if that number is odd, the second four start in the middle of a byte.
 */
HLC_ALWAYS_INLINE int
bits_before_half(int half, int bits)
{
	return half * (bits % 2 * 4);
}

/* Restores the end of the first four words, which the store of the second four overwrote. */
HLC_ALWAYS_INLINE void
mend_shared_byte(uint8_t *packed, const HlcCell *cells, int bits, int width)
{
	if (bits % 2 != 0)
		packed[bits / 2] |= (uint8_t) (word_of_cell(cells[3], width) << 4);
}

/* The including file defines these two, for a `count` that words_for_lanes() gave. */
PRIMITIVE bool unpack_lane_cells(HlcCell *cells, const uint8_t *packed, size_t count, int log2m,
								 int width);
PRIMITIVE void pack_lane_cells(uint8_t *packed, const HlcCell *cells, size_t count, int bits,
							   int width);

/* How many SPARSE words can go through vectors, by eights, with 16 bytes of room for each four. */
HLC_ALWAYS_INLINE size_t
words_for_lanes(size_t count, int bits)
{
	size_t words = bits > MAX_LANE_WORD_BITS ? 0 : count / 8 * 8;

	while (words > 0 && (words - 4) * (size_t) bits / 8 + 16 > count * (size_t) bits / 8)
		words -= 8;
	return words;
}

static TARGET bool
unpack_cells(HlcCell *cells, const uint8_t *packed, size_t count, int log2m, int width)
{
	size_t in_lanes = words_for_lanes(count, log2m + width);
	bool valid = in_lanes == 0 || unpack_lane_cells(cells, packed, in_lanes, log2m, width);

	return unpack_cells_from(in_lanes, cells, packed, count, log2m, width) && valid;
}

static TARGET void
pack_cells(uint8_t *packed, const HlcCell *cells, size_t count, int log2m, int width)
{
	int bits = log2m + width;

	/* Shorter words could put more than one in the shared byte. */
	size_t in_lanes = bits < 4 ? 0 : words_for_lanes(count, bits);

	if (in_lanes > 0)
		pack_lane_cells(packed, cells, in_lanes, bits, width);
	pack_cells_scalar(packed + in_lanes / 8 * (size_t) bits, cells + in_lanes, count - in_lanes,
					  log2m, width);
}

#endif
