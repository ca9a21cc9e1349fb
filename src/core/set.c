/*
 * set.c
 *		Open addressing with linear probing, at most three quarters full.
 */
#include "core/set.h"

#define MIN_LOG2_SLOTS 4
#define QUADRUPLING_LOG2_SLOTS                                                                     \
	8 /* smaller tables grow fourfold: rehashing costs more than they do */
#define PROBES_PER_POLL 1024

static inline size_t
slot_count(const HlcSet *set)
{
	return (size_t) 1 << set->log2_slots;
}

static inline size_t
capacity(int log2_slots)
{
	return log2_slots == 0 ? HLC_SET_INLINE_KEYS : (size_t) 3 << (log2_slots - 2);
}

/*
 * The slot that holds the key or would. Keys are not always hashes, so they are mixed. The table's
 * size is part of the mix, or copying one table into a smaller one would pile the keys up.
 */
static inline uint64_t *
find_slot(const HlcSet *set, uint64_t key)
{
	uint64_t multiplier = UINT64_C(0x9e3779b97f4a7c15) + ((uint64_t) set->log2_slots << 40);
	size_t slot = (key ^ key >> 29) * multiplier >> (64 - set->log2_slots);

	for (unsigned probes = 1; set->slots[slot] != key && set->slots[slot] != 0; probes++)
	{
		slot = (slot + 1) & (slot_count(set) - 1);
		if (HLC_UNLIKELY(probes % PROBES_PER_POLL == 0))
			hlc_host_poll();
	}
	return &set->slots[slot];
}

/* The table must have room. */
static inline void
add_to_table(HlcSet *set, uint64_t key)
{
	if (HLC_UNLIKELY(key == 0))
	{
		set->count += !set->has_zero;
		set->has_zero = true;
		return;
	}

	uint64_t *slot = find_slot(set, key);

	set->count += *slot == 0;
	*slot = key;
}

bool
hlc_set_has(const HlcSet *set, uint64_t key)
{
	if (set->log2_slots != 0)
		return key == 0 ? set->has_zero : *find_slot(set, key) == key;
	for (uint32_t i = 0; i < set->count; i++)
		if (set->keys[i] == key)
			return true;
	return false;
}

void
hlc_set_add(HlcSet *set, uint64_t key, HlcArena arena)
{
	if (set->log2_slots == 0 || HLC_UNLIKELY(set->count == capacity(set->log2_slots)))
	{
		if (hlc_set_has(set, key))
			return;
		if (set->count < HLC_SET_INLINE_KEYS)
		{
			set->keys[set->count++] = key;
			return;
		}
		hlc_set_reserve(
			set, (size_t) set->count * (set->log2_slots < QUADRUPLING_LOG2_SLOTS ? 3 : 2), arena);
	}
	add_to_table(set, key);
}

void
hlc_set_reserve(HlcSet *set, size_t count, HlcArena arena)
{
	if (count <= capacity(set->log2_slots))
		return;

	HlcSet grown = {.log2_slots = MIN_LOG2_SLOTS};

	while (capacity(grown.log2_slots) < count)
		grown.log2_slots++;
	grown.slots = hlc_host_alloc(arena, hlc_set_memory(&grown));
	memset(grown.slots, 0, hlc_set_memory(&grown));
	if (set->count > 0)
	{
		uint64_t *keys = hlc_set_keys(set);

		for (uint32_t i = 0; i < set->count; i++)
			add_to_table(&grown, keys[i]);
		hlc_host_free(keys);
	}
	hlc_set_free(set);
	*set = grown;
}

uint64_t *
hlc_set_keys(const HlcSet *set)
{
	/* The spare places let both copies go without a branch for each key. */
	uint64_t *keys = hlc_host_alloc(HLC_SCRATCH, HLC_MAX(set->count + 1, HLC_SET_INLINE_KEYS) *
													 sizeof(uint64_t));

	if (set->log2_slots == 0)
		return memcpy(keys, set->keys, sizeof(set->keys));

	const uint64_t *end = set->slots + slot_count(set);
	size_t found = 0;

	for (const uint64_t *slot = set->slots; slot < end; slot++)
	{
		uint64_t key = *slot;

		keys[found] = key;
		found += key != 0;
	}
	keys[found] = 0; /* counts only if has_zero */
	return keys;
}

HlcSet
hlc_set_copy(const HlcSet *set, HlcArena arena)
{
	HlcSet copy = *set;

	if (set->log2_slots != 0)
		copy.slots =
			memcpy(hlc_host_alloc(arena, hlc_set_memory(set)), set->slots, hlc_set_memory(set));
	return copy;
}

size_t
hlc_set_memory(const HlcSet *set)
{
	return set->log2_slots == 0 ? 0 : slot_count(set) * sizeof(uint64_t);
}

void
hlc_set_free(HlcSet *set)
{
	if (set->log2_slots != 0)
		hlc_host_free(set->slots);
	*set = (HlcSet){0};
}
