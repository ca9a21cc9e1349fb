/*
 * sketch.c
 *		The mutable Theta sketch.
 */
#include "core/theta/sketch.h"

#include "core/base/scratch.h"
#include "core/base/sort.h"

#define FIRST_CAPACITY 16

/* Smaller sketches grow fourfold: settling them often costs more than their memory does. */
#define DOUBLING_CAPACITY 256

#define KEYS_PER_BLOCK 256

/* Sorting so few entries is quicker than looking for their repeats first. */
#define FEW_ENTRIES 16

/* Of the table that finds repeats. A larger one would not stay in the cache. */
#define MAX_LOG2_SEEN 15

/* A run is merged in at once if the sketch has at most this many times its entries. */
#define MERGE_RATIO 4

static size_t
entry_limit(int log2m)
{
	return (size_t) 1 << log2m;
}

/* With room for as many new entries as settled ones, settling takes constant time for each. */
static size_t
capacity_for(int log2m, size_t count)
{
	size_t capacity = FIRST_CAPACITY;

	if (count <= HLC_THETA_INLINE_ENTRIES)
		return HLC_THETA_INLINE_ENTRIES;
	while (capacity < HLC_MIN(count, 2 * entry_limit(log2m)))
		capacity *= capacity < DOUBLING_CAPACITY ? 4 : 2;
	return HLC_MIN(capacity, 2 * entry_limit(log2m));
}

static size_t
memory_of_capacity(size_t capacity)
{
	return capacity > HLC_THETA_INLINE_ENTRIES ? capacity * sizeof(uint64_t) : 0;
}

size_t
hlc_theta_memory(const HlcTheta *sketch)
{
	return memory_of_capacity(sketch->capacity);
}

size_t
hlc_theta_memory_for(int log2m, size_t key_count)
{
	return memory_of_capacity(capacity_for(log2m, key_count));
}

void
hlc_theta_free(HlcTheta *sketch)
{
	if (hlc_theta_memory(sketch) > 0)
		hlc_host_free(sketch->entries);
	*sketch = hlc_theta_empty(sketch->log2m, sketch->arena);
}

void
hlc_theta_reserve(HlcTheta *sketch, size_t key_count)
{
	if (key_count <= sketch->capacity)
		return;

	size_t capacity = capacity_for(sketch->log2m, key_count);

	if (capacity <= sketch->capacity)
		return;

	uint64_t *entries = hlc_host_alloc(sketch->arena, memory_of_capacity(capacity));

	memcpy(entries, hlc_theta_entries(sketch), sketch->count * sizeof(uint64_t));
	if (hlc_theta_memory(sketch) > 0)
		hlc_host_free(sketch->entries);
	sketch->entries = entries;
	sketch->capacity = (uint32_t) capacity;
}

static HlcRun
settled_entries(HlcTheta *sketch)
{
	return (HlcRun){hlc_theta_entries(sketch), sketch->settled};
}

/* Gives the sketch these entries, which are below its theta, or else the k smallest of them. */
static void
replace_entries(HlcTheta *sketch, HlcRun entries)
{
	size_t count = HLC_MIN(entries.count, entry_limit(sketch->log2m));

	hlc_theta_reserve(sketch, count);
	if (count < entries.count)
		sketch->theta = entries.numbers[count];
	memmove(hlc_theta_entries(sketch), entries.numbers, count * sizeof(uint64_t));
	sketch->count = sketch->settled = (uint32_t) count;
}

/* The smallest entries of a union, up to `most`. */
static size_t
merge_runs(uint64_t *merged, size_t most, HlcRun a, HlcRun b)
{
	size_t count = 0;
	size_t i = 0;
	size_t j = 0;

	while (count < most && i < a.count && j < b.count)
	{
		uint64_t x = a.numbers[i];
		uint64_t y = b.numbers[j];

		merged[count++] = HLC_MIN(x, y);
		i += x <= y;
		j += y <= x;
	}

	const uint64_t *rest = i < a.count ? a.numbers + i : b.numbers + j;
	size_t rest_count = HLC_MIN(most - count, (a.count - i) + (b.count - j));

	memcpy(merged + count, rest, rest_count * sizeof(uint64_t));
	return count + rest_count;
}

/* Gives the sketch the union of its settled entries and these. */
static void
merge_in(HlcTheta *sketch, HlcRun entries)
{
	if (sketch->settled == 0)
	{
		replace_entries(sketch, entries);
		return;
	}

	uint64_t local[HLC_THETA_LOCAL_ENTRIES];
	size_t most = HLC_MIN(sketch->settled + entries.count, entry_limit(sketch->log2m) + 1);
	uint64_t *merged = hlc_scratch_open(local, most * sizeof(uint64_t));

	replace_entries(sketch,
					(HlcRun){merged, merge_runs(merged, most, settled_entries(sketch), entries)});
	hlc_scratch_close(local, merged);
}

/*
 * Drops most of the new entries that repeat another, at a fifth of what sorting them would cost.
 * Each slot of the table remembers the last entry that came to it, so no input can slow it down.
 */
static void
drop_most_repeats(HlcTheta *sketch)
{
	uint64_t *entries = hlc_theta_entries(sketch);
	size_t slots = (size_t) 1 << HLC_MIN(hlc_bit_length(sketch->count - 1) + 1, MAX_LOG2_SEEN);
	uint64_t local[HLC_THETA_LOCAL_ENTRIES];
	uint64_t *seen = hlc_scratch_open(local, slots * sizeof(uint64_t));
	size_t kept = sketch->settled;

	memset(seen, 0, slots * sizeof(uint64_t));
	for (size_t i = 0; i < kept; i++)
		seen[entries[i] & (slots - 1)] = entries[i];
	for (size_t i = kept, end = sketch->count; i < end; i++)
	{
		uint64_t entry = entries[i];

		entries[kept] = entry;
		kept += seen[entry & (slots - 1)] != entry;
		seen[entry & (slots - 1)] = entry;
	}
	sketch->count = (uint32_t) kept;
	hlc_scratch_close(local, seen);
}

static HlcRun
sort_distinct(uint64_t *entries, size_t count)
{
	return (HlcRun){entries, hlc_sort_distinct(entries, count)};
}

HlcRun
hlc_theta_settle(HlcTheta *sketch)
{
	if (sketch->count - sketch->settled > FEW_ENTRIES)
	{
		hlc_host_poll();
		drop_most_repeats(sketch);
	}
	if (sketch->count > sketch->settled)
		merge_in(sketch, sort_distinct(hlc_theta_entries(sketch) + sketch->settled,
									   sketch->count - sketch->settled));
	return settled_entries(sketch);
}

/* The entries may come in any order, but are below the sketch's theta. */
static void
append(HlcTheta *sketch, const uint64_t *entries, size_t count)
{
	size_t fitting = HLC_MIN(count, sketch->capacity - sketch->count);

	memcpy(hlc_theta_entries(sketch) + sketch->count, entries, fitting * sizeof(uint64_t));
	sketch->count += (uint32_t) fitting;

	/* Making room may lower theta. */
	for (size_t i = fitting; i < count; i++)
	{
		if (sketch->count == sketch->capacity)
			hlc_theta_reserve(sketch, 2 * hlc_theta_settle(sketch).count);
		hlc_theta_entries(sketch)[sketch->count] = entries[i];
		sketch->count += entries[i] < sketch->theta;
	}
}

void
hlc_theta_add_many(HlcTheta *sketch, const uint64_t *keys, size_t count)
{
	const HlcSampleKernels *kernels = hlc_sample_kernels();
	uint64_t entries[KEYS_PER_BLOCK];

	for (size_t done = 0; done < count; done += KEYS_PER_BLOCK)
		append(sketch, entries,
			   kernels->sample(entries, keys + done, HLC_MIN(count - done, KEYS_PER_BLOCK),
							   sketch->theta));
}

void
hlc_theta_set_log2m(HlcTheta *sketch, int log2m)
{
	HlcRun entries = hlc_theta_settle(sketch);

	sketch->log2m = (uint8_t) log2m;
	replace_entries(sketch, entries);
}

static void
lower_theta(HlcTheta *sketch, uint64_t theta)
{
	if (theta >= sketch->theta)
		return;

	HlcRun entries = hlc_theta_settle(sketch);

	sketch->theta = HLC_MIN(sketch->theta, theta);
	sketch->count = sketch->settled = (uint32_t) hlc_entries_below(entries, theta);
}

static HlcRun
below_theta(const HlcTheta *sketch, HlcRun entries)
{
	return (HlcRun){entries.numbers, hlc_entries_below(entries, sketch->theta)};
}

void
hlc_theta_unite(HlcTheta *sketch, uint64_t theta, HlcRun entries)
{
	lower_theta(sketch, theta);
	entries = below_theta(sketch, entries);
	if (entries.count * MERGE_RATIO < sketch->count)
	{
		append(sketch, entries.numbers, entries.count);
		return;
	}

	/* Sets often overlap, and finding what is new is several times quicker than merging. */
	HlcRun held = hlc_theta_settle(sketch);
	uint64_t local[HLC_THETA_LOCAL_ENTRIES];
	uint64_t *fresh = hlc_scratch_open(local, entries.count * sizeof(uint64_t));
	size_t count = hlc_sample_kernels()->select(fresh, below_theta(sketch, entries), held, false);

	if (count * MERGE_RATIO < held.count)
		append(sketch, fresh, count);
	else
		merge_in(sketch, (HlcRun){fresh, count});
	hlc_scratch_close(local, fresh);
}

void
hlc_theta_merge(HlcTheta *sketch, HlcTheta *other)
{
	HlcRun entries = hlc_theta_settle(other);

	hlc_theta_unite(sketch, other->theta, entries);
}

HlcStatus
hlc_theta_absorb(HlcTheta *sketch, const HlcThetaView *view)
{
	uint64_t local[HLC_THETA_LOCAL_ENTRIES];
	uint64_t *entries = hlc_scratch_open(local, view->gaps.count * sizeof(uint64_t));
	size_t count;
	HlcStatus status = hlc_theta_view_read(view, sketch->theta, entries, &count);

	if (status == HLC_OK)
		hlc_theta_unite(sketch, view->sample.theta, (HlcRun){entries, count});
	hlc_scratch_close(local, entries);
	return status;
}

void
hlc_theta_select(HlcTheta *sketch, uint64_t theta, HlcRun entries, bool shared)
{
	lower_theta(sketch, theta);

	HlcRun held = hlc_theta_settle(sketch);
	uint64_t local[HLC_THETA_LOCAL_ENTRIES];
	uint64_t *kept = hlc_scratch_open(local, held.count * sizeof(uint64_t));

	replace_entries(sketch,
					(HlcRun){kept, hlc_sample_kernels()->select(kept, held, entries, shared)});
	hlc_scratch_close(local, kept);
}

/* Theta is the hash of some value too. Any lower one leaves a fair sample. */
static void
replace_theta(HlcTheta *sketch)
{
	if (sketch->count > 0)
		lower_theta(sketch, hlc_theta_entries(sketch)[sketch->count - 1]);
	else if (sketch->theta > 1)
		sketch->theta = UINT64_C(1) << (hlc_bit_length(sketch->theta - 1) - 1);
}

void
hlc_theta_remove(HlcTheta *sketch, uint64_t *keys, size_t count)
{
	HlcSample sample = hlc_theta_sample(sketch);
	bool removes_theta = false;
	size_t sampled = 0;

	for (size_t i = 0; i < count; i++)
	{
		uint64_t entry = hlc_theta_entry_of_key(keys[i]);

		removes_theta |= entry == sample.theta;
		keys[sampled] = entry;
		sampled += entry < sample.theta;
	}
	hlc_theta_select(sketch, sample.theta, sort_distinct(keys, sampled), false);
	if (removes_theta && !hlc_sample_is_exact(sample))
		replace_theta(sketch);
}

HlcBuffer
hlc_theta_write(HlcTheta *sketch)
{
	HlcRun entries = hlc_theta_settle(sketch);

	return hlc_theta_store(sketch->log2m, sketch->theta, entries);
}
