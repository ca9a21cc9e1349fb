/*
 * bits.h
 *		Kernels over arrays of bits, and over the gaps between their set bits.
 *
 * Bit i is bit i % 8 of byte i / 8. No kernel needs alignment. Those that work on lists go a whole
 * vector at a time, so each list needs HLC_LIST_SLACK spare entries after it, and each bit stream
 * HLC_STREAM_SLACK spare bytes.
 */
#ifndef HLC_KERNELS_BITS_H
#define HLC_KERNELS_BITS_H

#include "core/base/bytes.h"
#include "core/kernels/isa.h"

#define HLC_LIST_SLACK 80
#define HLC_STREAM_SLACK 64

/* A kernel's output list may start this many entries before its input, in the same array. */
#define HLC_LIST_LEAD 16

/*
 * Where a list of ascending positions lies in a bit stream. Each gap between positions is split
 * into a remainder of `width` bits and a quotient in unary; the one bit that closes a quotient is
 * its stop.
 */
typedef struct HlcGapList
{
	uint32_t count;			/* at least 1 */
	uint32_t width;			/* 1 to 25 */
	uint32_t origin;		/* the lowest possible position */
	uint32_t remainder_bit; /* where the remainders start */
	uint32_t quotient_bit;	/* where the quotients start, counted as the stops are */
} HlcGapList;

typedef struct HlcBitKernels
{
	size_t (*count)(const uint8_t *bytes, size_t size);

	/* ORs `source` into `target`, and counts the set bits of `source`. */
	size_t (*merge)(uint8_t *target, const uint8_t *source, size_t size);

	/*
	 * Lists the set bits of 64-bit words, each XORed with `flip`, and returns how many. Stops
	 * after the word that brings the list to `wanted` entries.
	 */
	size_t (*list)(uint32_t *positions, size_t wanted, const uint8_t *bytes, size_t words,
				   uint64_t flip);

	void (*set)(uint8_t *bytes, const uint32_t *positions, size_t count);

	/* Writes `value` to byte i of `target` wherever bit i is set. */
	void (*paint)(uint8_t *target, const uint8_t *bytes, size_t size, uint8_t value);

	/* From remainders and stops to positions, modulo 2^32. */
	void (*join_gaps)(uint32_t *positions, const uint32_t *stops, const uint8_t *stream,
					  const HlcGapList *list);

	/* The reverse. The stream must be zero from the list's remainders on. */
	void (*split_gaps)(uint32_t *stops, const uint32_t *positions, uint8_t *stream,
					   const HlcGapList *list);

	/*
	 * Token i is the column positions[i] - i, of `log2m` bits, and above it the stream's bits after
	 * stops[i - 1], up to stops[i]. Returns false, and leaves them to the caller, if they are few,
	 * a column repeats or a stop does not fit. It reads stops[-1], and positions[count] must be 0.
	 */
	bool (*join_tokens)(uint64_t *tokens, const uint32_t *positions, const uint32_t *stops,
						size_t count, int log2m);

	/*
	 * Lists the hashes' cells as positions in the planes above level `full`, leaving out the
	 * others, and returns how many. Sets `planes` to the number of planes that they need.
	 */
	size_t (*locate)(uint32_t *positions, const uint64_t *hashes, size_t count, int log2m, int full,
					 int *planes);
} HlcBitKernels;

HLC_DECLARE_KERNELS(HlcBitKernels, hlc_bit_kernels);

#define hlc_bit_kernels() HLC_KERNELS(hlc_bit_kernels)

/* The indexes of each byte's set bits, one to a byte from the lowest up. */
extern const uint64_t hlc_set_bits_of_byte[256];

/* The first `size` bytes, of which at most 8 are read, as a little-endian word. */
static inline uint64_t
hlc_load_up_to_8(const uint8_t *bytes, size_t size)
{
	return size >= 8 ? hlc_load_le64(bytes) : hlc_load_le_short(bytes, size);
}

static inline uint64_t
hlc_low_bits(uint64_t word, unsigned width)
{
	return word & ((UINT64_C(1) << width) - 1);
}

static inline bool
hlc_bit_is_set(const uint8_t *bytes, size_t bit)
{
	return bytes[bit / 8] >> bit % 8 & 1;
}

static inline void
hlc_set_bit(uint8_t *bytes, size_t bit)
{
	bytes[bit / 8] |= (uint8_t) (1U << bit % 8);
}

/* Appends fields to a stream that is zero from there on, and has 8 spare bytes. */
typedef struct HlcBitWriter
{
	uint8_t *next;
	uint64_t pending;
	unsigned pending_bits;
} HlcBitWriter;

static inline HlcBitWriter
hlc_bit_writer(uint8_t *stream, size_t bit)
{
	return (HlcBitWriter){stream + bit / 8, stream[bit / 8], bit % 8};
}

/* The field must fit its width, of at most 56. */
static inline void
hlc_write_bits(HlcBitWriter *writer, uint64_t field, unsigned width)
{
	writer->pending |= field << writer->pending_bits;
	writer->pending_bits += width;
	hlc_store_le64(writer->next, writer->pending);
	writer->next += writer->pending_bits / 8;
	writer->pending >>= writer->pending_bits & 56;
	writer->pending_bits %= 8;
}

#endif
