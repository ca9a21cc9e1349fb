/*
 * comparator.c
 *		Tests a comparison on a batch. No loop branches on whether a row passes.
 *
 * Each ordered value has an integer key that compares as it does, and every comparison with a bound
 * asks whether that key is inside, or outside, a closed range.
 */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "utils/array.h"
#include "utils/lsyscache.h"
#include "utils/uuid.h"

#include "scan/expr/comparison.h"
#include "scan/expr/dictionary.h"
#include "scan/expr/method.h"
#include "scan/expr/numerics.h"

typedef struct Range
{
	uint64 low;
	uint64 span;
	bool is_outside; /* what passes */
} Range;

typedef enum Verdict
{
	VERDICT_BY_ROW,
	VERDICT_NONE,	 /* no row passes */
	VERDICT_ALL,	 /* even a NULL does */
	VERDICT_PROGRAM, /* the bound is unusual */
} Verdict;

struct Comparator
{
	Comparison comparison; /* with the orders that pass */
	Program *program;
	bool wanted;
	Operand *subject;
	Verdict verdict;

	/* Which of these is set depends on the comparison. */
	Operand *other;
	Range range;
	const uint8 *uuid;
	Dictionary members;
};

static Range
range_of(int orders, int64 bound)
{
	bool is_outside = (orders & ORDER_EQUAL) == 0;
	int inside = is_outside ? ORDER_ANY - orders : orders;
	uint64 low = (uint64) (inside & ORDER_LESS ? PG_INT64_MIN : bound);
	uint64 high = (uint64) (inside & ORDER_GREATER ? PG_INT64_MAX : bound);

	return (Range){low, high - low, is_outside};
}

static inline bool
range_passes(Range range, int64 key)
{
	return ((uint64) key - range.low <= range.span) != range.is_outside;
}

/* To PostgreSQL, the zeros are equal, and so are all NaNs, which come after infinity. */
static inline int64
float_key(Datum value, int length)
{
	double number = length == sizeof(float4) ? DatumGetFloat4(value) : DatumGetFloat8(value);
	int64 bits = (int64) Float8GetDatum(number);

	return isnan(number) ? PG_INT64_MAX : bits < 0 ? PG_INT64_MIN - bits : bits;
}

static inline bool
find_numeric_key(Datum value, int64 *key)
{
	const uint8 *words;
	size_t size;

	return read_in_place(value, &words, &size) && find_decimal_key(words, size, key);
}

static inline int
compare_uuids(const uint8 *left, const uint8 *right)
{
	uint64 a = hlc_load_be64(left), b = hlc_load_be64(right);

	if (a == b)
	{
		a = hlc_load_be64(left + 8);
		b = hlc_load_be64(right + 8);
	}
	return (a > b) - (a < b);
}

static void
prepare_bound(Comparator *comparator, const Const *bound)
{
	Comparison *comparison = &comparator->comparison;
	int64 key = 0;

	switch (comparison->domain)
	{
		case DOMAIN_INTEGER:
			key = bound_as_integer(bound, exprType((Node *) comparison->subject));
			break;
		case DOMAIN_FLOAT:
			key = float_key(bound->constvalue, bound->constlen);
			break;
		case DOMAIN_NUMERIC:
			if (!find_numeric_key(bound->constvalue, &key))
				comparator->verdict = VERDICT_PROGRAM;
			break;
		case DOMAIN_UUID:
			comparator->uuid = DatumGetUUIDP(bound->constvalue)->data;
			break;
		case DOMAIN_TEXT:
			if (comparison->comparand == COMPARAND_BOUND)
				comparison->pattern = pattern_of_string(bound->constvalue);
			break;
	}
	comparator->range = range_of(comparison->orders, key);
}

/* False for a toasted value, which no member is, and for a numeric that equals none with a key. */
HLC_ALWAYS_INLINE bool
find_member_key(Domain domain, Datum value, DictionaryKey *key)
{
	const uint8 *bytes = (const uint8 *) DatumGetPointer(value);
	size_t size = UUID_LEN;
	int64 word = (int64) value;

	if ((domain == DOMAIN_TEXT && !read_in_place(value, &bytes, &size)) ||
		(domain == DOMAIN_NUMERIC && !find_numeric_key(value, &word)))
		return false;
	*key = domain == DOMAIN_TEXT || domain == DOMAIN_UUID ? key_of_bytes(bytes, size)
														  : key_of_word((Datum) word);
	return true;
}

static void
prepare_list(Comparator *comparator, const Const *list)
{
	ArrayIterator iterator = array_create_iterator(DatumGetArrayTypeP(list->constvalue), 0, NULL);
	int length = get_typlen(ARR_ELEMTYPE(DatumGetArrayTypeP(list->constvalue)));
	Domain domain = comparator->comparison.domain;
	bool wants_match = comparator->comparison.orders == ORDER_EQUAL;
	bool is_empty = true;
	Datum member;
	bool is_null;

	comparator->members = dictionary_create(CurrentMemoryContext);
	for (; array_iterate(iterator, &member, &is_null); is_empty = false)
	{
		DictionaryKey key;

		CHECK_FOR_INTERRUPTS();
		if (domain == DOMAIN_INTEGER)
			member = sign_extend(member, length);

		/* Beside a NULL, no value is known to differ from all. */
		if (is_null && !wants_match)
			comparator->verdict = VERDICT_NONE;
		else if (!is_null && find_member_key(domain, member, &key) &&
				 !dictionary_has(&comparator->members, key))
			dictionary_add(&comparator->members, key, (NullableDatum){0});
	}
	if (is_empty && !wants_match)
		comparator->verdict = VERDICT_ALL;
}

Comparator *
comparator_create(const Comparison *comparison, Program *program, bool wanted)
{
	Evaluator *evaluator = program->evaluator;
	Comparator *comparator = palloc(sizeof(Comparator));

	*comparator = (Comparator){.comparison = *comparison,
							   .program = program,
							   .wanted = wanted,
							   .subject = operand_create_part(evaluator, comparison->subject)};
	if (!wanted)
		comparator->comparison.orders = ORDER_ANY - comparison->orders;
	if (comparison->comparand == COMPARAND_VARYING)
	{
		comparator->other = operand_create_part(evaluator, comparison->other);
		comparator->range = range_of(comparator->comparison.orders, 0);
		return comparator;
	}

	const Const *other = evaluator_constant(evaluator, comparison->other);

	if (other->constisnull)
		comparator->verdict = VERDICT_NONE;
	else if (comparison->comparand == COMPARAND_LIST)
		prepare_list(comparator, other);
	else
		prepare_bound(comparator, other);
	return comparator;
}

static pg_noinline bool
ask_program(const Comparator *comparator, int row)
{
	return program_gives(comparator->program, row, comparator->wanted);
}

static void
match_text(const Comparator *comparator, Selection *selection)
{
	bool wants_match = comparator->comparison.orders == ORDER_EQUAL;
	Selection space;
	Selection *matches = wants_match ? selection : &space;

	if (!wants_match)
		selection_copy(matches, selection);
	pattern_keep_matches(&comparator->comparison.pattern, comparator->subject->vector, matches,
						 comparator->program, comparator->wanted == wants_match);
	if (!wants_match)
		selection_remove(selection, matches);
}

HLC_ALWAYS_INLINE void
match_members(const Comparator *comparator, Selection *selection, Domain domain)
{
	const Datum *values = comparator->subject->vector->values;
	const Dictionary members = comparator->members;
	bool wants_match = comparator->comparison.orders == ORDER_EQUAL;
	DictionaryKey key;

	KEEP_ROWS(selection, find_member_key(domain, values[row], &key)
							 ? dictionary_has(&members, key) == wants_match
							 : ask_program(comparator, row));
}

static void
match_list(const Comparator *comparator, Selection *selection)
{
	if (comparator->comparison.domain == DOMAIN_INTEGER)
		match_members(comparator, selection, DOMAIN_INTEGER);
	else if (comparator->comparison.domain == DOMAIN_NUMERIC)
		match_members(comparator, selection, DOMAIN_NUMERIC);
	else if (comparator->comparison.domain == DOMAIN_UUID)
		match_members(comparator, selection, DOMAIN_UUID);
	else
		match_members(comparator, selection, DOMAIN_TEXT);
}

static void
compare_with_bound(const Comparator *comparator, Selection *selection)
{
	const Datum *values = comparator->subject->vector->values;
	const Range range = comparator->range;
	const uint8 *uuid = comparator->uuid;
	int length = comparator->subject->length;
	int64 key;

	switch (comparator->comparison.domain)
	{
		case DOMAIN_INTEGER:
			KEEP_ROWS(selection, range_passes(range, (int64) values[row]));
			break;
		case DOMAIN_FLOAT:
			KEEP_ROWS(selection, range_passes(range, float_key(values[row], length)));
			break;
		case DOMAIN_NUMERIC:
			KEEP_ROWS(selection, find_numeric_key(values[row], &key)
									 ? range_passes(range, key)
									 : ask_program(comparator, row));
			break;
		case DOMAIN_UUID:
			KEEP_ROWS(selection,
					  range_passes(range, compare_uuids(DatumGetUUIDP(values[row])->data, uuid)));
			break;
		case DOMAIN_TEXT:
			match_text(comparator, selection);
			break;
	}
}

static void
compare_operands(const Comparator *comparator, Selection *selection)
{
	const int64 *left = (const int64 *) comparator->subject->vector->values;
	const int64 *right = (const int64 *) comparator->other->vector->values;
	const Range range = comparator->range;

	selection_drop_nulls(selection, comparator->other->vector);
	KEEP_ROWS(selection, range_passes(range, (left[row] > right[row]) - (left[row] < right[row])));
}

bool
comparator_apply(Comparator *comparator, Selection *selection)
{
	operand_load(comparator->subject, selection);
	if (comparator->other != NULL)
		operand_load(comparator->other, selection);
	if (comparator->subject->vector == NULL || comparator->verdict == VERDICT_PROGRAM)
		return false;
	if (comparator->verdict == VERDICT_NONE)
		selection->count = 0;
	if (comparator->verdict != VERDICT_BY_ROW)
		return true;

	selection_drop_nulls(selection, comparator->subject->vector);
	if (comparator->other != NULL)
		compare_operands(comparator, selection);
	else if (comparator->comparison.comparand == COMPARAND_LIST)
		match_list(comparator, selection);
	else
		compare_with_bound(comparator, selection);
	return true;
}
