/*
 * table.h
 *		A frequency sketch's table of values: its entries, their index by hash, and their bytes.
 */
#ifndef HLC_FREQ_TABLE_H
#define HLC_FREQ_TABLE_H

#include "core/freq/sketch.h"

/* Most look-ups fail, and a sparse index ends them at the first slot. */
#define HLC_FREQ_LOG2_SLOTS_PER_ENTRY 2

/* Drawn once in a process. Without it, chosen hashes could all collide and take quadratic time. */
extern uint64_t hlc_freq_secret;

/* A slot holds an entry's number, from 1, or 0 if it is free. The table must have had room made. */
static inline uint32_t *
hlc_freq_slots(const HlcFreq *sketch)
{
	return (uint32_t *) (sketch->entries + ((size_t) 1 << sketch->log2_room));
}

static inline size_t
hlc_freq_home_slot(const HlcFreq *sketch, uint64_t hash)
{
	return (hash ^ hash >> 29 ^ hlc_freq_secret) * UINT64_C(0x9e3779b97f4a7c15) >>
		   (64 - sketch->log2_room - HLC_FREQ_LOG2_SLOTS_PER_ENTRY);
}

/* The slot that leads to the hash's entry, or would. */
static inline uint32_t *
hlc_freq_find_slot(const HlcFreq *sketch, uint64_t hash)
{
	size_t last = ((size_t) 1 << (sketch->log2_room + HLC_FREQ_LOG2_SLOTS_PER_ENTRY)) - 1;
	uint32_t *slots = hlc_freq_slots(sketch);
	size_t at = hlc_freq_home_slot(sketch, hash);

	while (slots[at] != 0 && sketch->entries[slots[at] - 1].hash != hash)
		at = (at + 1) & last;
	return &slots[at];
}

static inline HlcFreqEntry *
hlc_freq_find(const HlcFreq *sketch, uint64_t hash)
{
	uint32_t number = *hlc_freq_find_slot(sketch, hash);

	return number != 0 ? &sketch->entries[number - 1] : NULL;
}

/* Makes room for `count` entries in all, and for at least one. */
extern void hlc_freq_make_room(HlcFreq *sketch, size_t count);

/* Adds an entry for a hash that has none, with a copy of the value. `entries` must not be NULL. */
extern void hlc_freq_append(HlcFreq *sketch, uint64_t hash, uint64_t lower, uint64_t upper,
							HlcFreqValue value);

/* The same, but it neither makes room for the entry nor indexes it. */
extern void hlc_freq_list(HlcFreq *sketch, uint64_t hash, uint64_t lower, uint64_t upper,
						  HlcFreqValue value);

/* Copies all but the total to a sketch that has no entries and no counters, but room. */
extern void hlc_freq_copy(HlcFreq *sketch, const HlcFreq *other);

/* The best entry that is not among the best k: by highest upper bound, and then by lowest hash. */
typedef struct HlcFreqCut
{
	uint64_t upper; /* 0 if there are no more than k */
	uint64_t hash;
} HlcFreqCut;

extern HlcFreqCut hlc_freq_find_cut(const HlcFreq *sketch);

static inline bool
hlc_freq_makes_cut(const HlcFreqEntry *entry, HlcFreqCut cut)
{
	return (entry->upper > cut.upper) | ((entry->upper == cut.upper) & (entry->hash < cut.hash));
}

/* The counters that a sketch without any would have. */
extern uint64_t *hlc_freq_count_entries(const HlcFreq *sketch, HlcArena arena);

/* Keeps the best k entries, and raises the floor over the rest. */
extern void hlc_freq_prune(HlcFreq *sketch);

#endif
