/*
 * registers_portable.c
 *		The register kernels in plain C: a 64-bit word serves as a vector of 8 registers.
 */
#include "core/kernels/register_scalar.h"

#define TARGET
#define LANES 8

#define HIGH_BITS (0x80 * HLC_EACH_BYTE)

/* Lane 0 is the least significant byte. */
typedef uint64_t Vector;

PRIMITIVE Vector
load(const uint8_t *bytes)
{
	return hlc_load_le64(bytes);
}

PRIMITIVE void
store(uint8_t *bytes, Vector vector)
{
	hlc_store_le64(bytes, vector);
}

#define load_first hlc_load_le_short
#define store_first store_le_short
#define list_block list_block_scalar

/* Fields move apart, or together, in three steps: by fours, by pairs and singly. */
typedef struct Layout
{
	int width;
	BitOrder order;
	uint64_t fours; /* the low 4 fields of the word */
	uint64_t pairs; /* the low 2 fields of each half */
	uint64_t ones;	/* the low field of each quarter */
} Unpacker, Packer;

PRIMITIVE Unpacker
unpacker(int width, BitOrder order)
{
	return (Unpacker){width, order, (UINT64_C(1) << 4 * width) - 1,
					  ((UINT64_C(1) << 2 * width) - 1) * UINT64_C(0x0000000100000001),
					  ((UINT64_C(1) << width) - 1) * UINT64_C(0x0001000100010001)};
}

#define packer unpacker

/* In each group of 2 * half bits, moves the second `bits` bits up to the upper half. */
PRIMITIVE uint64_t
split(uint64_t word, uint64_t lower, int bits, int half)
{
	return (word & lower) | (word >> bits & lower) << half;
}

PRIMITIVE uint64_t
join(uint64_t word, uint64_t lower, int bits, int half)
{
	return (word & lower) | (word >> half & lower) << bits;
}

PRIMITIVE Vector
load_fields(const uint8_t *bytes, const Unpacker *layout)
{
	int width = layout->width;
	uint64_t word =
		layout->order == MSB_FIRST ? hlc_load_be64(bytes) >> (64 - 8 * width) : load(bytes);

	word = split(word, layout->fours, 4 * width, 32);
	word = split(word, layout->pairs, 2 * width, 16);
	word = split(word, layout->ones, width, 8);
	return layout->order == MSB_FIRST ? __builtin_bswap64(word) : word;
}

PRIMITIVE void
store_fields(uint8_t *bytes, Vector fields, const Packer *layout)
{
	int width = layout->width;
	uint64_t word = layout->order == MSB_FIRST ? __builtin_bswap64(fields) : fields;

	word = join(word, layout->ones, width, 8);
	word = join(word, layout->pairs, 2 * width, 16);
	word = join(word, layout->fours, 4 * width, 32);
	if (layout->order == MSB_FIRST)
		hlc_store_be64(bytes, word << (64 - 8 * width));
	else
		store(bytes, word);
}

/* All ones in each lane whose high bit is set. */
PRIMITIVE Vector
widen_high_bits(Vector vector)
{
	return ((vector & HIGH_BITS) >> 7) * 0xff;
}

/* Sets the high bit of each lane that is at least `limit`, which is under 128. */
PRIMITIVE Vector
at_least(Vector vector, int limit)
{
	return ((vector | HIGH_BITS) - (uint64_t) limit * HLC_EACH_BYTE) | vector;
}

PRIMITIVE Vector
max_lanes(Vector a, Vector b)
{
	/* The low 7 bits decide where the high bits agree. */
	Vector low_at_least = (a | HIGH_BITS) - (b & ~HIGH_BITS);
	Vector differing = a ^ b;

	return b ^ (differing & widen_high_bits((a & differing) | (low_at_least & ~differing)));
}

PRIMITIVE bool
any_at_least(Vector vector, int limit)
{
	return (at_least(vector, limit) & HIGH_BITS) != 0;
}

PRIMITIVE Vector
keep_below(Vector vector, int limit)
{
	return vector & ~widen_high_bits(at_least(vector, limit));
}

PRIMITIVE Vector
reduce_by(Vector vector, int amount)
{
	Vector amounts = (uint64_t) amount * HLC_EACH_BYTE;

	return max_lanes(vector, amounts) - amounts;
}

PRIMITIVE Vector
one_if_nonzero(Vector vector)
{
	return at_least(vector, 1) >> 7 & HLC_EACH_BYTE;
}

/* Both multiplications collect the lanes in the top byte. */
PRIMITIVE uint32_t
count_lanes(Vector vector)
{
	return (uint32_t) (one_if_nonzero(vector) * HLC_EACH_BYTE >> 56);
}

PRIMITIVE uint64_t
mask_lanes(Vector vector)
{
	return one_if_nonzero(vector) * UINT64_C(0x0102040810204080) >> 56;
}

typedef uint64_t Weights;

#define HALVINGS(first)                                                                            \
	(first), (first) / 2, (first) / 4, (first) / 8, (first) / 16, (first) / 32, (first) / 64,      \
		(first) / 128

PRIMITIVE void
add_weights(Weights *weights, Vector levels)
{
	static const uint64_t weight_of[HLC_MAX_LEVEL] = {0, HALVINGS(1U << 31), HALVINGS(1U << 23),
													  HALVINGS(1U << 15), HALVINGS(1U << 7)};

#pragma GCC unroll 8
	for (int i = 0; i < LANES; i++)
		*weights += weight_of[(uint8_t) (levels >> 8 * i)];
}

PRIMITIVE uint64_t
total_weight(const Weights *weights)
{
	return *weights;
}

#include "core/kernels/register_loops.h"

static bool
unpack_cells(HlcCell *cells, const uint8_t *packed, size_t count, int log2m, int width)
{
	return unpack_cells_from(0, cells, packed, count, log2m, width);
}

const HlcRegisterKernels hlc_register_kernels_portable = {
	REGISTER_LOOPS, .unpack_cells = unpack_cells, .pack_cells = pack_cells_scalar};
