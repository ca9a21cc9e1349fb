/*
 * sketch.c
 *		Adds rows and other sketches to a frequency sketch.
 */
#include "core/freq/table.h"

static bool
raise_total(HlcFreq *sketch, const uint64_t *weights, size_t count)
{
	uint64_t total = sketch->total;
	uint64_t every_step = 0;

	/* Two numbers that are within the limit cannot wrap around. */
	if (weights == NULL)
		total += count;
	else
		for (size_t i = 0; i < count; i++)
			every_step |= weights[i] | (total += weights[i]);
	if ((every_step | total) > HLC_FREQ_MAX_TOTAL)
		return false;
	sketch->total = total;
	return true;
}

static void
prune_if_full(HlcFreq *sketch)
{
	if (sketch->count >= 2 * hlc_freq_kept(sketch->log2m))
		hlc_freq_prune(sketch);
}

HLC_ALWAYS_INLINE void
add_row(HlcFreq *sketch, HlcFreqRows *rows, size_t row, uint64_t weight)
{
	uint64_t hash = rows->hashes[row];
	HlcFreqEntry *entry = hlc_freq_find(sketch, hash);

	/* Without counters, the floor is 0 and a value that has no entry is new. */
	uint64_t count_min = weight;

	if (sketch->counters != NULL)
		count_min = hlc_freq_raise_counters(sketch->counters, hash, weight, sketch->log2m);

	if (entry != NULL)
	{
		entry->lower += weight;
		entry->upper += weight;
	}
	else if (HLC_UNLIKELY(count_min > sketch->floor) && weight > 0)
	{
		hlc_freq_append(sketch, hash, weight, HLC_MIN(sketch->floor + weight, count_min),
						rows->value(rows, row));
		prune_if_full(sketch);
	}
}

bool
hlc_freq_add(HlcFreq *sketch, HlcFreqRows *rows, size_t first, size_t count)
{
	if (!raise_total(sketch, rows->weights != NULL ? rows->weights + first : NULL, count))
		return false;
	if (sketch->entries == NULL)
		hlc_freq_make_room(sketch, 1);

	if (rows->weights == NULL)
		for (size_t row = first; row < first + count; row++)
			add_row(sketch, rows, row, 1);
	else
		for (size_t row = first; row < first + count; row++)
			add_row(sketch, rows, row, rows->weights[row]);
	return true;
}

void
hlc_freq_prefetch(const HlcFreq *sketch, uint64_t hash)
{
	if (sketch->entries != NULL)
		__builtin_prefetch(hlc_freq_slots(sketch) + hlc_freq_home_slot(sketch, hash));
	for (int row = 0; sketch->counters != NULL && row < HLC_FREQ_ROWS; row++)
		__builtin_prefetch(sketch->counters + hlc_freq_counter_place(hash, row, sketch->log2m), 1);
}

/* The most that a value can have had in a sketch that has no entry for it. */
static inline uint64_t
unlisted_bound(const HlcFreq *sketch, uint64_t hash)
{
	if (sketch->floor == 0)
		return 0;

	uint64_t count_min = hlc_freq_count_min(sketch->counters, hash, sketch->log2m);

	return HLC_MIN(sketch->floor, count_min);
}

typedef struct EntryAsRow
{
	HlcFreqRows rows;
	HlcFreqValue value;
} EntryAsRow;

static HlcFreqValue
value_of_entry(HlcFreqRows *rows, size_t row)
{
	return ((EntryAsRow *) rows)->value;
}

/* An exact sketch is a list of weighted rows, so a small one takes little time. */
static void
merge_exact(HlcFreq *sketch, const HlcFreq *other)
{
	for (const HlcFreqEntry *entry = other->entries; entry < other->entries + other->count; entry++)
	{
		EntryAsRow row = {{&entry->hash, NULL, value_of_entry}, hlc_freq_entry_value(other, entry)};

		add_row(sketch, &row.rows, 0, entry->lower);
	}
}

static void
merge_entries(HlcFreq *sketch, const HlcFreq *other)
{
	/* Each of our entries is first taken to be missing from the other sketch. */
	for (size_t i = 0; i < sketch->count; i++)
		sketch->entries[i].upper += unlisted_bound(other, sketch->entries[i].hash);

	for (const HlcFreqEntry *entry = other->entries; entry < other->entries + other->count; entry++)
	{
		HlcFreqEntry *ours = hlc_freq_find(sketch, entry->hash);

		if (ours != NULL)
		{
			ours->lower += entry->lower;
			ours->upper += entry->upper - unlisted_bound(other, entry->hash);
			continue;
		}
		hlc_freq_append(sketch, entry->hash, entry->lower,
						entry->upper + unlisted_bound(sketch, entry->hash),
						hlc_freq_entry_value(other, entry));
	}
}

static void
add_counters(uint64_t *restrict counters, const uint64_t *restrict others, size_t count)
{
	for (size_t i = 0; i < count; i++)
		counters[i] += others[i];
}

static void
merge_inexact(HlcFreq *sketch, const HlcFreq *other)
{
	/* A stored sketch has k entries, so this keeps the table within 2k. */
	hlc_freq_prune(sketch);
	if (sketch->counters == NULL)
		sketch->counters = hlc_freq_count_entries(sketch, sketch->arena);
	merge_entries(sketch, other);
	add_counters(sketch->counters, other->counters, hlc_freq_counter_count(sketch->log2m));
	sketch->floor += other->floor;
	prune_if_full(sketch);
}

bool
hlc_freq_merge(HlcFreq *sketch, const HlcFreq *other)
{
	if (!raise_total(sketch, &other->total, 1))
		return false;
	if (other->count == 0)
		return true;
	hlc_freq_make_room(sketch, other->count);
	if (sketch->count == 0 && sketch->counters == NULL)
		hlc_freq_copy(sketch, other);
	else if (other->floor == 0)
		merge_exact(sketch, other);
	else
		merge_inexact(sketch, other);
	return true;
}
