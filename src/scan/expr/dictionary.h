/*
 * dictionary.h
 *		A hash table keyed by the bytes of values, whose look-ups seldom mispredict a branch.
 */
#ifndef HLL_SCAN_DICTIONARY_H
#define HLL_SCAN_DICTIONARY_H

#include "core/base/bytes.h"
#include "core/hash/murmur3.h"

/* A key of up to this many bytes is held in its two words. */
#define KEY_INLINE_BYTES 16

/* Of a longer key, `head` is a hash and `tail` points to the bytes. */
typedef struct DictionaryKey
{
	uint64 head;
	uint64 tail;
	uint32 size;
} DictionaryKey;

typedef struct DictionaryEntry
{
	uint64 head;
	uint64 tail;
	uint32 size;
	uint32 next : 31; /* in its chain */
	uint32 is_null : 1;
	Datum value;
} DictionaryEntry;

/* Entry 0 matches no key, and ends every chain. Most chains have no other, or just one. */
typedef struct Dictionary
{
	uint32 *chains;
	DictionaryEntry *entries;
	int shift; /* from a hash to its chain */
	uint32 count;
	uint32 capacity;
} Dictionary;

extern Dictionary dictionary_create(MemoryContext memory);

/* Adds a key that is not there yet, with a copy of its bytes. Entries may move. */
extern void dictionary_add(Dictionary *dictionary, DictionaryKey key, NullableDatum value);

/* Has the cache misses of some look-ups overlap, if the table is large enough to have any. */
extern void dictionary_prefetch(const Dictionary *dictionary, const DictionaryKey *keys, int count);

static inline DictionaryKey
key_of_word(Datum word)
{
	return (DictionaryKey){word, 0, 0};
}

HLC_ALWAYS_INLINE DictionaryKey
key_of_bytes(const uint8 *bytes, size_t size)
{
	DictionaryKey key = {.size = (uint32) size};

	if (unlikely(size > KEY_INLINE_BYTES))
	{
		for (size_t at = 0; at + 8 < size; at += 8)
			key.head = ((key.head ^ key.head >> 32) + hlc_load_le64(bytes + at)) * HLC_MURMUR3_C1;
		key.head = (key.head ^ key.head >> 32) + hlc_load_le64(bytes + size - 8);
		key.tail = (uintptr_t) bytes;
	}
	else if (size >= 4)
	{
		/* Four overlapping loads cover any of these sizes. */
		size_t step = size / 8 * 4;
		const uint8 *last = bytes + size - 4;

		key.head = hlc_load_le32(bytes) | (uint64) hlc_load_le32(bytes + step) << 32;
		key.tail = hlc_load_le32(last - step) | (uint64) hlc_load_le32(last) << 32;
	}
	else if (size > 0)
		key.head = bytes[0] | (uint64) bytes[size / 2] << 8 | (uint64) bytes[size - 1] << 16;
	return key;
}

static inline uint32 *
dictionary_chain(const Dictionary *dictionary, DictionaryKey key)
{
	uint64 tail = key.size > KEY_INLINE_BYTES ? 0 : key.tail;
	uint64 hash = (key.head * HLC_MURMUR3_C1 ^ tail) * HLC_MURMUR3_C2;

	return &dictionary->chains[hash >> dictionary->shift];
}

HLC_ALWAYS_INLINE bool
entry_matches(const DictionaryEntry *entry, DictionaryKey key)
{
	uint64 difference = (entry->head ^ key.head) | (entry->size ^ key.size);

	if (unlikely(key.size > KEY_INLINE_BYTES))
		return difference == 0 &&
			   memcmp(DatumGetPointer(entry->tail), DatumGetPointer(key.tail), key.size) == 0;
	return (difference | (entry->tail ^ key.tail)) == 0;
}

/* Whether the key is there. It does not branch on the answer, unless the chain is long. */
HLC_ALWAYS_INLINE bool
dictionary_has(const Dictionary *dictionary, DictionaryKey key)
{
	const DictionaryEntry *entry = &dictionary->entries[*dictionary_chain(dictionary, key)];

	while (unlikely(entry->next != 0) && !entry_matches(entry, key))
		entry = &dictionary->entries[entry->next];
	return entry_matches(entry, key);
}

/* The entry of a key that is likely to be there, or NULL. */
HLC_ALWAYS_INLINE const DictionaryEntry *
dictionary_find(const Dictionary *dictionary, DictionaryKey key)
{
	const DictionaryEntry *entry = &dictionary->entries[*dictionary_chain(dictionary, key)];

	for (; unlikely(!entry_matches(entry, key)); entry = &dictionary->entries[entry->next])
		if (entry->next == 0)
			return NULL;
	return entry;
}

#endif
