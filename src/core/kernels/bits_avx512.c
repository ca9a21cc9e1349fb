/*
 * bits_avx512.c
 *		The bit kernels for AVX-512: sixteen list entries at a time.
 */
#define TOKEN_LANES 8
#include "core/kernels/bits_scalar.h"

#ifdef HLC_HAVE_X86

#include <immintrin.h>

#define LANES _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)

HLC_AVX512 static inline __m512i
splat(uint32_t value)
{
	return _mm512_set1_epi32((int) value);
}

/* The first `count` lanes, or all. */
HLC_AVX512 static inline uint64_t
first_lanes(size_t count)
{
	return _bzhi_u64(UINT64_MAX, (unsigned) HLC_MIN(count, 64));
}

HLC_AVX512 static inline __m512i
prefix_sums(__m512i sums)
{
	__m512i zero = _mm512_setzero_si512();

	sums = _mm512_add_epi32(sums, _mm512_slli_epi64(sums, 32));
	sums = _mm512_add_epi32(sums, _mm512_maskz_shuffle_epi32(0xCCCC, sums, _MM_PERM_BBBB));
	sums = _mm512_add_epi32(
		sums, _mm512_alignr_epi32(_mm512_shuffle_epi32(sums, _MM_PERM_DDDD), zero, 12));
	return _mm512_add_epi32(
		sums, _mm512_alignr_epi32(_mm512_shuffle_epi32(sums, _MM_PERM_DDDD), zero, 8));
}

HLC_AVX512 static inline __m512i
last_lane(__m512i vector)
{
	return _mm512_permutexvar_epi32(splat(15), vector);
}

HLC_AVX512 static size_t
count_bits(const uint8_t *bytes, size_t size)
{
	__m512i ones = _mm512_setzero_si512();
	size_t i = 0;

	for (; i + 64 <= size; i += 64)
		ones = _mm512_add_epi64(ones, _mm512_popcnt_epi64(_mm512_loadu_si512(bytes + i)));
	return (size_t) _mm512_reduce_add_epi64(ones) + scalar_count(bytes + i, size - i);
}

HLC_AVX512 static size_t
merge_bits(uint8_t *target, const uint8_t *source, size_t size)
{
	__m512i ones = _mm512_setzero_si512();
	size_t i = 0;

	for (; i + 64 <= size; i += 64)
	{
		__m512i bits = _mm512_loadu_si512(source + i);

		ones = _mm512_add_epi64(ones, _mm512_popcnt_epi64(bits));
		_mm512_storeu_si512(target + i, _mm512_or_si512(bits, _mm512_loadu_si512(target + i)));
	}
	return (size_t) _mm512_reduce_add_epi64(ones) + scalar_merge(target + i, source + i, size - i);
}

HLC_AVX512 static inline void
store_offsets(uint32_t *positions, __m128i offsets, __m512i base)
{
	_mm512_storeu_si512(positions, _mm512_add_epi32(base, _mm512_cvtepu8_epi32(offsets)));
}

HLC_AVX512 static size_t
list_bits(uint32_t *positions, size_t wanted, const uint8_t *bytes, size_t words, uint64_t flip)
{
	__m512i indexes =
		_mm512_add_epi32(_mm512_mullo_epi32(LANES, splat(0x04040404)), splat(0x03020100));
	__m512i base = _mm512_setzero_si512();
	size_t found = 0;

	for (size_t i = 0; i < words && found < wanted; i++, base = _mm512_add_epi32(base, splat(64)))
	{
		uint64_t word = hlc_load_le64(bytes + 8 * i) ^ flip;
		size_t ones = (size_t) __builtin_popcountll(word);

		__m512i offsets = _mm512_mask_compress_epi8(indexes, word, indexes);

		store_offsets(positions + found, _mm512_castsi512_si128(offsets), base);

		/* This predicts well: it is rare in a listed plane, and usual among quotients. */
		if (ones > 16)
		{
			store_offsets(positions + found + 16, _mm512_extracti32x4_epi32(offsets, 1), base);
			store_offsets(positions + found + 32, _mm512_extracti32x4_epi32(offsets, 2), base);
			if (ones > 48)
				store_offsets(positions + found + 48, _mm512_extracti32x4_epi32(offsets, 3), base);
		}
		found += ones;
	}
	return found;
}

HLC_AVX512 static void
set_bits(uint8_t *bytes, const uint32_t *positions, size_t count)
{
	scalar_set(bytes, positions, count);
}

HLC_AVX512 static void
paint_bytes(uint8_t *target, const uint8_t *bytes, size_t size, uint8_t value)
{
	size_t i = 0;

	for (; i + 8 <= size; i += 8)
		_mm512_mask_storeu_epi8(target + 8 * i, hlc_load_le64(bytes + i),
								_mm512_set1_epi8((char) value));
	scalar_paint(target + 8 * i, bytes + i, size - i, value);
}

HLC_AVX512 static void
join_gaps(uint32_t *positions, const uint32_t *stops, const uint8_t *stream, const HlcGapList *list)
{
	uint32_t count = list->count;
	uint32_t width = list->width;
	const uint8_t *remainders = stream + list->remainder_bit / 8;

	/* Sixteen remainders are whole bytes, so each lane always finds its own in the same place. */
	__m512i bits =
		_mm512_add_epi32(_mm512_mullo_epi16(LANES, splat(width)), splat(list->remainder_bit % 8));
	__m512i gather = _mm512_add_epi32(
		_mm512_mullo_epi32(_mm512_srli_epi32(bits, 3), splat(0x01010101)), splat(0x03020100));
	__m512i shifts = _mm512_and_si512(bits, splat(7));
	__m512i mask = splat((1U << width) - 1);
	__m512i bare_stops = _mm512_add_epi32(LANES, splat(list->quotient_bit));
	__m512i origins = _mm512_add_epi32(LANES, splat(list->origin));

	for (uint32_t i = 0; i < count; i += 16, remainders += 2 * width)
	{
		__m512i fields = _mm512_permutexvar_epi8(gather, _mm512_loadu_si512(remainders));
		__m512i sums = prefix_sums(_mm512_and_si512(_mm512_srlv_epi32(fields, shifts), mask));
		__m512i quotients = _mm512_sub_epi32(_mm512_loadu_si512(stops + i), bare_stops);

		_mm512_storeu_si512(positions + i,
							_mm512_add_epi32(_mm512_add_epi32(origins, sums),
											 _mm512_sllv_epi32(quotients, splat(width))));
		origins = _mm512_add_epi32(origins, _mm512_add_epi32(last_lane(sums), splat(16)));
		bare_stops = _mm512_add_epi32(bare_stops, splat(16));
	}
}

HLC_AVX512 static void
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
	uint64_t mask = ((1U << width) - 1) * HLC_EACH_BYTE;
	__m512i previous = splat(list->origin - 1);
	__m512i bare_stops = _mm512_add_epi32(LANES, splat(list->quotient_bit));

	for (uint32_t i = 0; i < count; i += 16)
	{
		__m512i current = _mm512_loadu_si512(positions + i);
		__m512i gaps = _mm512_maskz_sub_epi32((__mmask16) first_lanes(count - i),
											  _mm512_sub_epi32(current, splat(1)),
											  _mm512_alignr_epi32(current, previous, 15));
		__m512i sums = prefix_sums(_mm512_srlv_epi32(gaps, splat(width)));
		__m128i low = _mm512_cvtepi32_epi8(gaps);

		hlc_write_bits(&writer, _pext_u64((uint64_t) _mm_cvtsi128_si64(low), mask), 8 * width);
		hlc_write_bits(&writer, _pext_u64((uint64_t) _mm_extract_epi64(low, 1), mask), 8 * width);
		_mm512_storeu_si512(stops + i, _mm512_add_epi32(bare_stops, sums));
		bare_stops = _mm512_add_epi32(bare_stops, _mm512_add_epi32(last_lane(sums), splat(16)));
		previous = current;
	}
}

HLC_AVX512 static bool
join_tokens(uint64_t *tokens, const uint32_t *positions, const uint32_t *stops, size_t count,
			int log2m)
{
	return scalar_join_tokens(tokens, positions, stops, count, log2m);
}

HLC_AVX512 static size_t
locate_cells(uint32_t *positions, const uint64_t *hashes, size_t count, int log2m, int full,
			 int *planes)
{
	__m512i zero = _mm512_setzero_si512();
	__m512i column_bits = _mm512_set1_epi64(log2m);
	__m512i column_mask = _mm512_set1_epi64((1 << log2m) - 1);
	__m512i full_levels = _mm512_set1_epi64(full);
	__m512i all_levels = zero;
	size_t found = 0;

	for (size_t i = 0; i < count; i += 8)
	{
		__m512i hash = _mm512_maskz_loadu_epi64((__mmask8) first_lanes(count - i), hashes + i);
		__m512i rest = _mm512_srlv_epi64(hash, column_bits);
		__m512i level =
			_mm512_srlv_epi64(_mm512_and_si512(rest, _mm512_sub_epi64(zero, rest)), full_levels);
		__m512i plane = _mm512_sub_epi64(_mm512_set1_epi64(63), _mm512_lzcnt_epi64(level));
		__m256i cells = _mm512_cvtepi64_epi32(_mm512_or_si512(_mm512_sllv_epi64(plane, column_bits),
															  _mm512_and_si512(hash, column_mask)));
		__mmask8 kept = _mm512_test_epi64_mask(level, level);

		_mm256_storeu_si256((__m256i *) (positions + found),
							_mm256_mask_compress_epi32(cells, kept, cells));
		found += (size_t) __builtin_popcount(kept);
		all_levels = _mm512_or_si512(all_levels, level);
	}
	*planes = hlc_bit_length((uint64_t) _mm512_reduce_or_epi64(all_levels));
	return found;
}

const HlcBitKernels hlc_bit_kernels_avx512 = {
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
