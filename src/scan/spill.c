/*
 * spill.c
 *		Each partition fills a buffer with records, and appends it to the shared file as an extent.
 *
 * A partition lists its extents in directories, which are chained in the file too, so memory does
 * not grow with the file.
 *
 * A record is a byte of flags, a bitmap if it has NULLs, and its values, with no header. Values
 * that are passed by reference are aligned as in a heap tuple, so they are read where they lie.
 */
#include "postgres.h"

#include "access/tupmacs.h"
#include "miscadmin.h"
#include "port/pg_bitutils.h"
#include "utils/datum.h"
#include "utils/memutils.h"

#include "core/hash/murmur3.h"
#include "pg/compat.h"
#include "scan/spill.h"
#include "scan/temp_file.h"

#define BUFFER_BYTES BLCKSZ
#define MIN_PARTITIONS 4
#define MAX_PARTITIONS 256
#define DIRECTORY_EXTENTS 16

#define HAS_STATES 1
#define HAS_NULLS 2

typedef struct Extent
{
	FilePlace place;
	size_t size; /* 0 if there is none */
} Extent;

typedef struct Directory
{
	Extent next; /* the partition's next directory, filled in once that is written */
	int64 count;
	Extent extents[DIRECTORY_EXTENTS];
} Directory;

typedef struct Partition
{
	char *buffer;
	size_t used;
	Extent first_directory;
	FilePlace last_directory;
	Directory unwritten;
} Partition;

struct Spill
{
	MemoryContext memory;
	const Record *records[2];
	int depth;
	Usage *usage;
	size_t memory_bytes;
	size_t disk_bytes;
	BufFile *file;
	FilePlace file_end;
	Datum *values;
	bool *nulls;

	/* Reading */
	int current;
	Directory directory;
	int next_extent;
	char *extent;
	const char *position;
	const char *end;

	int partition_count;
	Partition partitions[FLEXIBLE_ARRAY_MEMBER];
};

Record *
record_create(Batch *batch, List *column_numbers)
{
	Record *record = palloc(sizeof(Record) + list_length(column_numbers) * sizeof(SpillColumn));

	record->count = list_length(column_numbers);
	for (int i = 0; i < record->count; i++)
	{
		AttrNumber number = (AttrNumber) list_nth_int(column_numbers, i);
		Form_pg_attribute attribute = TupleDescAttr(batch->descriptor, number - 1);

		record->columns[i] = (SpillColumn){.length = attribute->attlen,
										   .by_value = attribute->attbyval,
										   .is_packable = attribute->attstorage != TYPSTORAGE_PLAIN,
										   .slack = att_align_nominal(1, attribute->attalign) - 1,
										   .number = number,
										   .vector = batch_want_column(batch, number)};
	}
	return record;
}

Spill *
spill_create(const Record *rows, const Record *states, int depth, Usage *usage)
{
	size_t affordable = get_hash_memory_limit() / 8 / BUFFER_BYTES;
	int count = (int) pg_prevpower2_32(Min(Max(affordable, MIN_PARTITIONS), MAX_PARTITIONS));
	int widest = Max(rows->count, states->count);
	MemoryContext memory = AllocSetContextCreate(GetMemoryChunkContext((void *) rows), "hll spill",
												 ALLOCSET_SMALL_SIZES);
	Spill *spill = MemoryContextAllocZero(memory, sizeof(Spill) + count * sizeof(Partition));

	spill->memory = memory;
	spill->records[false] = rows;
	spill->records[true] = states;
	spill->depth = depth;
	spill->usage = usage;
	spill->values = MemoryContextAlloc(memory, widest * sizeof(Datum));
	spill->nulls = MemoryContextAlloc(memory, widest * sizeof(bool));
	spill->current = -1;
	spill->partition_count = count;
	return spill;
}

void
spill_free(Spill *spill)
{
	if (spill->file != NULL)
		BufFileClose(spill->file);
	gauge_set(&spill->usage->memory, &spill->memory_bytes, 0);
	gauge_set(&spill->usage->disk, &spill->disk_bytes, 0);
	MemoryContextDelete(spill->memory);
}

static void
note_memory(Spill *spill)
{
	gauge_set(&spill->usage->memory, &spill->memory_bytes, spill->memory->mem_allocated);
}

static Extent
append(Spill *spill, void *bytes, size_t size)
{
	MemoryContext previous = MemoryContextSwitchTo(spill->memory);
	Extent extent = {spill->file_end, size};

	if (spill->file == NULL)
		spill->file = BufFileCreateTemp(false);
	spill->file_end = file_write(spill->file, extent.place, bytes, size);
	gauge_set(&spill->usage->disk, &spill->disk_bytes, spill->disk_bytes + size);
	note_memory(spill);
	MemoryContextSwitchTo(previous);
	return extent;
}

static void
write_directory(Spill *spill, Partition *partition)
{
	Extent written = append(spill, &partition->unwritten, sizeof(Directory));

	if (partition->first_directory.size == 0)
		partition->first_directory = written;
	else
		(void) file_write(spill->file, partition->last_directory, &written, sizeof(written));
	partition->last_directory = written.place;
	partition->unwritten.count = 0;
}

static void
write_extent(Spill *spill, Partition *partition, char *bytes, size_t size)
{
	partition->unwritten.extents[partition->unwritten.count++] = append(spill, bytes, size);
	if (partition->unwritten.count == DIRECTORY_EXTENTS)
		write_directory(spill, partition);
}

static void
empty_buffer(Spill *spill, Partition *partition)
{
	if (partition->used > 0)
		write_extent(spill, partition, partition->buffer, partition->used);
	partition->used = 0;
}

static inline size_t
size_by_reference(const char *value, int length)
{
	return length > 0 ? (size_t) length : length == -1 ? VARSIZE_ANY(value) : strlen(value) + 1;
}

/* At least the record's size, with room to store a whole word at its end. */
static inline size_t
size_bound(const Record *record, const Datum *values, const bool *nulls, bool *has_nulls)
{
	size_t size = 1 + BITMAPLEN(record->count) + record->count * sizeof(Datum);

	*has_nulls = false;
	for (int i = 0; i < record->count; i++)
	{
		*has_nulls |= nulls[i];
		if (!record->columns[i].by_value && !nulls[i])
			size += size_by_reference(DatumGetPointer(values[i]), record->columns[i].length);
	}
	return size;
}

static inline char *
put_value(char *place, const SpillColumn *column, Datum value)
{
	if (column->by_value)
	{
		hlc_store_le64((uint8 *) place, value);
		return place + column->length;
	}

	const char *bytes = DatumGetPointer(value);

	if (column->is_packable && VARATT_CAN_MAKE_SHORT(bytes))
	{
		size_t size = VARATT_CONVERTED_SHORT_SIZE(bytes);

		SET_VARSIZE_SHORT(place, size);
		memcpy(place + 1, VARDATA(bytes), size - 1);
		return place + size;
	}
	if (column->length != -1 || !VARATT_IS_1B(bytes))
		while ((uintptr_t) place & column->slack)
			*place++ = 0;

	size_t size = size_by_reference(bytes, column->length);

	return (char *) memcpy(place, bytes, size) + size;
}

static inline char *
put_record(char *place, const Record *record, int flags, const Datum *values, const bool *nulls)
{
	*place++ = (char) flags;
	if (flags & HAS_NULLS)
	{
		memset(place, 0, BITMAPLEN(record->count));
		for (int i = 0; i < record->count; i++)
			((bits8 *) place)[i / BITS_PER_BYTE] |= !nulls[i] << (i % BITS_PER_BYTE);
		place += BITMAPLEN(record->count);
	}
	for (int i = 0; i < record->count; i++)
		if (!nulls[i])
			place = put_value(place, &record->columns[i], values[i]);
	return place;
}

HLC_ALWAYS_INLINE void
write_record(Spill *spill, uint32 hash, bool has_states, const Datum *values, const bool *nulls)
{
	const Record *record = spill->records[has_states];
	uint64 mixed = hlc_murmur3_avalanche((uint64) spill->depth << 32 | hash);
	Partition *partition = &spill->partitions[mixed & (spill->partition_count - 1)];
	bool has_nulls;
	size_t bound = size_bound(record, values, nulls, &has_nulls);
	int flags = (has_states ? HAS_STATES : 0) | (has_nulls ? HAS_NULLS : 0);

	if (unlikely(partition->used + bound > BUFFER_BYTES))
		empty_buffer(spill, partition);
	if (unlikely(bound > BUFFER_BYTES))
	{
		char *bytes = MemoryContextAllocHuge(spill->memory, bound);

		write_extent(spill, partition, bytes,
					 put_record(bytes, record, flags, values, nulls) - bytes);
		pfree(bytes);
		return;
	}
	if (unlikely(partition->buffer == NULL))
		partition->buffer = MemoryContextAlloc(spill->memory, BUFFER_BYTES);
	partition->used =
		put_record(partition->buffer + partition->used, record, flags, values, nulls) -
		partition->buffer;
}

void
spill_write(Spill *spill, uint32 hash, bool has_states, const Datum *values, const bool *nulls)
{
	write_record(spill, hash, has_states, values, nulls);
}

void
spill_write_rows(Spill *spill, const uint32 *hashes, bool has_states, Vector *const *vectors,
				 const Selection *selection)
{
	int count = spill->records[has_states]->count;
	Datum *values = spill->values;
	bool *nulls = spill->nulls;

	for (int i = 0; i < selection->count; i++)
	{
		int row = selection->rows[i];

		for (int column = 0; column < count; column++)
		{
			values[column] = vectors[column]->values[row];
			nulls[column] = vector_is_null(vectors[column], row);
		}
		write_record(spill, hashes[row], has_states, values, nulls);
	}
}

void
spill_seal(Spill *spill)
{
	for (int i = 0; i < spill->partition_count; i++)
	{
		Partition *partition = &spill->partitions[i];

		empty_buffer(spill, partition);
		if (partition->unwritten.count > 0)
			write_directory(spill, partition);
		if (partition->buffer != NULL)
			pfree(partition->buffer);
		partition->buffer = NULL;
	}
	note_memory(spill);
}

static int
used_partitions(const Spill *spill, int first)
{
	int used = 0;

	for (int i = first; i < spill->partition_count; i++)
		used += spill->partitions[i].first_directory.size > 0;
	return used;
}

bool
spill_is_divided(const Spill *spill)
{
	return used_partitions(spill, 0) > 1;
}

bool
spill_has_later_rows(const Spill *spill)
{
	return used_partitions(spill, spill->current + 1) > 0;
}

int
spill_depth(const Spill *spill)
{
	return spill->depth;
}

void
spill_rewind_partition(Spill *spill)
{
	spill->directory.next = spill->partitions[spill->current].first_directory;
	spill->directory.count = spill->next_extent = 0;
	spill->position = spill->end = NULL;
}

bool
spill_next_partition(Spill *spill)
{
	if (++spill->current == spill->partition_count)
		return false;
	spill_rewind_partition(spill);
	return true;
}

bool
spill_partition_is_empty(const Spill *spill)
{
	return spill->partitions[spill->current].first_directory.size == 0;
}

/* Returns false after the partition's last. */
static bool
read_extent(Spill *spill)
{
	Directory *directory = &spill->directory;

	CHECK_FOR_INTERRUPTS();
	if (spill->next_extent == directory->count)
	{
		if (directory->next.size == 0)
			return false;
		file_read(spill->file, directory->next.place, directory, sizeof(Directory));
		spill->next_extent = 0;
	}

	Extent extent = directory->extents[spill->next_extent++];

	if (spill->extent != NULL)
		pfree(spill->extent);

	/* The last value may be read as a whole word. */
	spill->extent = MemoryContextAllocHuge(spill->memory, extent.size + sizeof(Datum));
	file_read(spill->file, extent.place, spill->extent, extent.size);
	spill->position = spill->extent;
	spill->end = spill->extent + extent.size;
	return true;
}

static inline const char *
get_record(const char *place, const Record *record, int row)
{
	const bits8 *bitmap = (*place++ & HAS_NULLS) ? (const bits8 *) place : NULL;

	if (bitmap != NULL)
		place += BITMAPLEN(record->count);
	for (int i = 0; i < record->count; i++)
	{
		const SpillColumn *column = &record->columns[i];
		bool is_null = bitmap != NULL && att_isnull(i, bitmap);
		Datum value = 0;

		if (!is_null && column->by_value)
		{
			value = sign_extend(hlc_load_le64((const uint8 *) place), column->length);
			place += column->length;
		}
		else if (!is_null)
		{
			if (column->length != -1 || !VARATT_NOT_PAD_BYTE(place))
				place += -(uintptr_t) place & column->slack;
			value = PointerGetDatum(place);
			place += size_by_reference(place, column->length);
		}
		vector_set(column->vector, row, value, is_null);
	}
	return place;
}

bool
spill_read(Spill *spill, Batch *batch, bool *has_states)
{
	if (spill->position == spill->end && !read_extent(spill))
		return false;

	const char *place = spill->position;
	int kind = *place & HAS_STATES;
	const Record *record = spill->records[kind != 0];
	int count = 0;

	for (int i = 0; i < record->count; i++)
		record->columns[i].vector->has_nulls = false;
	while (count < BATCH_MAX_ROWS && place < spill->end && (*place & HAS_STATES) == kind)
		place = get_record(place, record, count++);
	spill->position = place;
	batch_start(batch, count);
	*has_states = kind != 0;
	return true;
}
