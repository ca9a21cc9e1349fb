/*
 * nested.c
 *		Hashes arrays, rows, ranges and jsonb from the hashes of their parts.
 *
 * PostgreSQL's own functions won't do: they leave out array bounds, fold bigints to 32 bits and
 * drop the sign of numerics, so unequal values collide.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/stratnum.h"
#include "catalog/pg_range.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/arrayaccess.h"
#include "utils/builtins.h"
#include "utils/jsonb.h"
#include "utils/lsyscache.h"
#include "utils/multirangetypes.h"
#include "utils/rangetypes.h"
#include "utils/syscache.h"
#include "utils/typcache.h"

#include "hashing/value/parts.h"

typedef struct ArrayHasher
{
	Hasher base;
	Oid collation;
	MemoryContext context;
	TypeCacheEntry *element_type;
	Hasher *element;
} ArrayHasher;

/* One row type that a call site has met. */
typedef struct RowLayout
{
	struct RowLayout *next;
	TupleDesc descriptor;
	TypeCacheEntry *named; /* NULL for an anonymous record, which cannot be altered */
	uint64 version;		   /* named->tupDesc_identifier when the descriptor was copied */
	uint64 first_state;
	Datum *values;
	bool *nulls;
	Hasher *fields[FLEXIBLE_ARRAY_MEMBER]; /* NULL for a dropped column */
} RowLayout;

typedef struct RowHasher
{
	Hasher base;
	MemoryContext context;
	RowLayout *layouts;
} RowHasher;

/* For ranges and multiranges. */
typedef struct RangeHasher
{
	Hasher base;
	TypeCacheEntry *range_type;
	Hasher *bound;
} RangeHasher;

/* A NULL changes the state, not the word, so that no value's hash can stand for it. */
static inline uint64
add_part(uint64 state, uint64 hash, bool is_null)
{
	return hash_step(is_null ? ~state : state, is_null ? 0 : hash);
}

static inline uint64
hash_part(uint64 state, Hasher *hasher, Datum value, bool is_null)
{
	return add_part(state, is_null ? 0 : hasher_one(hasher, value), is_null);
}

static void
set_element_type(ArrayHasher *hasher, Oid type)
{
	hasher->element = value_hasher_create(type, hasher->collation, hasher->context);
	hasher->element_type = lookup_type_cache(type, 0);
}

static uint64
hash_array_value(Hasher *base, Datum value)
{
	ArrayHasher *hasher = (ArrayHasher *) base;
	AnyArrayType *array = DatumGetAnyArrayP(value);
	int count = ArrayGetNItems(AARR_NDIM(array), AARR_DIMS(array));
	uint64 state = hash_step(TAG_ARRAY, AARR_NDIM(array));
	const TypeCacheEntry *type;
	array_iter iterator;

	check_stack_depth();

	/* The anyarray columns of pg_stats change their element type from row to row. */
	if (hasher->element_type == NULL || hasher->element_type->type_id != AARR_ELEMTYPE(array))
		set_element_type(hasher, AARR_ELEMTYPE(array));
	type = hasher->element_type;

	for (int i = 0; i < AARR_NDIM(array); i++)
		state = hash_step(hash_step(state, AARR_DIMS(array)[i]), AARR_LBOUND(array)[i]);
	array_iter_setup(&iterator, array);
	for (int i = 0; i < count; i++)
	{
		bool is_null;
		Datum element =
			array_iter_next(&iterator, &is_null, i, type->typlen, type->typbyval, type->typalign);

		CHECK_FOR_INTERRUPTS();
		state = hash_part(state, hasher->element, element, is_null);
	}
	return state;
}

Hasher *
array_hasher(Oid type, Oid collation)
{
	ArrayHasher *hasher = new_hasher(hash_array_value, sizeof(ArrayHasher));

	hasher->collation = collation;
	hasher->context = CurrentMemoryContext;
	if (type != ANYARRAYOID)
		set_element_type(hasher, get_element_type(type));
	return &hasher->base;
}

uint64
row_key_start(int field_count)
{
	return hash_step(TAG_ROW, field_count);
}

void
row_keys_add(Hasher *field, const NullableDatum *values, int count, uint64 *keys)
{
	Datum present[HASH_BATCH_SIZE];
	uint64 hashes[HASH_BATCH_SIZE + 1];
	int found = 0;

	for (int i = 0; i < count; i++)
	{
		present[found] = values[i].value;
		found += !values[i].isnull;
	}
	if (found > 0)
		hasher_many(field, present, found, hashes);
	hashes[found] = 0;
	for (int i = 0, next = 0; i < count; next += !values[i++].isnull)
		keys[i] = add_part(keys[i], hashes[next], values[i].isnull);
}

static pg_noinline RowLayout *
add_layout(RowHasher *hasher, Oid type, int32 typmod)
{
	MemoryContext previous = MemoryContextSwitchTo(hasher->context);
	TypeCacheEntry *named = type == RECORDOID ? NULL : lookup_type_cache(type, TYPECACHE_TUPDESC);
	uint64 version = named == NULL ? 0 : named->tupDesc_identifier;
	TupleDesc descriptor = lookup_rowtype_tupdesc_copy(type, typmod);
	int columns = descriptor->natts;
	RowLayout *layout = palloc0(offsetof(RowLayout, fields) + columns * sizeof(Hasher *));
	int fields = 0;

	layout->descriptor = descriptor;
	layout->named = named;
	layout->version = version;
	layout->values = palloc(columns * sizeof(Datum));
	layout->nulls = palloc(columns * sizeof(bool));
	for (int i = 0; i < columns; i++)
	{
		Form_pg_attribute column = TupleDescAttr(descriptor, i);

		if (column->attisdropped)
			continue;
		layout->fields[i] = hasher_for(column->atttypid, column->attcollation);
		fields++;
	}
	layout->first_state = row_key_start(fields);
	layout->next = hasher->layouts;
	hasher->layouts = layout;
	MemoryContextSwitchTo(previous);
	return layout;
}

/* A record's type can vary from row to row, and a PL/pgSQL call site can outlive an ALTER TYPE. */
static inline RowLayout *
layout_of(RowHasher *hasher, HeapTupleHeader row)
{
	Oid type = HeapTupleHeaderGetTypeId(row);
	int32 typmod = HeapTupleHeaderGetTypMod(row);

	for (RowLayout *layout = hasher->layouts; layout != NULL; layout = layout->next)
	{
		if (layout->descriptor->tdtypeid == type &&
			(layout->named != NULL ? layout->named->tupDesc_identifier == layout->version
								   : layout->descriptor->tdtypmod == typmod))
			return layout;
	}
	return add_layout(hasher, type, typmod);
}

static uint64
hash_row_value(Hasher *base, Datum value)
{
	HeapTupleHeader row = DatumGetHeapTupleHeader(value);
	HeapTupleData tuple = {.t_len = HeapTupleHeaderGetDatumLength(row), .t_data = row};
	RowLayout *layout = layout_of((RowHasher *) base, row);
	uint64 state = layout->first_state;

	check_stack_depth();
	heap_deform_tuple(&tuple, layout->descriptor, layout->values, layout->nulls);
	for (int i = 0; i < layout->descriptor->natts; i++)
	{
		if (layout->fields[i] != NULL)
			state = hash_part(state, layout->fields[i], layout->values[i], layout->nulls[i]);
	}
	return state;
}

Hasher *
row_hasher(Oid type)
{
	RowHasher *hasher = new_hasher(hash_row_value, sizeof(RowHasher));

	hasher->context = CurrentMemoryContext;
	if (type != RECORDOID)
		add_layout(hasher, type, -1);
	return &hasher->base;
}

static uint64
hash_bound(uint64 state, const RangeHasher *hasher, const RangeBound *bound)
{
	return hash_part(state, hasher->bound, bound->val, bound->infinite);
}

static uint64
hash_of_bounds(const RangeHasher *hasher, const RangeBound *lower, const RangeBound *upper)
{
	uint64 state = hash_step(TAG_RANGE, lower->inclusive + 2 * upper->inclusive);

	check_stack_depth();
	return hash_bound(hash_bound(state, hasher, lower), hasher, upper);
}

static uint64
hash_range_value(Hasher *base, Datum value)
{
	RangeHasher *hasher = (RangeHasher *) base;
	RangeBound lower;
	RangeBound upper;
	bool empty;

	range_deserialize(hasher->range_type, DatumGetRangeTypeP(value), &lower, &upper, &empty);
	return empty ? hash_step(TAG_RANGE, 0) : hash_of_bounds(hasher, &lower, &upper);
}

static uint64
hash_multirange_value(Hasher *base, Datum value)
{
	RangeHasher *hasher = (RangeHasher *) base;
	MultirangeType *ranges = DatumGetMultirangeTypeP(value);
	uint64 state = hash_step(TAG_MULTIRANGE, ranges->rangeCount);

	for (uint32 i = 0; i < ranges->rangeCount; i++)
	{
		RangeBound lower;
		RangeBound upper;

		CHECK_FOR_INTERRUPTS();
		multirange_get_bounds(hasher->range_type, ranges, i, &lower, &upper);
		state = hash_step(state, hash_of_bounds(hasher, &lower, &upper));
	}
	return state;
}

/* A range type may compare its bounds by another operator class than their type's default. */
bool
range_uses_default_equality(Oid type)
{
	Oid opclass = GetSysCacheOid1(RANGETYPE, Anum_pg_range_rngsubopc, ObjectIdGetDatum(type));
	Oid input = get_opclass_input_type(opclass);

	return get_opfamily_member(get_opclass_family(opclass), input, input, BTEqualStrategyNumber) ==
		   lookup_type_cache(get_range_subtype(type), TYPECACHE_EQ_OPR)->eq_opr;
}

Hasher *
range_hasher(Oid type)
{
	RangeHasher *hasher = new_hasher(hash_range_value, sizeof(RangeHasher));
	TypeCacheEntry *range_type = lookup_type_cache(type, TYPECACHE_RANGE_INFO);
	Oid subtype = range_type->rngelemtype->type_id;

	hasher->range_type = range_type;
	hasher->bound = hasher_for(subtype, range_type->rng_collation);
	if (!range_uses_default_equality(type))
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_FUNCTION),
				errmsg("could not identify a hash function for type %s", format_type_be(type)),
				errdetail("Its operator class does not use the default equality of type %s.",
						  format_type_be(subtype)),
				errhint("Hash the bounds instead, in a form in which equal ones are identical."));
	return &hasher->base;
}

Hasher *
multirange_hasher(Oid type)
{
	Hasher *hasher = range_hasher(get_multirange_range(type));

	hasher->one = hash_multirange_value;
	return hasher;
}

static uint64 hash_of_json_container(JsonbContainer *container);

static uint64
hash_of_json(const JsonbValue *json)
{
	switch (json->type)
	{
		case jbvNull:
			return hash_step(TAG_JSON_LITERAL, 2);
		case jbvBool:
			return hash_step(TAG_JSON_LITERAL, json->val.boolean);
		case jbvNumeric:
			return hash_step(TAG_JSON_NUMBER,
							 hash_numeric_value(NULL, NumericGetDatum(json->val.numeric)));
		case jbvString:
			return hash_step(TAG_JSON_STRING, hash_of_string((ByteSpan){json->val.string.val,
																		json->val.string.len}));
		default:
			Assert(json->type == jbvBinary);
			return hash_of_json_container(json->val.binary.data);
	}
}

/* An object's pairs are summed, because the order of its keys depends on the server's encoding. */
static uint64
hash_of_json_container(JsonbContainer *container)
{
	JsonbIterator *iterator = JsonbIteratorInit(container);
	uint64 state = hash_step(TAG_JSON_ARRAY, JsonContainerSize(container));
	uint64 pairs = 0;
	uint64 last = 0;
	JsonbIteratorToken token;
	JsonbValue json;

	check_stack_depth();
	while ((token = JsonbIteratorNext(&iterator, &json, true)) != WJB_DONE)
	{
		CHECK_FOR_INTERRUPTS();
		if (token == WJB_KEY || token == WJB_ELEM)
			last = hash_of_json(&json);
		if (token == WJB_ELEM)
			state = hash_step(state, last);
		else if (token == WJB_VALUE)
			pairs += hash_step(last, hash_of_json(&json));
	}
	if (JsonContainerIsObject(container))
		return hash_step(TAG_JSON_OBJECT, pairs);

	/* A lone scalar is stored as an array of one. */
	return JsonContainerIsScalar(container) ? last : state;
}

uint64
hash_jsonb_value(Hasher *hasher, Datum value)
{
	return hash_of_json_container(&DatumGetJsonbP(value)->root);
}
