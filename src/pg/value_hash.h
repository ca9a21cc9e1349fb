/*
 * value_hash.h
 *		hll_hash: values that count(DISTINCT) counts once hash alike, on every server, for ever.
 */
#ifndef HLL_VALUE_HASH_H
#define HLL_VALUE_HASH_H

#include "fmgr.h"

typedef struct ValueHasher ValueHasher;

/* A type's way of hashing, resolved once. */
struct ValueHasher
{
	/* May leave garbage in the current memory context. The value is not NULL. */
	uint64 (*hash)(ValueHasher *hasher, Datum value);

	/*
	 * Whether the hash is hlc_murmur3_word(word, 8, 0) of the datum's signed integer, which lets
	 * the batch scan use vector code.
	 */
	bool hashes_integer;
};

/* Raises an error for a type that cannot be hashed. An hll_hashval hashes to itself. */
extern ValueHasher *value_hasher_create(Oid type, Oid collation, MemoryContext context);

/* The type of a polymorphic argument. Raises an error if the caller gave no expression tree. */
extern Oid argument_type(FunctionCallInfo fcinfo, int argument);

#endif
