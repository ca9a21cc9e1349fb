/*
 * set.h
 *		A set of 64-bit keys that starts inside its owner and grows into a hash table.
 */
#ifndef HLC_SET_H
#define HLC_SET_H

#include "core/bytes.h"
#include "core/host.h"

#define HLC_SET_INLINE_KEYS 4

/* All zeros is the empty set. */
typedef struct HlcSet
{
	uint32_t count;
	uint8_t log2_slots; /* 0 while the keys are inline */
	bool has_zero;		/* in the table, 0 marks a free slot */
	union
	{
		uint64_t keys[HLC_SET_INLINE_KEYS];
		uint64_t *slots;
	};
} HlcSet;

extern void hlc_set_add(HlcSet *set, uint64_t key, HlcArena arena);
extern bool hlc_set_has(const HlcSet *set, uint64_t key);

/* Makes room for `count` keys in all. */
extern void hlc_set_reserve(HlcSet *set, size_t count, HlcArena arena);

/* The keys in no particular order, in scratch memory that the caller frees. */
extern uint64_t *hlc_set_keys(const HlcSet *set);

extern HlcSet hlc_set_copy(const HlcSet *set, HlcArena arena);
extern size_t hlc_set_memory(const HlcSet *set);
extern void hlc_set_free(HlcSet *set);

#endif
