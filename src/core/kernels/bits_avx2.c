/*
 * bits_avx2.c
 *		The bit kernels for AVX2: eight list entries at a time, and no pdep or pext, which are slow
 *		on AMD before Zen 3.
 */
#define TOKEN_LANES 8
#include "core/kernels/bits_scalar.h"

#ifdef HLC_HAVE_X86

#include <immintrin.h>

#define LANES _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7)

HLC_AVX2 static inline __m256i
splat(uint32_t value)
{
	return _mm256_set1_epi32((int) value);
}

HLC_AVX2 static inline __m256i
load(const void *source)
{
	return _mm256_loadu_si256(source);
}

HLC_AVX2 static inline void
store(void *target, __m256i vector)
{
	_mm256_storeu_si256(target, vector);
}

HLC_AVX2 static inline __m256i
prefix_sums(__m256i sums)
{
	sums = _mm256_add_epi32(sums, _mm256_slli_si256(sums, 4));
	sums = _mm256_add_epi32(sums, _mm256_slli_si256(sums, 8));

	__m256i halves = _mm256_shuffle_epi32(sums, 0xFF);

	return _mm256_add_epi32(sums, _mm256_permute2x128_si256(halves, halves, 0x08));
}

HLC_AVX2 static inline __m256i
last_lane(__m256i vector)
{
	return _mm256_permutevar8x32_epi32(vector, splat(7));
}

/* The set bits of each 64-bit lane. */
HLC_AVX2 static inline __m256i
popcounts(__m256i bits)
{
	__m256i table =
		_mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
	__m256i nibble = _mm256_set1_epi8(0x0F);
	__m256i low = _mm256_shuffle_epi8(table, _mm256_and_si256(bits, nibble));
	__m256i high = _mm256_shuffle_epi8(table, _mm256_and_si256(_mm256_srli_epi16(bits, 4), nibble));

	return _mm256_sad_epu8(_mm256_add_epi8(low, high), _mm256_setzero_si256());
}

HLC_AVX2 static inline size_t
total(__m256i sums)
{
	__m128i half = _mm_add_epi64(_mm256_castsi256_si128(sums), _mm256_extracti128_si256(sums, 1));

	return (size_t) (_mm_cvtsi128_si64(half) + _mm_extract_epi64(half, 1));
}

HLC_AVX2 static size_t
count_bits(const uint8_t *bytes, size_t size)
{
	__m256i ones = _mm256_setzero_si256();
	size_t i = 0;

	for (; i + 32 <= size; i += 32)
		ones = _mm256_add_epi64(ones, popcounts(load(bytes + i)));
	return total(ones) + scalar_count(bytes + i, size - i);
}

HLC_AVX2 static size_t
merge_bits(uint8_t *target, const uint8_t *source, size_t size)
{
	__m256i ones = _mm256_setzero_si256();
	size_t i = 0;

	for (; i + 32 <= size; i += 32)
	{
		__m256i bits = load(source + i);

		ones = _mm256_add_epi64(ones, popcounts(bits));
		store(target + i, _mm256_or_si256(bits, load(target + i)));
	}
	return total(ones) + scalar_merge(target + i, source + i, size - i);
}

HLC_AVX2 static inline void
list_byte(uint32_t *positions, uint8_t byte, uint32_t base)
{
	__m128i offsets = _mm_loadl_epi64((const __m128i *) &hlc_set_bits_of_byte[byte]);

	store(positions, _mm256_add_epi32(splat(base), _mm256_cvtepu8_epi32(offsets)));
}

HLC_AVX2 static size_t
list_bits(uint32_t *positions, size_t wanted, const uint8_t *bytes, size_t words, uint64_t flip)
{
	return list_by_bytes(positions, wanted, bytes, words, flip, list_byte);
}

HLC_AVX2 static void
set_bits(uint8_t *bytes, const uint32_t *positions, size_t count)
{
	scalar_set(bytes, positions, count);
}

HLC_AVX2 static void
paint_bytes(uint8_t *target, const uint8_t *bytes, size_t size, uint8_t value)
{
	__m256i spread = _mm256_setr_epi64x(0, HLC_EACH_BYTE, 2 * HLC_EACH_BYTE, 3 * HLC_EACH_BYTE);
	__m256i own_bit = _mm256_set1_epi64x((long long) BIT_OF_EACH_BYTE);
	size_t i = 0;

	for (; i + 4 <= size; i += 4)
	{
		__m256i bits = _mm256_shuffle_epi8(splat(hlc_load_le32(bytes + i)), spread);
		__m256i mask = _mm256_cmpeq_epi8(_mm256_and_si256(bits, own_bit), own_bit);

		store(target + 8 * i,
			  _mm256_blendv_epi8(load(target + 8 * i), _mm256_set1_epi8((char) value), mask));
	}
	scalar_paint(target + 8 * i, bytes + i, size - i, value);
}

HLC_AVX2 static void
join_gaps(uint32_t *positions, const uint32_t *stops, const uint8_t *stream, const HlcGapList *list)
{
	uint32_t count = list->count;
	uint32_t width = list->width;
	const uint8_t *remainders = stream + list->remainder_bit / 8;

	/* Eight remainders are whole bytes, so each lane always finds its own in the same place. */
	uint32_t upper = (list->remainder_bit % 8 + 4 * width) / 8;
	__m256i bits =
		_mm256_add_epi32(_mm256_mullo_epi16(LANES, splat(width)), splat(list->remainder_bit % 8));
	__m256i bytes = _mm256_sub_epi32(_mm256_srli_epi32(bits, 3),
									 _mm256_blend_epi32(splat(0), splat(upper), 0xF0));
	__m256i gather =
		_mm256_add_epi32(_mm256_mullo_epi32(bytes, splat(0x01010101)), splat(0x03020100));
	__m256i shifts = _mm256_and_si256(bits, splat(7));
	__m256i mask = splat((1U << width) - 1);
	__m256i bare_stops = _mm256_add_epi32(LANES, splat(list->quotient_bit));
	__m256i origins = _mm256_add_epi32(LANES, splat(list->origin));

	for (uint32_t i = 0; i < count; i += 8, remainders += width)
	{
		__m256i fields =
			_mm256_shuffle_epi8(_mm256_loadu2_m128i((const __m128i *) (remainders + upper),
													(const __m128i *) remainders),
								gather);
		__m256i sums = prefix_sums(_mm256_and_si256(_mm256_srlv_epi32(fields, shifts), mask));
		__m256i quotients = _mm256_sub_epi32(load(stops + i), bare_stops);

		store(positions + i, _mm256_add_epi32(_mm256_add_epi32(origins, sums),
											  _mm256_sllv_epi32(quotients, splat(width))));
		origins = _mm256_add_epi32(origins, _mm256_add_epi32(last_lane(sums), splat(8)));
		bare_stops = _mm256_add_epi32(bare_stops, splat(8));
	}
}

/* The low byte of each lane. */
HLC_AVX2 static inline uint64_t
narrow(__m256i lanes)
{
	__m256i bytes = _mm256_shuffle_epi8(lanes, splat(0x0C080400));

	return (uint64_t) _mm_cvtsi128_si64(
		_mm_unpacklo_epi32(_mm256_castsi256_si128(bytes), _mm256_extracti128_si256(bytes, 1)));
}

HLC_AVX2 static void
split_gaps(uint32_t *stops, const uint32_t *positions, uint8_t *stream, const HlcGapList *list)
{
	uint32_t count = list->count;
	uint32_t width = list->width;

	if (width > NARROW_WIDTH)
	{
		scalar_split_gaps(stops, positions, stream, list);
		return;
	}

	HlcBitWriter writer = hlc_bit_writer(stream, list->remainder_bit);
	__m256i rotation = _mm256_setr_epi32(7, 0, 1, 2, 3, 4, 5, 6);
	__m256i previous = splat(list->origin - 1);
	__m256i bare_stops = _mm256_add_epi32(LANES, splat(list->quotient_bit));

	for (uint32_t i = 0; i < count; i += 8)
	{
		__m256i current = load(positions + i);
		__m256i rotated = _mm256_permutevar8x32_epi32(current, rotation);
		__m256i gaps = _mm256_and_si256(_mm256_cmpgt_epi32(splat(count - i), LANES),
										_mm256_sub_epi32(_mm256_sub_epi32(current, splat(1)),
														 _mm256_blend_epi32(rotated, previous, 1)));
		__m256i sums = prefix_sums(_mm256_srlv_epi32(gaps, splat(width)));

		write_narrow_fields(&writer, narrow(_mm256_and_si256(gaps, splat((1U << width) - 1))),
							width);
		store(stops + i, _mm256_add_epi32(bare_stops, sums));
		bare_stops = _mm256_add_epi32(bare_stops, _mm256_add_epi32(last_lane(sums), splat(8)));
		previous = rotated;
	}
}

HLC_AVX2 static bool
join_tokens(uint64_t *tokens, const uint32_t *positions, const uint32_t *stops, size_t count,
			int log2m)
{
	return scalar_join_tokens(tokens, positions, stops, count, log2m);
}

HLC_AVX2 static size_t
locate_cells(uint32_t *positions, const uint64_t *hashes, size_t count, int log2m, int full,
			 int *planes)
{
	return scalar_locate(positions, hashes, count, log2m, full, planes);
}

const HlcBitKernels hlc_bit_kernels_avx2 = {
	.count = count_bits,
	.merge = merge_bits,
	.list = list_bits,
	.set = set_bits,
	.paint = paint_bytes,
	.join_gaps = join_gaps,
	.split_gaps = split_gaps,
	.join_tokens = join_tokens,
	.locate = locate_cells,
};

#endif
