/*
 * theta.c
 *		Hashes SQL values for Theta sketches, as DataSketches does.
 *
 * A type that DataSketches lacks is hashed as the bigint that hll_hash gives.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "utils/lsyscache.h"
#include "utils/uuid.h"

#include "core/hash/datasketches.h"
#include "core/kernels/hashing.h"
#include "hashing/theta.h"
#include "hashing/value/utf8.h"

#define SKIPPED 0

static inline uint64
key_of_word(uint64 word)
{
	return hlc_murmur3_word(word, sizeof(word), HLC_DATASKETCHES_SEED);
}

static void
words_to_keys(uint64 *words, int count)
{
	hlc_hash_kernels()->murmur3_words(words, count, sizeof(uint64), HLC_DATASKETCHES_SEED);
}

static inline uint64
key_of_bytes(ByteSpan bytes)
{
	return bytes.size == 0 ? SKIPPED
						   : hlc_murmur3(bytes.data, bytes.size, HLC_DATASKETCHES_SEED).first;
}

/* Defines hash_NAME and hash_NAMEs, for a type whose `value` is hashed as a `word`. */
#define DEFINE_WORD_HASH(name, word)                                                               \
	static uint64 hash_##name(Hasher *hasher, Datum value)                                         \
	{                                                                                              \
		return key_of_word((uint64) (word));                                                       \
	}                                                                                              \
	static void hash_##name##s(Hasher *hasher, const Datum *values, int count, uint64 *keys)       \
	{                                                                                              \
		for (int i = 0; i < count; i++)                                                            \
		{                                                                                          \
			Datum value = values[i];                                                               \
			keys[i] = (uint64) (word);                                                             \
		}                                                                                          \
		words_to_keys(keys, count);                                                                \
	}

DEFINE_WORD_HASH(smallint, DatumGetInt16(value))
DEFINE_WORD_HASH(integer, DatumGetInt32(value))
DEFINE_WORD_HASH(bigint, DatumGetInt64(value))
DEFINE_WORD_HASH(real, hlc_datasketches_word_of_double(DatumGetFloat4(value)))
DEFINE_WORD_HASH(double, hlc_datasketches_word_of_double(DatumGetFloat8(value)))

static uint64
hash_binary(Hasher *hasher, Datum value)
{
	return key_of_bytes(varlena_bytes(value));
}

static void
hash_binaries(Hasher *hasher, const Datum *values, int count, uint64 *keys)
{
	uint64 key_of_nothing = hlc_murmur3("", 0, HLC_DATASKETCHES_SEED).first;

	hash_byte_strings(hasher, values, count, keys, -1, HLC_DATASKETCHES_SEED);
	for (int i = 0; i < count; i++)
		if (unlikely(keys[i] == key_of_nothing))
			keys[i] = hash_binary(hasher, values[i]);
}

static uint64
hash_string(Hasher *hasher, Datum value)
{
	return key_of_bytes(string_as_utf8(string_bytes(((ForeignHasher *) hasher)->type, value)));
}

static uint64
hash_uuid(Hasher *hasher, Datum value)
{
	return key_of_bytes((ByteSpan){DatumGetPointer(value), UUID_LEN});
}

static void
hash_uuids(Hasher *hasher, const Datum *values, int count, uint64 *keys)
{
	hash_byte_strings(hasher, values, count, keys, UUID_LEN, HLC_DATASKETCHES_SEED);
}

static uint64
hash_other(Hasher *hasher, Datum value)
{
	return key_of_word(hasher_one(((ForeignHasher *) hasher)->by_value, value));
}

static void
hash_others(Hasher *hasher, const Datum *values, int count, uint64 *keys)
{
	hasher_many(((ForeignHasher *) hasher)->by_value, values, count, keys);
	words_to_keys(keys, count);
}

static Hasher
choose_functions(Oid type)
{
	switch (type)
	{
		case INT2OID:
			return (Hasher){hash_smallint, hash_smallints};
		case INT4OID:
			return (Hasher){hash_integer, hash_integers};
		case INT8OID:
			return (Hasher){hash_bigint, hash_bigints};
		case FLOAT4OID:
			return (Hasher){hash_real, hash_reals};
		case FLOAT8OID:
			return (Hasher){hash_double, hash_doubles};
		case TEXTOID:
		case VARCHAROID:
			if (GetDatabaseEncoding() == PG_UTF8)
				return (Hasher){hash_binary, hash_binaries};
			return (Hasher){hash_string};
		case NAMEOID:
			return (Hasher){hash_string};
		case BYTEAOID:
			return (Hasher){hash_binary, hash_binaries};
		case UUIDOID:
			return (Hasher){hash_uuid, hash_uuids};
		default:
			return (Hasher){hash_other, hash_others};
	}
}

bool
theta_hasher_init(ForeignHasher *hasher, Oid collation, MemoryContext context)
{
	if (hasher->type == BPCHAROID)
		return false;
	hasher->base = choose_functions(hasher->type);
	if (hasher->base.one == hash_other)
		hasher->by_value = value_hasher_create(hasher->type, collation, context);
	else if (type_is_collatable(hasher->type) && OidIsValid(collation) &&
			 !get_collation_isdeterministic(collation))
		ereport(ERROR,
				(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				 errmsg("cannot use a nondeterministic collation with a theta sketch"),
				 errdetail("A theta sketch hashes a string's bytes, so equal strings could count "
						   "as several."),
				 errhint("Write lower(value) COLLATE \"C\" to ignore case, or value COLLATE \"C\" "
						 "to count each spelling.")));

	/* A hash would count as a value of its own, beside the value that it stands for. */
	if (hasher->by_value == identity_hasher())
		ereport(ERROR, (errcode(ERRCODE_DATATYPE_MISMATCH),
						errmsg("cannot use an hll_hashval with a theta sketch"),
						errdetail("A theta sketch hashes values as DataSketches does."),
						errhint("Pass the value itself, not its hash.")));
	return true;
}
