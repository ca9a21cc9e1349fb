/*
 * exact_sum.c
 *		Adds in 128 bits where it can, and leaves the rest to PostgreSQL's numeric arithmetic.
 */
#include "postgres.h"

#include "utils/fmgrprotos.h"

#include "agg/exact_sum.h"
#include "pg/compat.h"
#include "pg/decimal.h"

/* 128 bits hold any number of 9 base-10000 digits, and some of 10. */
#define SMALL_DIGITS 9
#define DIGITS_IN_64_BITS 4

/* Leaves room for 16 decimals before the point. A quotient usually has this scale or less. */
#define SMALL_SCALE 20

/* A serialized sum is `small`, `count` and a byte of `scale`, then the words of `rest`. */
#define FIXED_BYTES (sizeof(int128) + sizeof(int64) + 1)

static inline int
digits_after_point(int scale)
{
	return (scale + DECIMALS_PER_DIGIT - 1) / DECIMALS_PER_DIGIT;
}

static Numeric
numeric_of_words(const void *words, size_t size)
{
	Numeric number = palloc(VARHDRSZ + size);

	SET_VARSIZE(number, VARHDRSZ + size);
	memcpy(VARDATA(number), words, size);
	return number;
}

static Numeric
numeric_of_small(int128 small, int scale)
{
	uint16 words[1 + SMALL_DIGITS + 1];
	uint128 magnitude = small < 0 ? -(uint128) small : (uint128) small;
	int first = lengthof(words);
	int end = first;
	int weight = small == 0 ? 0 : -1 - digits_after_point(scale);

	for (; magnitude != 0; magnitude /= DIGIT_BASE, weight++)
		words[--first] = (uint16) (magnitude % DIGIT_BASE);
	while (end > first && words[end - 1] == 0)
		end--;
	words[--first] = short_header(small < 0, scale, weight);
	return numeric_of_words(words + first, (end - first) * sizeof(uint16));
}

static Numeric
add_numerics(Numeric a, Numeric b)
{
	return DatumGetNumeric(
		DirectFunctionCall2(numeric_add, NumericGetDatum(a), NumericGetDatum(b)));
}

/* Frees `number`. */
static void
move_to_rest(ExactSum *sum, Numeric number, MemoryContext memory)
{
	MemoryContext previous = MemoryContextSwitchTo(memory);
	Numeric before = sum->rest;

	sum->rest = before == NULL ? DatumGetNumericCopy(NumericGetDatum(number))
							   : add_numerics(before, number);
	MemoryContextSwitchTo(previous);
	if (before != NULL)
		pfree(before);
	pfree(number);
}

/* Gives `*small` the units of a larger scale, unless it would overflow. */
static bool
rescale(int128 *small, int from, int to)
{
	int128 scaled = *small;

	for (int i = digits_after_point(from); i < digits_after_point(to); i++)
	{
		if ((scaled < 0 ? ~scaled : scaled) >> (127 - 14) != 0) /* 10000 is below 2^14 */
			return false;
		scaled *= DIGIT_BASE;
	}
	*small = scaled;
	return true;
}

static void
add_small(ExactSum *sum, int128 small, int scale, MemoryContext memory)
{
	int128 total;

	if (scale > sum->scale && rescale(&sum->small, sum->scale, scale))
		sum->scale = scale;
	else if (scale <= sum->scale && rescale(&small, scale, sum->scale))
		scale = sum->scale;

	if (scale == sum->scale && !__builtin_add_overflow(sum->small, small, &total))
	{
		sum->small = total;
		return;
	}
	move_to_rest(sum, numeric_of_small(sum->small, sum->scale), memory);
	sum->small = small;
	sum->scale = scale;
}

static inline int
digit_at(const Decimal *decimal, int index)
{
	return index < decimal->count ? word_at(decimal->digits, index) : 0;
}

static inline bool
add_decimal(ExactSum *sum, Decimal decimal, MemoryContext memory)
{
	int scale = Max(decimal.scale, sum->scale);
	int digits = decimal.weight + 1 + digits_after_point(scale);
	int64 head = 0;
	int128 small;
	int128 total;

	if (unlikely(scale > SMALL_SCALE || digits > SMALL_DIGITS))
		return false;
	for (int i = 0; i < Min(digits, DIGITS_IN_64_BITS); i++)
		head = head * DIGIT_BASE + digit_at(&decimal, i);
	small = head;
	for (int i = DIGITS_IN_64_BITS; i < digits; i++)
		small = small * DIGIT_BASE + digit_at(&decimal, i);
	if (decimal.negative)
		small = -small;

	if (likely(scale == sum->scale && !__builtin_add_overflow(sum->small, small, &total)))
		sum->small = total;
	else
		add_small(sum, small, scale, memory);
	return true;
}

void
exact_sum_add_numeric(ExactSum *sum, Datum value, MemoryContext memory)
{
	const struct varlena *stored = (struct varlena *) DatumGetPointer(value);

	sum->count++;
	if (unlikely(VARATT_IS_COMPRESSED(stored) || VARATT_IS_EXTERNAL(stored) ||
				 !is_decimal(VARDATA_ANY(stored)) ||
				 !add_decimal(sum, read_decimal(VARDATA_ANY(stored), VARSIZE_ANY_EXHDR(stored)),
							  memory)))
		move_to_rest(sum, DatumGetNumericCopy(value), memory);
}

void
exact_sum_merge(ExactSum *sum, const ExactSum *other, MemoryContext memory)
{
	sum->count += other->count;
	add_small(sum, other->small, other->scale, memory);
	if (other->rest != NULL)
		move_to_rest(sum, DatumGetNumericCopy(NumericGetDatum(other->rest)), memory);
}

bytea *
exact_sum_serialize(const ExactSum *sum)
{
	size_t rest_size = sum->rest == NULL ? 0 : VARSIZE(sum->rest) - VARHDRSZ;
	bytea *serialized = palloc(VARHDRSZ + FIXED_BYTES + rest_size);
	char *bytes = VARDATA(serialized);

	SET_VARSIZE(serialized, VARHDRSZ + FIXED_BYTES + rest_size);
	memcpy(bytes, &sum->small, sizeof(int128));
	memcpy(bytes + sizeof(int128), &sum->count, sizeof(int64));
	bytes[FIXED_BYTES - 1] = (char) sum->scale;
	if (sum->rest != NULL)
		memcpy(bytes + FIXED_BYTES, VARDATA(sum->rest), rest_size);
	return serialized;
}

void
exact_sum_combine(ExactSum *sum, const bytea *serialized, MemoryContext memory)
{
	const char *bytes = VARDATA_ANY(serialized);
	size_t size = VARSIZE_ANY_EXHDR(serialized);
	int128 small;
	int64 count;

	if (size < FIXED_BYTES || (uint8) bytes[FIXED_BYTES - 1] > SMALL_SCALE)
		ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED), errmsg("invalid partial sum"));
	memcpy(&small, bytes, sizeof(small));
	memcpy(&count, bytes + sizeof(small), sizeof(count));
	sum->count += count;
	add_small(sum, small, bytes[FIXED_BYTES - 1], memory);
	if (size > FIXED_BYTES)
		move_to_rest(sum, numeric_of_words(bytes + FIXED_BYTES, size - FIXED_BYTES), memory);
}

Datum
exact_sum_total(const ExactSum *sum)
{
	Numeric small = numeric_of_small(sum->small, sum->scale);

	return NumericGetDatum(sum->rest == NULL ? small : add_numerics(small, sum->rest));
}

Datum
exact_sum_total_int8(const ExactSum *sum)
{
	return Int64GetDatum((int64) sum->small);
}

Datum
exact_sum_average(const ExactSum *sum)
{
	return DirectFunctionCall2(numeric_div, exact_sum_total(sum),
							   NumericGetDatum(int64_to_numeric(sum->count)));
}
