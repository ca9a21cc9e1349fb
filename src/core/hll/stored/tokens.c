/*
 * tokens.c
 *		The stored body of a small bitmap: the count, one list of columns, and the levels in unary.
 *
 * Columns may repeat, so the list holds each column plus its index, which strictly ascends.
 */
#include "core/hll/stored/tokens.h"

#include "core/base/sort.h"
#include "core/hll/stored/gaps.h"

/* A token's depth is the number of zeros above its column: its level less 1, or this at level 0. */
#define MAX_DEPTH (64 - HLC_TOKEN_LOG2M)

#define COUNT_BITS 14

static HlcGapLayout
layout_of(uint32_t count)
{
	uint32_t remainder_bit = 2 * (uint32_t) hlc_bit_length(count) - 1;
	uint32_t quotient_bit = remainder_bit + count * hlc_gap_width(count, HLC_TOKEN_LOG2M);

	return (HlcGapLayout){
		.remainder_bit = remainder_bit,
		.quotient_bit = quotient_bit,
		.max_bits = quotient_bit + count * (HLC_MAX_QUOTIENT_BITS + MAX_DEPTH + 1),
		.stops = 2 * count,
	};
}

/* The count is an Elias gamma code: the number of bits below its highest in unary, then those. */
HlcStatus
hlc_tokens_open(HlcView *view)
{
	uint64_t bits = hlc_peek_bits(view->body, view->body_size, 0);

	if (view->body_size < 4)
		return HLC_TRUNCATED;
	if (hlc_low_bits(bits, COUNT_BITS) == 0)
		return HLC_BAD_COUNT;

	unsigned width = (unsigned) __builtin_ctzll(bits);

	view->count = 1U << width | (uint32_t) hlc_low_bits(bits >> (width + 1), width);

	HlcGapLayout layout = layout_of(view->count);

	if (view->body_size < hlc_bytes_for_bits(layout.quotient_bit + layout.stops))
		return HLC_TRUNCATED;
	return HLC_OK;
}

/* `lowest_key` starts at 0, and keeps the tokens in order. */
static inline HlcStatus
make_token(uint64_t column, uint32_t depth, uint64_t *lowest_key, uint64_t *token)
{
	uint64_t key = column << 8 | depth;

	if (depth > MAX_DEPTH)
		return HLC_BAD_REGISTER;
	if (key < *lowest_key)
		return HLC_UNSORTED;
	*lowest_key = key + 1;
	*token = column | UINT64_C(1) << HLC_TOKEN_LOG2M << depth;
	return HLC_OK;
}

static HlcStatus
read_tokens(HlcGapCoder *coder, uint32_t count, uint64_t *tokens)
{
	uint64_t lowest_key = 0;

	HLC_TRY(hlc_gaps_read(coder, count, hlc_gap_width(count, HLC_TOKEN_LOG2M), 0,
						  (1U << HLC_TOKEN_LOG2M) + count - 1));
	coder->first_output[count] = 0;
	if (coder->kernels->join_tokens(tokens, coder->first_output, coder->input, count,
									HLC_TOKEN_LOG2M))
	{
		coder->list.quotient_bit = coder->input[count - 1] + 1;
		return HLC_OK;
	}
	for (uint32_t i = 0; i < count; i++)
		HLC_TRY(make_token(coder->first_output[i] - i, hlc_gaps_read_unary(coder), &lowest_key,
						   &tokens[i]));
	return HLC_OK;
}

/*
 * Most sketches are tiny, and when all the stops are in one word, the kernels take longer to start
 * than this takes to finish. Returns false for any other body, and for any that is not valid.
 */
static inline bool
read_few_tokens(const HlcView *view, HlcGapLayout layout, uint64_t *tokens)
{
	size_t unary_bits = view->body_size * 8 - layout.quotient_bit;
	uint64_t stops = hlc_peek_bits(view->body, view->body_size, layout.quotient_bit);
	uint32_t width = hlc_gap_width(view->count, HLC_TOKEN_LOG2M);
	uint64_t remainders = 0;
	uint64_t lowest_key = 0;
	uint32_t next_bit = 0;

	if (unary_bits > HLC_PEEK_BITS || unary_bits - (size_t) hlc_bit_length(stops) >= 8)
		return false;
	for (uint32_t i = 0; i < view->count; i++, stops &= stops - 1)
	{
		if (stops == 0)
			return false;
		next_bit = (uint32_t) __builtin_ctzll(stops) + 1;
		remainders += hlc_low_bits(
			hlc_peek_bits(view->body, view->body_size, layout.remainder_bit + i * width), width);
		tokens[i] = ((uint64_t) (next_bit - 1 - i) << width) + remainders;
	}
	for (uint32_t i = 0; i < view->count; i++, stops &= stops - 1)
	{
		if (stops == 0 || tokens[i] >> HLC_TOKEN_LOG2M != 0)
			return false;

		uint32_t depth = (uint32_t) __builtin_ctzll(stops) - next_bit;

		if (make_token(tokens[i], depth, &lowest_key, &tokens[i]) != HLC_OK)
			return false;
		next_bit += depth + 1;
	}
	return stops == 0;
}

HlcStatus
hlc_tokens_read(const HlcView *view, uint64_t *tokens)
{
	HlcGapLayout layout = layout_of(view->count);
	HlcGapCoder coder;

	if (read_few_tokens(view, layout, tokens))
		return HLC_OK;
	HLC_TRY(hlc_gaps_open(&coder, view->body, view->body_size, &layout, layout.stops));

	HlcStatus status = read_tokens(&coder, view->count, tokens);

	if (status == HLC_OK)
		status = hlc_gaps_check_end(&coder, view->body_size);
	hlc_gaps_close(&coder);
	return status;
}

/* Keys ascend in stored order. The column is at the top, where the sort expects them to spread. */
static void
make_keys(uint64_t *tokens, size_t count)
{
	for (size_t i = 0; i < count; i++)
		tokens[i] =
			tokens[i] << MAX_DEPTH |
			(unsigned) __builtin_ctzll(tokens[i] >> HLC_TOKEN_LOG2M | UINT64_C(1) << MAX_DEPTH);
}

static HlcBuffer
write_keys(const uint64_t *keys, size_t count, size_t header_size)
{
	HlcGapLayout layout = layout_of((uint32_t) count);
	HlcBuffer buffer = hlc_buffer_new(header_size + hlc_gaps_room(&layout));
	HlcGapCoder coder;
	unsigned width = layout.remainder_bit / 2;

	hlc_gaps_create(&coder, buffer.data + header_size, &layout);
	hlc_store_le64(coder.stream, (hlc_low_bits(count, width) << 1 | 1) << width);
	for (size_t i = 0; i < count; i++)
		coder.input[i] = (uint32_t) ((keys[i] >> MAX_DEPTH) + i);
	hlc_gaps_write(&coder, (uint32_t) count, hlc_gap_width((uint32_t) count, HLC_TOKEN_LOG2M));
	for (size_t i = 0; i < count; i++)
		hlc_gaps_write_unary(&coder, (uint8_t) keys[i]);
	buffer.size = header_size + hlc_gaps_finish(&coder);
	return buffer;
}

HlcBuffer
hlc_tokens_write(uint64_t *tokens, size_t count, size_t header_size)
{
	make_keys(tokens, count);
	return write_keys(tokens, hlc_sort_distinct(tokens, count), header_size);
}

/* Ends the keys with UINT64_MAX, which is above any real one. */
static HlcStatus
read_keys(const HlcView *view, uint64_t *keys)
{
	HLC_TRY(hlc_tokens_read(view, keys));
	make_keys(keys, view->count);
	keys[view->count] = UINT64_MAX;
	return HLC_OK;
}

/* Which comes first is a coin toss, so this does not branch on it. */
static size_t
merge_keys(uint64_t *merged, const uint64_t *a, const uint64_t *b)
{
	for (size_t count = 0;; count++)
	{
		uint64_t from_a = *a;
		uint64_t from_b = *b;

		if ((from_a & from_b) == UINT64_MAX)
			return count;
		merged[count] = HLC_MIN(from_a, from_b);
		a += from_a <= from_b;
		b += from_b <= from_a;
	}
}

HlcStatus
hlc_tokens_unite(const HlcView *a, const HlcView *b, HlcBuffer *united)
{
	size_t most = (size_t) a->count + b->count;
	uint64_t local[512];
	uint64_t *merged = hlc_scratch_open(local, (2 * most + 2) * sizeof(uint64_t));
	uint64_t *of_a = merged + most;
	uint64_t *of_b = of_a + a->count + 1;
	HlcStatus status = read_keys(a, of_a);

	if (status == HLC_OK)
		status = read_keys(b, of_b);
	if (status == HLC_OK)
		*united = write_keys(merged, merge_keys(merged, of_a, of_b), hlc_header_size(a->params));
	hlc_scratch_close(local, merged);
	return status;
}
