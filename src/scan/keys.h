/*
 * keys.h
 *		Turns the keys of a batch's rows into words, which are quick to hash and to compare.
 *
 * Equal keys always have equal words. Integers, uuids and short strings fit in their words, so
 * equal words mean equal keys. Any other key is indirect: its words hold a hash, and keys_confirm()
 * compares the values.
 */
#ifndef HLL_SCAN_KEYS_H
#define HLL_SCAN_KEYS_H

#include "nodes/primnodes.h"

#include "pg/batch.h"

/* A row's header word has a bit for each key that is NULL, below the hash. */
#define MAX_KEYS 32

typedef struct Key Key;

/*
 * A stored key is the header word, `word_count` words, and a datum for each key that can be
 * indirect: `stored_words` in all.
 */
typedef struct Keys
{
	int count;
	int word_count;
	int stored_words;
	Key *each;

	/* What keys_encode() leaves, by row number */
	Vector *const *vectors;
	bool has_indirect;
	const uint64 **words;
	uint64 headers[BATCH_MAX_ROWS];
} Keys;

static inline uint32
header_hash(uint64 header)
{
	return (uint32) (header >> 32);
}

/* How a key is compared: by this hashable operator, under this collation. */
typedef struct KeyEquality
{
	Oid comparison;
	Oid collation;
} KeyEquality;

/* Whether a join can have an operator for a key. It must never match a NULL. */
extern bool equality_suits_keys(Oid comparison);

/* `types` are those of the values that will be stored. */
extern Keys *keys_create(int count, const Oid *types, const KeyEquality *equalities);

/* Whether the rows have identical datums, which is quick to see if they do not. */
extern bool keys_are_constant(const Keys *keys, Vector *const *vectors, const Selection *selection);

extern void keys_encode(Keys *keys, Vector *const *vectors, const Selection *selection);

/* For an encoded row and a stored key with the same words. */
extern bool keys_confirm(const Keys *keys, int row, const uint64 *stored);

/* Indirect values are copied to `memory`. */
extern void keys_store(const Keys *keys, int row, uint64 *stored, MemoryContext memory);

/* The values last as long as the stored key. */
extern void keys_decode(const Keys *keys, const uint64 *stored, Datum *values, bool *nulls);

#endif
