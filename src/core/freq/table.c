/*
 * table.c
 *		Grows and prunes a frequency sketch's table of values, and accounts for its memory.
 */
#include "core/freq/table.h"

#define MIN_ROOM 4
#define MIN_VALUES_ROOM 32

uint64_t hlc_freq_secret;

static size_t
index_size(int log2_room)
{
	return sizeof(uint32_t) << (log2_room + HLC_FREQ_LOG2_SLOTS_PER_ENTRY);
}

static size_t
table_size(int log2_room)
{
	return (sizeof(HlcFreqEntry) << log2_room) + index_size(log2_room);
}

static size_t
counters_size(int log2m)
{
	return hlc_freq_counter_count(log2m) * sizeof(uint64_t);
}

static int
log2_room_for(size_t entries)
{
	return hlc_bit_length(HLC_MAX(entries, MIN_ROOM) - 1);
}

static size_t
values_room_for(size_t size)
{
	return (size_t) 1 << hlc_bit_length(HLC_MAX(size, MIN_VALUES_ROOM) - 1);
}

static void *
reallocate(void *old, size_t used, size_t size, HlcArena arena)
{
	void *grown = hlc_host_alloc(arena, size);

	if (old != NULL)
	{
		memcpy(grown, old, used);
		hlc_host_free(old);
	}
	return grown;
}

static void
rebuild_index(HlcFreq *sketch)
{
	HlcFreq table = *sketch; /* a local, which the stores to the slots cannot alias */

	memset(hlc_freq_slots(&table), 0, index_size(table.log2_room));
	for (uint32_t i = 0; i < table.count; i++)
		*hlc_freq_find_slot(&table, table.entries[i].hash) = i + 1;
}

void
hlc_freq_make_room(HlcFreq *sketch, size_t count)
{
	int log2_room = log2_room_for(count);

	if (log2_room <= sketch->log2_room)
		return;
	while (HLC_UNLIKELY(hlc_freq_secret == 0))
		hlc_host_random(&hlc_freq_secret, sizeof(hlc_freq_secret));

	sketch->entries = reallocate(sketch->entries, sketch->count * sizeof(HlcFreqEntry),
								 table_size(log2_room), sketch->arena);
	sketch->log2_room = (uint8_t) log2_room;
	rebuild_index(sketch);
}

static void
make_room_for_values(HlcFreq *sketch, size_t size)
{
	if (sketch->values != NULL && size <= sketch->values_room)
		return;

	size_t room = values_room_for(size);

	sketch->values = reallocate(sketch->values, sketch->values_size, room, sketch->arena);
	sketch->values_room = (uint32_t) room;
}

void
hlc_freq_list(HlcFreq *sketch, uint64_t hash, uint64_t lower, uint64_t upper, HlcFreqValue value)
{
	make_room_for_values(sketch, sketch->values_size + value.size);
	sketch->entries[sketch->count++] =
		(HlcFreqEntry){hash, lower, upper, sketch->values_size, value.size, value.is_raw};
	memcpy(sketch->values + sketch->values_size, value.bytes, value.size);
	sketch->values_size += value.size;
}

void
hlc_freq_append(HlcFreq *sketch, uint64_t hash, uint64_t lower, uint64_t upper, HlcFreqValue value)
{
	if (sketch->count >> sketch->log2_room != 0)
		hlc_freq_make_room(sketch, sketch->count + 1);
	*hlc_freq_find_slot(sketch, hash) = sketch->count + 1;
	hlc_freq_list(sketch, hash, lower, upper, value);
}

void
hlc_freq_copy(HlcFreq *sketch, const HlcFreq *other)
{
	size_t size = counters_size(other->log2m);

	make_room_for_values(sketch, other->values_size);
	memcpy(sketch->values, other->values, other->values_size);
	memcpy(sketch->entries, other->entries, other->count * sizeof(HlcFreqEntry));
	if (other->floor > 0)
		sketch->counters = memcpy(hlc_host_alloc(sketch->arena, size), other->counters, size);
	sketch->values_size = other->values_size;
	sketch->count = other->count;
	sketch->floor = other->floor;
	rebuild_index(sketch);
}

/*
 * The word that sorting would put at `rank`. Each round keeps those that share a further byte with
 * it, so the time is linear whatever the words. They are overwritten, and `rank` becomes its rank
 * among the words that equal it.
 */
static uint64_t
select_word(uint64_t *words, size_t count, size_t *rank)
{
	for (;;)
	{
		uint32_t sizes[256] = {0};
		uint64_t differing = 0;
		size_t digit = 0;
		size_t left = 0;

		for (size_t i = 1; i < count; i++)
			differing |= words[i] ^ words[0];
		if (differing == 0)
			return words[0];

		int shift = HLC_MAX(hlc_bit_length(differing) - 8, 0);

		for (size_t i = 0; i < count; i++)
			sizes[words[i] >> shift & 255]++;
		while (*rank >= sizes[digit])
			*rank -= sizes[digit++];
		for (size_t i = 0; i < count; i++)
		{
			uint64_t word = words[left] = words[i];

			left += (word >> shift & 255) == digit;
		}
		count = left;
	}
}

HlcFreqCut
hlc_freq_find_cut(const HlcFreq *sketch)
{
	size_t rank = hlc_freq_kept(sketch->log2m);
	size_t ties = 0;
	HlcFreqCut cut = {0};

	if (sketch->count <= rank)
		return cut;

	uint64_t *words = hlc_host_alloc(HLC_SCRATCH, sketch->count * sizeof(uint64_t));

	for (size_t i = 0; i < sketch->count; i++)
		words[i] = ~sketch->entries[i].upper;
	cut.upper = ~select_word(words, sketch->count, &rank);

	for (size_t i = 0; i < sketch->count; i++)
	{
		words[ties] = sketch->entries[i].hash;
		ties += sketch->entries[i].upper == cut.upper;
	}
	cut.hash = select_word(words, ties, &rank);
	hlc_host_free(words);
	return cut;
}

uint64_t *
hlc_freq_count_entries(const HlcFreq *sketch, HlcArena arena)
{
	uint64_t *counters = hlc_host_alloc(arena, counters_size(sketch->log2m));

	memset(counters, 0, counters_size(sketch->log2m));
	for (size_t i = 0; i < sketch->count; i++)
		hlc_freq_raise_counters(counters, sketch->entries[i].hash, sketch->entries[i].lower,
								sketch->log2m);
	return counters;
}

void
hlc_freq_prune(HlcFreq *sketch)
{
	if (sketch->count <= hlc_freq_kept(sketch->log2m))
		return;
	if (sketch->counters == NULL)
		sketch->counters = hlc_freq_count_entries(sketch, sketch->arena);

	HlcFreqCut cut = hlc_freq_find_cut(sketch);
	HlcFreqEntry *entries = sketch->entries;
	uint32_t kept = 0;
	uint32_t values_size = 0;

	for (uint32_t i = 0, count = sketch->count; i < count; i++)
	{
		entries[kept] = entries[i];
		kept += hlc_freq_makes_cut(&entries[i], cut);
	}
	for (uint32_t i = 0; i < kept; i++)
	{
		if (entries[i].value_at != values_size)
			memmove(sketch->values + values_size, sketch->values + entries[i].value_at,
					entries[i].value_size);
		entries[i].value_at = values_size;
		values_size += entries[i].value_size;
	}
	sketch->count = kept;
	sketch->values_size = values_size;
	sketch->floor = HLC_MAX(sketch->floor, cut.upper);
	rebuild_index(sketch);
}

size_t
hlc_freq_memory(const HlcFreq *sketch)
{
	return (sketch->counters != NULL ? counters_size(sketch->log2m) : 0) +
		   (sketch->entries != NULL ? table_size(sketch->log2_room) : 0) + sketch->values_room;
}

size_t
hlc_freq_reach(int log2m, size_t count, size_t value_size)
{
	size_t most_entries = 2 * hlc_freq_kept(log2m);
	size_t entries = HLC_MIN(count, most_entries);

	return (count >= most_entries ? counters_size(log2m) : 0) + table_size(log2_room_for(entries)) +
		   values_room_for(entries * value_size);
}

void
hlc_freq_free(HlcFreq *sketch)
{
	if (sketch->counters != NULL)
		hlc_host_free(sketch->counters);
	if (sketch->entries != NULL)
		hlc_host_free(sketch->entries);
	if (sketch->values != NULL)
		hlc_host_free(sketch->values);
	*sketch = hlc_freq_empty(sketch->log2m, sketch->arena);
}

void
hlc_freq_reserve(HlcFreq *sketch, size_t count, size_t value_size)
{
	size_t entries = HLC_MIN(count, 2 * hlc_freq_kept(sketch->log2m));

	hlc_freq_make_room(sketch, entries);
	make_room_for_values(sketch, entries * value_size);
	if (count > entries && sketch->counters == NULL)
		sketch->counters = hlc_freq_count_entries(sketch, sketch->arena);
}
