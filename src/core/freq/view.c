/*
 * view.c
 *		The stored bytes of a frequency sketch: reading, checking and writing them.
 */
#include "core/freq/view.h"

#include "core/base/sort.h"
#include "core/freq/table.h"
#include "core/kernels/packing.h"

/* The type in the high four bits, and the version in the low four. */
#define MAGIC 0xF1

/* Places in the header. */
enum
{
	AT_MAGIC,
	AT_LOG2M,
	AT_WIDTHS,
	AT_COUNT = AT_WIDTHS + HLC_FREQ_ARRAYS,
	AT_TOTAL = AT_COUNT + 4,
	AT_FLOOR = AT_TOTAL + 8
};

#define MAX_WIDTH 63

static size_t
array_length(const HlcFreqView *view, HlcFreqArray array)
{
	if (array != HLC_FREQ_COUNTERS)
		return view->count;
	return view->floor > 0 ? hlc_freq_counter_count(view->log2m) : 0;
}

static size_t
array_size(const HlcFreqView *view, HlcFreqArray array)
{
	return hlc_packed_size(array_length(view, array), view->widths[array]);
}

static size_t
size_before_texts(const HlcFreqView *view)
{
	size_t size = HLC_FREQ_HEADER_SIZE + view->count * sizeof(uint64_t);

	for (int array = 0; array < HLC_FREQ_ARRAYS; array++)
		size += array_size(view, array);
	return size;
}

static HlcStatus
read_header(HlcFreqView *view, const uint8_t *bytes)
{
	view->log2m = bytes[AT_LOG2M];
	view->count = hlc_load_le32(bytes + AT_COUNT);
	view->total = hlc_load_le64(bytes + AT_TOTAL);
	view->floor = hlc_load_le64(bytes + AT_FLOOR);
	memcpy(view->widths, bytes + AT_WIDTHS, sizeof(view->widths));

	if (view->log2m < HLC_FREQ_MIN_LOG2M || view->log2m > HLC_FREQ_MAX_LOG2M)
		return HLC_BAD_LOG2M;
	for (int array = 0; array < HLC_FREQ_ARRAYS; array++)
		if (view->widths[array] > MAX_WIDTH)
			return HLC_BAD_FIELD;
	if (view->total > HLC_FREQ_MAX_TOTAL || view->floor > view->total)
		return HLC_BAD_FIELD;

	size_t kept = hlc_freq_kept(view->log2m);

	return view->count == kept || (view->count < kept && view->floor == 0) ? HLC_OK : HLC_BAD_COUNT;
}

HlcStatus
hlc_freq_open(HlcFreqView *view, const uint8_t *bytes, size_t size)
{
	if (size > 0 && bytes[AT_MAGIC] != MAGIC)
		return bytes[AT_MAGIC] >> 4 == MAGIC >> 4 ? HLC_BAD_VERSION : HLC_BAD_MAGIC;
	if (size < HLC_FREQ_HEADER_SIZE)
		return HLC_TRUNCATED;
	HLC_TRY(read_header(view, bytes));
	if (size < size_before_texts(view))
		return HLC_TRUNCATED;

	view->hashes = bytes + HLC_FREQ_HEADER_SIZE;
	view->texts = view->hashes + view->count * sizeof(uint64_t);
	for (int array = 0; array < HLC_FREQ_ARRAYS; array++)
	{
		view->arrays[array] = view->texts;
		view->texts += array_size(view, array);
	}
	view->texts_size = (size_t) (bytes + size - view->texts);
	return HLC_OK;
}

static uint64_t *
new_numbers(size_t count)
{
	return hlc_host_alloc(HLC_SCRATCH, count * sizeof(uint64_t));
}

static uint64_t *
unpack_array(uint64_t *numbers, const HlcFreqView *view, HlcFreqArray array)
{
	hlc_unpack(numbers, view->arrays[array], array_length(view, array), view->widths[array]);
	return numbers;
}

static HlcStatus
unpack_entries(HlcFreqEntry *entries, const HlcFreqView *view)
{
	size_t count = view->count;
	uint64_t *numbers = new_numbers(3 * count);
	const uint64_t *lowers = unpack_array(numbers, view, HLC_FREQ_LOWERS);
	const uint64_t *slacks = unpack_array(numbers + count, view, HLC_FREQ_SLACKS);
	const uint64_t *sizes = unpack_array(numbers + 2 * count, view, HLC_FREQ_TEXT_SIZES);
	uint32_t texts_size = 0;
	size_t done = 0;

	for (; done < count && sizes[done] <= HLC_FREQ_MAX_VALUE; done++)
	{
		entries[done] =
			(HlcFreqEntry){.hash = hlc_load_le64(view->hashes + done * sizeof(uint64_t)),
						   .lower = lowers[done],
						   .upper = lowers[done] + slacks[done],
						   .value_at = texts_size,
						   .value_size = (uint16_t) sizes[done]};
		texts_size += (uint32_t) sizes[done];
	}
	hlc_host_free(numbers);

	if (done < count)
		return HLC_BAD_FIELD;
	if (texts_size != view->texts_size)
		return texts_size > view->texts_size ? HLC_TRUNCATED : HLC_TRAILING_BYTES;
	return HLC_OK;
}

HlcStatus
hlc_freq_unpack(HlcFreq *sketch, const HlcFreqView *view, bool with_counters)
{
	*sketch = (HlcFreq){.total = view->total,
						.floor = view->floor,
						.entries = hlc_host_alloc(HLC_SCRATCH, view->count * sizeof(HlcFreqEntry)),
						.values = (uint8_t *) view->texts,
						.values_size = (uint32_t) view->texts_size,
						.count = view->count,
						.log2m = (uint8_t) view->log2m};

	HlcStatus status = unpack_entries(sketch->entries, view);

	if (status != HLC_OK)
		hlc_freq_release(sketch);
	else if (with_counters && view->floor > 0)
		sketch->counters =
			unpack_array(new_numbers(hlc_freq_counter_count(view->log2m)), view, HLC_FREQ_COUNTERS);
	return status;
}

void
hlc_freq_release(HlcFreq *sketch)
{
	sketch->values = NULL;
	hlc_freq_free(sketch);
}

/* Each array's numbers, in `space` or in the sketch, with the least widths that hold them. */
static void
list_arrays(const uint64_t **arrays, HlcFreqView *header, uint64_t *space, const HlcFreq *sketch)
{
	size_t count = sketch->count;

	for (size_t i = 0; i < count; i++)
	{
		space[HLC_FREQ_LOWERS * count + i] = sketch->entries[i].lower;
		space[HLC_FREQ_SLACKS * count + i] = sketch->entries[i].upper - sketch->entries[i].lower;
		space[HLC_FREQ_TEXT_SIZES * count + i] = sketch->entries[i].value_size;
	}
	*header = (HlcFreqView){sketch->log2m, sketch->count, sketch->total, sketch->floor};
	for (int array = 0; array < HLC_FREQ_ARRAYS; array++)
	{
		uint64_t all_bits = 0;

		arrays[array] = array == HLC_FREQ_COUNTERS ? sketch->counters : space + array * count;
		for (size_t i = 0, length = array_length(header, array); i < length; i++)
			all_bits |= arrays[array][i];
		header->widths[array] = (uint8_t) hlc_bit_length(all_bits);
	}
}

static HlcStatus
check_packing(const HlcFreqView *view, const HlcFreq *sketch)
{
	uint64_t *space = new_numbers(3 * (size_t) sketch->count);
	const uint64_t *arrays[HLC_FREQ_ARRAYS];
	HlcFreqView header;

	list_arrays(arrays, &header, space, sketch);
	hlc_host_free(space);
	for (int array = 0; array < HLC_FREQ_ARRAYS; array++)
	{
		if (view->widths[array] != header.widths[array])
			return HLC_NOT_CANONICAL;
		if (!hlc_packed_padding_is_zero(view->arrays[array], array_length(view, array),
										view->widths[array]))
			return HLC_BAD_PADDING;
	}
	return HLC_OK;
}

/* Takes an amount from what is left of the total. Returns false if it is more. */
static inline bool
take(uint64_t *left, uint64_t amount)
{
	return !__builtin_sub_overflow(*left, amount, left);
}

static HlcStatus
check_counters(const HlcFreq *sketch)
{
	const uint64_t *counter = sketch->counters;

	for (int row = 0; counter != NULL && row < HLC_FREQ_ROWS; row++)
	{
		uint64_t left = sketch->total;

		for (const uint64_t *end = counter + ((size_t) 1 << sketch->log2m); counter < end;
			 counter++)
			if (!take(&left, *counter))
				return HLC_INCONSISTENT;
		if (left != 0)
			return HLC_INCONSISTENT;
	}
	return HLC_OK;
}

/* Checks what sketch.h promises, as far as that can be done without the rows. */
static HlcStatus
check_entries(const HlcFreq *sketch, bool (*is_text)(HlcFreqValue))
{
	size_t floors = hlc_freq_kept(sketch->log2m) + 1;
	uint64_t floor = sketch->floor;

	if (floor > sketch->total / floors)
		return HLC_INCONSISTENT;

	uint64_t left = sketch->total - floors * floor;

	for (size_t i = 0; i < sketch->count; i++)
	{
		const HlcFreqEntry *entry = &sketch->entries[i];

		if (i > 0 && entry[-1].hash >= entry->hash)
			return HLC_UNSORTED;
		if (entry->lower == 0 || !is_text(hlc_freq_entry_value(sketch, entry)))
			return HLC_BAD_FIELD;
		if (entry->upper - entry->lower > floor ||
			!take(&left, HLC_MAX(entry->upper, floor) - floor) ||
			(floor > 0 &&
			 entry->upper > hlc_freq_count_min(sketch->counters, entry->hash, sketch->log2m)))
			return HLC_INCONSISTENT;
	}
	return floor == 0 && left != 0 ? HLC_INCONSISTENT : HLC_OK;
}

HlcStatus
hlc_freq_validate(const HlcFreqView *view, bool (*is_text)(HlcFreqValue))
{
	HlcFreq sketch;

	HLC_TRY(hlc_freq_unpack(&sketch, view, true));

	HlcStatus status = check_packing(view, &sketch);

	if (status == HLC_OK)
		status = check_counters(&sketch);
	if (status == HLC_OK)
		status = check_entries(&sketch, is_text);
	hlc_freq_release(&sketch);
	return status;
}

/* The entries that make the cut, by hash and with their texts. It has no counters and no index. */
static HlcFreq
survivors(const HlcFreq *sketch, HlcFreqSpeller spell, void *context)
{
	HlcFreq kept = hlc_freq_empty(sketch->log2m, HLC_SCRATCH);
	HlcFreqCut cut = hlc_freq_find_cut(sketch);
	uint64_t *hashes = new_numbers(sketch->count);
	size_t count = 0;

	for (size_t i = 0; i < sketch->count; i++)
	{
		hashes[count] = sketch->entries[i].hash;
		count += hlc_freq_makes_cut(&sketch->entries[i], cut);
	}
	hlc_sort(hashes, count);

	kept.entries = hlc_host_alloc(HLC_SCRATCH, count * sizeof(HlcFreqEntry));
	for (size_t i = 0; i < count; i++)
	{
		const HlcFreqEntry *entry = hlc_freq_find(sketch, hashes[i]);
		HlcFreqValue value = hlc_freq_entry_value(sketch, entry);

		hlc_freq_list(&kept, entry->hash, entry->lower, entry->upper,
					  value.is_raw ? spell(context, value) : value);
	}
	hlc_host_free(hashes);
	kept.total = sketch->total;
	kept.floor = HLC_MAX(sketch->floor, cut.upper);
	return kept;
}

static HlcBuffer
write_in_order(const HlcFreq *sketch)
{
	uint64_t *space = new_numbers(3 * (size_t) sketch->count);
	const uint64_t *arrays[HLC_FREQ_ARRAYS];
	HlcFreqView header;

	list_arrays(arrays, &header, space, sketch);

	HlcBuffer buffer = hlc_buffer_new(size_before_texts(&header) + sketch->values_size);
	uint8_t *next = buffer.data + HLC_FREQ_HEADER_SIZE;

	buffer.data[AT_MAGIC] = MAGIC;
	buffer.data[AT_LOG2M] = sketch->log2m;
	memcpy(buffer.data + AT_WIDTHS, header.widths, sizeof(header.widths));
	hlc_store_le32(buffer.data + AT_COUNT, sketch->count);
	hlc_store_le64(buffer.data + AT_TOTAL, sketch->total);
	hlc_store_le64(buffer.data + AT_FLOOR, sketch->floor);

	for (size_t i = 0; i < sketch->count; i++, next += sizeof(uint64_t))
		hlc_store_le64(next, sketch->entries[i].hash);
	for (int array = 0; array < HLC_FREQ_ARRAYS; array++)
	{
		hlc_pack(next, arrays[array], array_length(&header, array), header.widths[array]);
		next += array_size(&header, array);
	}
	if (sketch->values_size > 0)
		memcpy(next, sketch->values, sketch->values_size);
	hlc_host_free(space);
	return buffer;
}

HlcBuffer
hlc_freq_write(const HlcFreq *sketch, HlcFreqSpeller spell, void *context)
{
	HlcFreq kept = survivors(sketch, spell, context);

	kept.counters = sketch->counters;
	if (kept.floor > 0 && kept.counters == NULL)
		kept.counters = hlc_freq_count_entries(sketch, HLC_SCRATCH);

	HlcBuffer buffer = write_in_order(&kept);

	if (kept.counters == sketch->counters)
		kept.counters = NULL; /* only borrowed */
	hlc_freq_free(&kept);
	return buffer;
}
