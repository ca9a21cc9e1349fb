/*
 * keys.c
 *		The words of each style of key.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/datum.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/uuid.h"

#include "core/hash/murmur3.h"
#include "pg/garbage.h"
#include "pg/varlena.h"
#include "scan/aggregates/support.h"
#include "scan/keys.h"

#define GOLDEN_RATIO UINT64CONST(0x9e3779b97f4a7c15)

/* Two words hold a varlena with a short header and this many bytes, padded with zeros. */
#define PAIR_BYTES 16
#define SHORT_STRING (PAIR_BYTES - VARHDRSZ_SHORT)

/* No system maps memory in smaller pieces. */
#define SMALLEST_PAGE 4096

typedef enum KeyStyle
{
	KEY_WORD,	/* one word: the datum */
	KEY_UUID,	/* two words: its bytes */
	KEY_STRING, /* two words: a short varlena, or else 0 and a hash */
	KEY_PADDED, /* the same without trailing spaces, so the value is stored as well */
	KEY_OTHER,	/* one word: the hash that goes with the operator */
} KeyStyle;

struct Key
{
	KeyStyle style;
	int16 length;
	bool by_value;
	int first_word;
	int datum_word; /* 0 if it has none */
	Oid collation;
	FmgrInfo hash;
	FmgrInfo equal;
	MemoryContext garbage;
	uint64 (*words)[BATCH_MAX_ROWS];
};

/* Sign extension lets integers of different lengths compare as words. */
static bool
compares_words(Oid function)
{
	switch (function)
	{
		case F_BOOLEQ:
		case F_CHAREQ:
		case F_DATE_EQ:
		case F_ENUM_EQ:
		case F_INT24EQ:
		case F_INT28EQ:
		case F_INT2EQ:
		case F_INT42EQ:
		case F_INT48EQ:
		case F_INT4EQ:
		case F_INT82EQ:
		case F_INT84EQ:
		case F_INT8EQ:
		case F_OIDEQ:
		case F_TIME_EQ:
		case F_TIMESTAMP_EQ:
		case F_TIMESTAMPTZ_EQ:
			return true;
		default:
			return false;
	}
}

bool
equality_suits_keys(Oid comparison)
{
	Oid left, right;

	op_input_types(comparison, &left, &right);
	return (left == right && op_strict(comparison)) || compares_words(get_opcode(comparison));
}

static KeyStyle
style_of(KeyEquality equality)
{
	Oid function = get_opcode(equality.comparison);

	if (compares_words(function))
		return KEY_WORD;
	if (function == F_UUID_EQ)
		return KEY_UUID;
	if (function == F_BYTEAEQ)
		return KEY_STRING;
	if ((function == F_TEXTEQ || function == F_BPCHAREQ) && OidIsValid(equality.collation) &&
		get_collation_isdeterministic(equality.collation))
		return function == F_TEXTEQ ? KEY_STRING : KEY_PADDED;
	return KEY_OTHER;
}

static int
words_of(const Key *key)
{
	return key->style == KEY_WORD || key->style == KEY_OTHER ? 1 : 2;
}

static void
prepare_functions(Key *key, Oid comparison)
{
	RegProcedure hash, unused;

	if (!get_op_hash_functions(comparison, &hash, &unused))
		elog(ERROR, "could not find hash function for hash operator %u", comparison);
	fmgr_info(hash, &key->hash);
	fmgr_info(get_opcode(comparison), &key->equal);
}

Keys *
keys_create(int count, const Oid *types, const KeyEquality *equalities)
{
	Keys *keys = palloc0(sizeof(Keys));

	keys->count = count;
	keys->each = palloc0(count * sizeof(Key));
	keys->words = palloc(2 * count * sizeof(uint64 *));
	for (int i = 0; i < count; i++)
	{
		Key *key = &keys->each[i];

		get_typlenbyval(types[i], &key->length, &key->by_value);
		check_function_privilege(get_opcode(equalities[i].comparison), GetUserId());
		key->style = style_of(equalities[i]);
		key->collation = equalities[i].collation;
		key->first_word = keys->word_count;
		keys->word_count += words_of(key);
		if (key->style == KEY_WORD)
			continue;
		key->words = palloc(words_of(key) * sizeof(*key->words));
		for (int word = 0; word < words_of(key); word++)
			keys->words[key->first_word + word] = key->words[word];
		if (key->style == KEY_OTHER)
			prepare_functions(key, equalities[i].comparison);
	}
	keys->stored_words = 1 + keys->word_count;
	for (Key *key = keys->each; key < keys->each + count; key++)
		if (key->style != KEY_WORD && key->style != KEY_UUID)
		{
			key->datum_word = keys->stored_words++;
			key->garbage =
				AllocSetContextCreate(CurrentMemoryContext, "hll key", ALLOCSET_SMALL_SIZES);
		}
	return keys;
}

bool
keys_are_constant(const Keys *keys, Vector *const *vectors, const Selection *selection)
{
	int first = selection->rows[0];

	for (int key = 0; key < keys->count; key++)
	{
		const Vector *vector = vectors[key];

		for (int i = selection->count - 1; i > 0; i--)
			if (vector->values[selection->rows[i]] != vector->values[first] ||
				vector_is_null(vector, selection->rows[i]) != vector_is_null(vector, first))
				return false;
	}
	return true;
}

static inline void
set_pair(const Key *key, int row, const void *bytes)
{
	memcpy(&key->words[0][row], bytes, sizeof(uint64));
	memcpy(&key->words[1][row], (const char *) bytes + sizeof(uint64), sizeof(uint64));
}

static void
encode_uuids(const Key *key, const Vector *vector, const Selection *selection)
{
	static const pg_uuid_t zeros;

	for (int i = 0, count = selection->count; i < count; i++)
	{
		int row = selection->rows[i];
		const void *uuid = DatumGetPointer(vector->values[row]);

		set_pair(key, row, uuid != NULL ? uuid : &zeros);
	}
}

static ByteSpan
compared_bytes(const Key *key, Datum value)
{
	return key->style == KEY_PADDED ? without_padding(varlena_bytes(value)) : varlena_bytes(value);
}

/* Detoasting can be long, and so can a type's own functions. */
static inline void
finish_call(const Key *key, MemoryContext previous)
{
	MemoryContextSwitchTo(previous);
	free_garbage(key->garbage);
	CHECK_FOR_INTERRUPTS();
}

/* Returns whether the value is indirect. */
static pg_noinline bool
encode_any_string(const Key *key, int row, Datum value)
{
	MemoryContext previous = MemoryContextSwitchTo(key->garbage);
	ByteSpan bytes = compared_bytes(key, value);
	char pair[PAIR_BYTES] = {0};

	if (bytes.size <= SHORT_STRING)
	{
		SET_VARSIZE_SHORT(pair, VARHDRSZ_SHORT + bytes.size);
		memcpy(pair + VARHDRSZ_SHORT, bytes.data, bytes.size);
	}
	set_pair(key, row, pair);
	if (bytes.size > SHORT_STRING)
		key->words[1][row] = hlc_murmur3(bytes.data, bytes.size, 0).first;
	finish_call(key, previous);
	return bytes.size > SHORT_STRING;
}

static bool
encode_strings(const Key *key, const Vector *vector, const Selection *selection)
{
	static const uint64 masks[] = {PG_UINT64_MAX, PG_UINT64_MAX, 0, 0};
	bool has_indirect = false;

	for (int i = 0, count = selection->count; i < count; i++)
	{
		int row = selection->rows[i];
		const char *value = DatumGetPointer(vector->values[row]);

		if (value == NULL)
		{
			set_pair(key, row, masks + 2);
			continue;
		}

		/* Reading past the value's end is safe within a page, and saves a branch on its length. */
		size_t size = VARSIZE_1B(value);

		if (likely(VARATT_IS_1B(value) && size - 1 < PAIR_BYTES && key->style == KEY_STRING &&
				   (uintptr_t) value % SMALLEST_PAGE <= SMALLEST_PAGE - PAIR_BYTES))
		{
			uint64 pair[2], mask[2];

			memcpy(pair, value, PAIR_BYTES);
			memcpy(mask, (const char *) masks + PAIR_BYTES - size, PAIR_BYTES);
			key->words[0][row] = pair[0] & mask[0];
			key->words[1][row] = pair[1] & mask[1];
		}
		else
			has_indirect |= encode_any_string(key, row, vector->values[row]);
	}
	return has_indirect;
}

static void
encode_others(Key *key, const Vector *vector, const Selection *selection)
{
	int last = -1;

	for (int i = 0; i < selection->count; i++)
	{
		int row = selection->rows[i];

		key->words[0][row] = 0;
		if (vector_is_null(vector, row))
			continue;
		if (last >= 0 && vector->values[row] == vector->values[last])
			key->words[0][row] = key->words[0][last];
		else
		{
			MemoryContext previous = MemoryContextSwitchTo(key->garbage);

			key->words[0][row] =
				DatumGetUInt32(FunctionCall1Coll(&key->hash, key->collation, vector->values[row]));
			finish_call(key, previous);
		}
		last = row;
	}
}

HLC_ALWAYS_INLINE void
hash_words(Keys *keys, const Selection *selection, int word_count, bool has_nulls)
{
	const uint64 **words = keys->words;

	for (int i = 0, count = selection->count; i < count; i++)
	{
		int row = selection->rows[i];
		uint64 nulls = has_nulls ? keys->headers[row] : 0;
		uint64 hash = nulls * HLC_MURMUR3_C2;

		for (int word = 0; word < word_count; word++)
		{
			hash = (hash ^ words[word][row]) * GOLDEN_RATIO;
			hash ^= hash >> 32;
		}
		keys->headers[row] = (hash * HLC_MURMUR3_C2 & ~(uint64) PG_UINT32_MAX) | nulls;
	}
}

void
keys_encode(Keys *keys, Vector *const *vectors, const Selection *selection)
{
	bool has_nulls = false;

	keys->vectors = vectors;
	keys->has_indirect = false;
	for (int i = 0; i < keys->count; i++)
	{
		Key *key = &keys->each[i];
		const Vector *vector = vectors[i];

		switch (key->style)
		{
			case KEY_WORD:
				keys->words[key->first_word] = vector->values;
				break;
			case KEY_UUID:
				encode_uuids(key, vector, selection);
				break;
			case KEY_STRING:
			case KEY_PADDED:
				keys->has_indirect |= encode_strings(key, vector, selection);
				break;
			case KEY_OTHER:
				encode_others(key, vector, selection);
				keys->has_indirect = true;
				break;
		}
		for (int j = 0; vector->has_nulls && j < selection->count; j++)
		{
			int row = selection->rows[j];

			keys->headers[row] = (has_nulls ? keys->headers[row] : 0) | (uint64) vector->nulls[row]
																			<< i;
		}
		has_nulls |= vector->has_nulls;
	}
	if (keys->word_count == 1)
		hash_words(keys, selection, 1, has_nulls);
	else if (keys->word_count == 2)
		hash_words(keys, selection, 2, has_nulls);
	else if (keys->word_count == 3)
		hash_words(keys, selection, 3, has_nulls);
	else
		hash_words(keys, selection, keys->word_count, has_nulls);
}

static inline bool
is_null(const uint64 *stored, int key)
{
	return (stored[0] >> key & 1) != 0;
}

/* For a key that is not NULL. */
static inline bool
is_indirect(const Key *key, const uint64 *stored)
{
	return key->style == KEY_OTHER || (key->datum_word != 0 && stored[1 + key->first_word] == 0);
}

static inline bool
has_datum(const Key *key, const uint64 *stored)
{
	return key->style == KEY_PADDED || is_indirect(key, stored);
}

static bool
values_are_equal(Key *key, Datum a, Datum b)
{
	MemoryContext previous = MemoryContextSwitchTo(key->garbage);
	bool equal;

	if (key->style == KEY_OTHER)
		equal = DatumGetBool(FunctionCall2Coll(&key->equal, key->collation, a, b));
	else
	{
		ByteSpan first = compared_bytes(key, a);
		ByteSpan second = compared_bytes(key, b);

		equal = first.size == second.size && memcmp(first.data, second.data, first.size) == 0;
	}
	finish_call(key, previous);
	return equal;
}

bool
keys_confirm(const Keys *keys, int row, const uint64 *stored)
{
	for (int i = 0; i < keys->count; i++)
	{
		Key *key = &keys->each[i];

		if (!is_null(stored, i) && is_indirect(key, stored) &&
			!values_are_equal(key, keys->vectors[i]->values[row], stored[key->datum_word]))
			return false;
	}
	return true;
}

void
keys_store(const Keys *keys, int row, uint64 *stored, MemoryContext memory)
{
	stored[0] = keys->headers[row];
	for (int word = 0; word < keys->word_count; word++)
		stored[1 + word] = keys->words[word][row];
	for (int i = 0; keys->stored_words > 1 + keys->word_count && i < keys->count; i++)
	{
		const Key *key = &keys->each[i];

		if (!is_null(stored, i) && has_datum(key, stored))
		{
			MemoryContext previous = MemoryContextSwitchTo(memory);

			stored[key->datum_word] =
				datumCopy(keys->vectors[i]->values[row], key->by_value, key->length);
			MemoryContextSwitchTo(previous);
		}
	}
}

void
keys_decode(const Keys *keys, const uint64 *stored, Datum *values, bool *nulls)
{
	for (int i = 0; i < keys->count; i++)
	{
		const Key *key = &keys->each[i];
		const uint64 *words = stored + 1 + key->first_word;

		nulls[i] = is_null(stored, i);
		if (nulls[i] || key->style == KEY_WORD)
			values[i] = words[0];
		else
			values[i] = has_datum(key, stored) ? stored[key->datum_word] : PointerGetDatum(words);
	}
}
