/*
 * register_scalar.h
 *		Scalar parts of the register kernels, for what an instruction set cannot do better.
 */
#ifndef HLC_REGISTER_SCALAR_H
#define HLC_REGISTER_SCALAR_H

#include "core/kernels/registers.h"

/* TARGET is the function attribute of the including file's instruction set. */
#define PRIMITIVE HLC_ALWAYS_INLINE TARGET

#define ASCENDING_BYTES UINT64_C(0x0706050403020100)
#define DESCENDING_BYTES UINT64_C(0x0001020304050607)

/* The widest SPARSE word that lies within 4 bytes wherever it starts, and so fits a vector lane. */
#define MAX_LANE_WORD_BITS 25

typedef enum BitOrder
{
	MSB_FIRST,
	LSB_FIRST
} BitOrder;

/* The reverse of hlc_load_le_short(). */
HLC_ALWAYS_INLINE void
store_le_short(uint8_t *bytes, uint64_t word, size_t size)
{
	if (size >= 4)
	{
		hlc_store_le32(bytes, (uint32_t) word);
		hlc_store_le32(bytes + size - 4, (uint32_t) (word >> 8 * (size - 4)));
	}
	else
		for (size_t i = 0; i < size; i++)
			bytes[i] = (uint8_t) (word >> 8 * i);
}

HLC_ALWAYS_INLINE size_t
list_block_scalar(HlcCell *cells, const uint8_t *block, uint64_t nonzero, uint32_t first_column)
{
	size_t listed = 0;

	for (; nonzero != 0; nonzero &= nonzero - 1)
	{
		uint32_t i = (uint32_t) __builtin_ctzll(nonzero);

		cells[listed++] = hlc_cell(first_column + i, block[i]);
	}
	return listed;
}

/* As unpack_cells, when the cells before `first` are already there. */
HLC_ALWAYS_INLINE bool
unpack_cells_from(size_t first, HlcCell *cells, const uint8_t *packed, size_t count, int log2m,
				  int width)
{
	size_t bits = (size_t) log2m + (size_t) width;
	size_t size = hlc_bytes_for_bits(count * bits);
	int64_t previous = first == 0 ? -1 : (int64_t) hlc_cell_column(cells[first - 1]);
	int64_t faults = 0; /* negative once there is one */
	uint8_t padded[8];

	if (size < 8)
	{
		hlc_store_le64(padded, hlc_load_le_short(packed, size));
		packed = padded;
		size = 8;
	}
	for (size_t i = first, bit = first * bits; i < count; i++, bit += bits)
	{
		size_t byte = HLC_MIN(bit / 8, size - 8);
		uint64_t word = hlc_load_be64(packed + byte) << (bit - 8 * byte) >> (64 - bits);
		int64_t column = (int64_t) (word >> width);
		int64_t level = (int64_t) (word & ((1U << width) - 1));

		faults |= (column - previous - 1) | (level - 1);
		previous = column;
		cells[i] = hlc_cell((uint32_t) column, (unsigned) level);
	}
	return faults >= 0;
}

HLC_ALWAYS_INLINE uint32_t
word_of_cell(HlcCell cell, int width)
{
	return hlc_cell_column(cell) << width | hlc_cell_level(cell);
}

HLC_ALWAYS_INLINE void
pack_cells_scalar(uint8_t *packed, const HlcCell *cells, size_t count, int log2m, int width)
{
	int bits = log2m + width;
	uint64_t pending = 0;
	int pending_bits = 0; /* the low ones; under 32 between words */

	for (size_t i = 0; i < count; i++)
	{
		pending = pending << bits | word_of_cell(cells[i], width);
		pending_bits += bits;
		if (pending_bits >= 32)
		{
			pending_bits -= 32;
			hlc_store_be32(packed, (uint32_t) (pending >> pending_bits));
			packed += 4;
		}
	}
	if (pending_bits > 0)
		store_le_short(packed, __builtin_bswap64(pending << (64 - pending_bits)),
					   hlc_bytes_for_bits((size_t) pending_bits));
}

#endif
