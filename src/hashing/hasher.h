/*
 * hasher.h
 *		Turns SQL values into keys, one at a time or a batch at a time.
 *
 * A hasher is one way of hashing one type, resolved once. value/ makes hll_hash's, functions.c the
 * seeded ones, and imported.c those of other systems. Each extends this struct.
 */
#ifndef HLL_HASHER_H
#define HLL_HASHER_H

#include "pg/fmgr.h"

typedef struct Hasher Hasher;

typedef uint64 HashFunction(Hasher *hasher, Datum value);
typedef void BatchHashFunction(Hasher *hasher, const Datum *values, int count, uint64 *keys);

struct Hasher
{
	HashFunction *one;
	BatchHashFunction *many; /* NULL if there is no quicker way than one at a time */
	MemoryContext garbage;	 /* of hash_one_by_one(), which creates it */
};

/* The value is not NULL. May leave garbage in the current memory context. */
static inline uint64
hasher_one(Hasher *hasher, Datum value)
{
	return hasher->one(hasher, value);
}

/* Any number of values, not NULL but perhaps toasted. Leaves no garbage, and can be cancelled. */
extern void hasher_many(Hasher *hasher, const Datum *values, int count, uint64 *keys);

/* For hll_hashval, whose values are keys already. */
extern Hasher *identity_hasher(void);

/*
 * hll_hash: values that count(DISTINCT) counts once hash alike, on every server, for ever.
 * Raises an error for a type that cannot be hashed. An hll_hashval hashes to itself.
 */
extern Hasher *value_hasher_create(Oid type, Oid collation, MemoryContext context);

/*
 * hll_hash of rows that are never formed. Each key begins as row_key_start(), and takes the fields
 * in order, at most HASH_BATCH_SIZE rows at a time.
 */
extern uint64 row_key_start(int field_count);
extern void row_keys_add(Hasher *field, const NullableDatum *values, int count, uint64 *keys);

/*
 * Whether hll_hash is sure to take the type's values. False for hll_hashval, which it does not
 * mix, and for an anonymous record, whose columns are known only from a value. Raises nothing.
 */
extern bool type_can_be_hashed(Oid type, Oid collation);

/* Whether a type, which is no domain, is hll_hashval; and whether it is one of our sketches. */
extern bool type_is_hashval(Oid type);
extern bool type_is_sketch(Oid type);

/* The type of a polymorphic argument. Raises an error if the caller gave no expression tree. */
extern Oid argument_type(FunctionCallInfo fcinfo, int argument);

typedef enum ValueShape
{
	ONE_VALUE,
	ARRAY_OF_VALUES
} ValueShape;

/* The type of the values in the one argument that a function hashes. The call site keeps it. */
extern Oid hashed_type(FunctionCallInfo fcinfo, int argument, ValueShape shape);

extern Hasher *create_argument_hasher(FunctionCallInfo fcinfo, int argument, ValueShape shape);

/* hll_hash's hasher for that argument. The call site keeps it too. */
static inline Hasher *
argument_hasher(FunctionCallInfo fcinfo, int argument, ValueShape shape)
{
	const CallSite *site = existing_call_site(fcinfo);

	if (likely(site != NULL && site->hasher != NULL))
		return site->hasher;
	return create_argument_hasher(fcinfo, argument, shape);
}

/* For those who write a hasher: `size` zeroed bytes in the current memory context. */
extern void *new_hasher(HashFunction *one, size_t size);

/* Parts for a hasher's `many`, which hasher_many() gives at most HASH_BATCH_SIZE values. */
#define HASH_BATCH_SIZE 512

extern BatchHashFunction hash_one_by_one;

/* MurmurHash3 of the `length` bytes at each datum, or of a varlena's payload if that is -1. */
extern void hash_byte_strings(Hasher *hasher, const Datum *values, int count, uint64 *keys,
							  int length, uint32 seed);

#endif
