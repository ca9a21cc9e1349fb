/*
 * registers_avx2.c
 *		The register kernels for AVX2: 32 registers, or 8 SPARSE words, at a time.
 *
 * Bytes shuffle only within 16-byte halves, so each half is loaded or stored by itself. PDEP and
 * PEXT are avoided: they take hundreds of cycles on AMD before Zen 3.
 */
#include "core/kernels/register_scalar.h"

#ifdef HLC_HAVE_X86
#include <immintrin.h>

#define TARGET HLC_AVX2
#define LANES 32

typedef __m256i Vector;

PRIMITIVE Vector
load(const uint8_t *bytes)
{
	return _mm256_loadu_si256((const __m256i_u *) bytes);
}

PRIMITIVE void
store(uint8_t *bytes, Vector vector)
{
	_mm256_storeu_si256((__m256i_u *) bytes, vector);
}

#include "core/kernels/register_shuffles.h"

PRIMITIVE Vector
load_halves(const uint8_t *low, const uint8_t *high)
{
	return _mm256_loadu2_m128i((const __m128i_u *) high, (const __m128i_u *) low);
}

/* Where the two overlap, the high half wins. */
PRIMITIVE void
store_halves(uint8_t *low, uint8_t *high, Vector vector)
{
	_mm_storeu_si128((__m128i_u *) low, _mm256_castsi256_si128(vector));
	_mm_storeu_si128((__m128i_u *) high, _mm256_extracti128_si256(vector, 1));
}

PRIMITIVE Vector
each_half(uint64_t low, uint64_t high)
{
	return _mm256_broadcastsi128_si256(_mm_set_epi64x((long long) high, (long long) low));
}

PRIMITIVE __m128i
load_half_within(const uint8_t *bytes, size_t offset, size_t size)
{
	return _mm_insert_epi64(_mm_cvtsi64_si128((long long) load_word_within(bytes, offset, size)),
							(long long) load_word_within(bytes, offset + 8, size), 1);
}

/* By halves: GCC 12 crashes on a vector that is made from four words and then taken apart. */
PRIMITIVE Vector
load_first(const uint8_t *bytes, size_t size)
{
	return _mm256_set_m128i(load_half_within(bytes, 16, size), load_half_within(bytes, 0, size));
}

/* Brings every second field to the upper byte of a 16-bit lane. */
typedef struct Extractor
{
	Vector bytes;	   /* the byte with the field's lowest bit, under the next more significant */
	Vector multiplier; /* shifts that bit to bit 8 */
} Extractor;

PRIMITIVE Extractor
extractor(int first_field, int width, BitOrder order)
{
	Vector fields = each_half(UINT64_C(0x0006000400020000), UINT64_C(0x000e000c000a0008));
	int first_bit = first_field * width + (order == MSB_FIRST ? width - 1 : 0);
	Vector lowest_bits =
		_mm256_add_epi16(_mm256_mullo_epi16(fields, _mm256_set1_epi16((short) width)),
						 _mm256_set1_epi16((short) first_bit));
	Vector bytes = _mm256_mullo_epi16(_mm256_srli_epi16(lowest_bits, 3), _mm256_set1_epi16(0x0101));
	uint64_t powers = UINT64_C(0x8040201008040201);
	Vector half_multiplier =
		_mm256_shuffle_epi8(each_half(order == MSB_FIRST ? powers : __builtin_bswap64(powers), 0),
							(lowest_bits & _mm256_set1_epi16(7)) | _mm256_set1_epi16(0x0800));

	return (Extractor){
		_mm256_add_epi16(bytes, _mm256_set1_epi16(order == MSB_FIRST ? -0x0100 : 0x0100)),
		_mm256_slli_epi16(half_multiplier, 1)};
}

PRIMITIVE Vector
extract(Vector packed, const Extractor *layout)
{
	return _mm256_mullo_epi16(_mm256_shuffle_epi8(packed, layout->bytes), layout->multiplier);
}

typedef struct Unpacker
{
	int half_size;
	Extractor even;
	Extractor odd;
	Vector field_mask;
} Unpacker;

PRIMITIVE Unpacker
unpacker(int width, BitOrder order)
{
	return (Unpacker){2 * width, extractor(0, width, order), extractor(1, width, order),
					  _mm256_set1_epi8((char) ((1 << width) - 1))};
}

PRIMITIVE Vector
load_fields(const uint8_t *bytes, const Unpacker *layout)
{
	Vector packed = load_halves(bytes, bytes + layout->half_size);
	Vector even = _mm256_srli_epi16(extract(packed, &layout->even), 8);
	Vector odd = extract(packed, &layout->odd) & _mm256_set1_epi16(-0x0100);

	return (even | odd) & layout->field_mask;
}

/* Multiplications join neighbours three times over, the earlier above the later. */
typedef struct Packer
{
	BitOrder order;
	int half_size;
	Vector pairs;
	Vector fours;
	Vector eights;
	Vector bytes; /* collects those that hold fields after that */
} Packer;

PRIMITIVE Packer
packer(int width, BitOrder order)
{
	return (Packer){order,
					2 * width,
					_mm256_set1_epi16((short) (1 << 8 | 1 << width)),
					_mm256_set1_epi32(1 << 16 | 1 << 2 * width),
					_mm256_set1_epi64x(1 << 4 * width),
					each_half(filled_bytes(0, width, order), filled_bytes(1, width, order))};
}

PRIMITIVE Vector
reverse_each_word(Vector vector)
{
	return _mm256_shuffle_epi8(vector,
							   each_half(DESCENDING_BYTES, DESCENDING_BYTES + 8 * HLC_EACH_BYTE));
}

PRIMITIVE void
store_fields(uint8_t *bytes, Vector fields, const Packer *layout)
{
	if (layout->order == LSB_FIRST)
		fields = reverse_each_word(fields);
	fields = _mm256_madd_epi16(_mm256_maddubs_epi16(layout->pairs, fields), layout->fours);
	fields = _mm256_mul_epu32(fields, layout->eights) | _mm256_srli_epi64(fields, 32);
	store_halves(bytes, bytes + layout->half_size, _mm256_shuffle_epi8(fields, layout->bytes));
}

#define max_lanes _mm256_max_epu8

PRIMITIVE Vector
reduce_by(Vector vector, int amount)
{
	return _mm256_subs_epu8(vector, _mm256_set1_epi8((char) amount));
}

PRIMITIVE Vector
zero_lanes(Vector vector)
{
	return _mm256_cmpeq_epi8(vector, _mm256_setzero_si256());
}

PRIMITIVE Vector
keep_below(Vector vector, int limit)
{
	return vector & zero_lanes(reduce_by(vector, limit - 1));
}

PRIMITIVE uint64_t
mask_lanes(Vector vector)
{
	return ~(uint32_t) _mm256_movemask_epi8(zero_lanes(vector));
}

PRIMITIVE bool
any_at_least(Vector vector, int limit)
{
	return mask_lanes(reduce_by(vector, limit - 1)) != 0;
}

PRIMITIVE uint32_t
count_lanes(Vector vector)
{
	return (uint32_t) __builtin_popcountll(mask_lanes(vector));
}

/* Each of a weight's 4 bytes is looked up and summed by itself, the most significant first. */
typedef struct Weights
{
	Vector of_byte[4];
} Weights;

PRIMITIVE void
add_weights(Weights *weights, Vector levels)
{
	const uint64_t halvings = UINT64_C(0x0102040810204080);

#pragma GCC unroll 4
	for (int i = 0; i < 4; i++)
	{
		/* A table covers 16 levels. Others get an index with its high bit set, which gives 0. */
		Vector offsets = _mm256_sub_epi8(levels, _mm256_set1_epi8(i < 2 ? 1 : 17));
		Vector bytes =
			_mm256_shuffle_epi8(i % 2 == 0 ? each_half(halvings, 0) : each_half(0, halvings),
								_mm256_adds_epu8(offsets, _mm256_set1_epi8(0x70)));

		weights->of_byte[i] += _mm256_sad_epu8(bytes, _mm256_setzero_si256());
	}
}

PRIMITIVE uint64_t
total_weight(const Weights *weights)
{
	const Vector *sums = weights->of_byte;
	Vector total = (sums[0] << 24) + (sums[1] << 16) + (sums[2] << 8) + sums[3];

	return (uint64_t) (total[0] + total[1] + total[2] + total[3]);
}

#include "core/kernels/register_loops.h"

PRIMITIVE bool
unpack_lane_cells(HlcCell *cells, const uint8_t *packed, size_t count, int log2m, int width)
{
	int bits = log2m + width;
	Vector starts = _mm256_add_epi32(
		_mm256_mullo_epi16(_mm256_setr_epi32(0, 1, 2, 3, 0, 1, 2, 3), _mm256_set1_epi32(bits)),
		_mm256_set_m128i(_mm_set1_epi32(bits_before_half(1, bits)), _mm_setzero_si128()));
	Vector big_endian = _mm256_add_epi32(
		_mm256_mullo_epi32(_mm256_srli_epi32(starts, 3), _mm256_set1_epi32(0x01010101)),
		_mm256_set1_epi32(0x00010203));
	Vector bits_before = starts & _mm256_set1_epi32(7);
	Vector rotated = _mm256_set1_epi32(-1);
	Vector valid = rotated;

	for (size_t at = 0; at < count; at += CELL_LANES, packed += bits)
	{
		Vector bytes = _mm256_shuffle_epi8(load_halves(packed, packed + bits / 2), big_endian);
		Vector topmost = _mm256_sllv_epi32(bytes, bits_before);
		Vector columns = _mm256_srlv_epi32(topmost, _mm256_set1_epi32(32 - log2m));
		Vector levels = _mm256_srlv_epi32(topmost, _mm256_set1_epi32(32 - bits)) &
						_mm256_set1_epi32((1 << width) - 1);
		Vector carried = rotated;

		rotated = _mm256_permutevar8x32_epi32(columns, _mm256_setr_epi32(7, 0, 1, 2, 3, 4, 5, 6));
		valid &= _mm256_cmpgt_epi32(columns, _mm256_blend_epi32(rotated, carried, 1)) &
				 _mm256_cmpgt_epi32(levels, _mm256_setzero_si256());
		store((uint8_t *) (cells + at), _mm256_slli_epi32(columns, 8) | levels);
	}
	return _mm256_movemask_epi8(valid) == -1;
}

/*
 * Words join in pairs, and each half's two pairs shift to the top of its 128 bits. The second pair
 * may straddle the two 64-bit lanes; a shift by a negative count, or by 64 or more, gives zero.
 */
PRIMITIVE void
pack_lane_cells(uint8_t *packed, const HlcCell *cells, size_t count, int bits, int width)
{
	int before = bits_before_half(1, bits);
	Vector room = _mm256_setr_epi64x(64, 128, 64 - before, 128 - before);
	Vector first_left = room - each_half(2 * (uint64_t) bits, 0);
	Vector second_left = room - _mm256_set1_epi64x(4 * bits);

	for (size_t at = 0; at < count; at += CELL_LANES, packed += bits)
	{
		Vector some = load((const uint8_t *) (cells + at));
		Vector words = _mm256_sllv_epi32(_mm256_srli_epi32(some, 8), _mm256_set1_epi32(width)) |
					   (some & _mm256_set1_epi32(0xff));
		Vector pairs =
			_mm256_mul_epu32(words, _mm256_set1_epi64x(1 << bits)) | _mm256_srli_epi64(words, 32);
		Vector second = _mm256_unpackhi_epi64(pairs, pairs);
		Vector joined = _mm256_sllv_epi64(pairs, first_left) |
						_mm256_sllv_epi64(second, second_left) |
						_mm256_srlv_epi64(second, -second_left);

		store_halves(packed, packed + bits / 2, reverse_each_word(joined));
		mend_shared_byte(packed, cells + at, bits, width);
	}
}

const HlcRegisterKernels hlc_register_kernels_avx2 = {
	REGISTER_LOOPS, .sum = sum, .unpack_cells = unpack_cells, .pack_cells = pack_cells};

#endif
