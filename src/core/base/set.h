/*
 * set.h
 *		A set of 64-bit keys that starts inside its owner and grows into a hash table.
 *
 * A set can also start as a plain list, repeats and all. That suits one of thousands that are
 * filled in turn: appending touches one cache line, where a table would miss the cache for
 * each key.
 */
#ifndef HLC_SET_H
#define HLC_SET_H

#include "core/base/bytes.h"
#include "core/base/host.h"

#define HLC_SET_INLINE_KEYS 4

/* All zeros is the empty set. */
typedef struct HlcSet
{
	uint32_t count;		/* in a list, with repeats: see hlc_set_count() */
	uint8_t log2_slots; /* 0 while the keys are inline */
	bool has_zero;		/* in the table, 0 marks a free slot */
	uint8_t list_limit; /* not 0 while the slots are a list: the count at which it ends */
	union
	{
		uint64_t keys[HLC_SET_INLINE_KEYS];
		uint64_t *slots;
	};
} HlcSet;

extern void hlc_set_add(HlcSet *set, uint64_t key, HlcArena arena);
extern bool hlc_set_has(const HlcSet *set, uint64_t key);
extern size_t hlc_set_count(const HlcSet *set);

/* A set that leaves its owner here is a list, until it holds `list_limit` or repeats show. */
extern void hlc_set_add_many(HlcSet *set, const uint64_t *keys, size_t count, size_t list_limit,
							 HlcArena arena);

/* Makes room for `count` keys in all, as a list until it holds `list_limit`. */
extern void hlc_set_reserve(HlcSet *set, size_t count, size_t list_limit, HlcArena arena);

/* Hints that keys are about to be added. Only a list knows where they will go. */
HLC_ALWAYS_INLINE void
hlc_set_prefetch(const HlcSet *set)
{
	for (size_t ahead = 0; set->list_limit != 0 && ahead <= 16; ahead += 8)
		__builtin_prefetch(set->slots + set->count + ahead, 1);
}

/* Hints that this key is about to be added. */
extern void hlc_set_prefetch_key(const HlcSet *set, uint64_t key);

/* Makes a list a table, so that `count` has no repeats. */
extern void hlc_set_end_list(HlcSet *set);

/* The distinct keys in no particular order, in scratch memory that the caller frees. */
extern uint64_t *hlc_set_keys(const HlcSet *set, size_t *count);

/* The bytes that hlc_set_entries() needs. With spare places, it need not branch for each key. */
static inline size_t
hlc_set_entries_room(const HlcSet *set)
{
	return ((size_t) set->count + HLC_SET_INLINE_KEYS) * sizeof(uint64_t);
}

/* Copies the keys in no particular order, with a list's repeats, and returns how many. */
extern size_t hlc_set_entries(const HlcSet *set, uint64_t *keys);

/* Removes every key, and keeps the memory. */
extern void hlc_set_clear(HlcSet *set);

extern HlcSet hlc_set_copy(const HlcSet *set, HlcArena arena);
extern size_t hlc_set_memory(const HlcSet *set);
extern void hlc_set_free(HlcSet *set);

#endif
