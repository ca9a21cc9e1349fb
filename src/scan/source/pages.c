/*
 * pages.c
 *		Does for each page what a sequential scan does: prunes it, decides which tuples the snapshot
 *		sees, and checks for serializable conflicts.
 *
 * Waiting for memory is most of the cost. So the reader stays a batch ahead of its caller, and that
 * batch's tuples are prefetched during the work on this one.
 */
#include "postgres.h"

#include "access/heapam.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "storage/bufmgr.h"
#include "storage/predicate.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#if PG_VERSION_NUM >= 170000
#include "storage/read_stream.h"
#endif

#include "pg/buffers.h"
#include "pg/compat.h"
#include "scan/source/pages.h"

/* Two batches stay within the ring of 32 buffers that a large scan recycles. */
#define MAX_PINS 6

/* The visible tuples of some pages. They stay in place for as long as the pages are pinned. */
typedef struct PageRows
{
	int pin_count;
	Buffer pins[MAX_PINS];
	int count;
	HeapTupleHeader tuples[BATCH_MAX_ROWS];
} PageRows;

struct PageReader
{
	Relation table;
	Snapshot snapshot;
	Deformer *deformer;
	BufferAccessStrategy strategy;
	NextBlock next_block;
	void *argument;
	bool has_ended;
	bool counts_fetches;
	TransactionId seen_writer; /* the last whose settled tuple the snapshot saw */
#if PG_VERSION_NUM >= 170000
	ReadStream *stream;
#else
	Buffer last_buffer;
#endif

	Buffer waiting; /* a page that had too many tuples for the last batch */
	int ahead;		/* which of `batches` is found but not yet given */
	PageRows batches[2];
};

#if PG_VERSION_NUM >= 170000

static BlockNumber
next_streamed_block(ReadStream *stream, void *reader, void *per_buffer)
{
	return ((PageReader *) reader)->next_block(((PageReader *) reader)->argument);
}

static Buffer
next_buffer(PageReader *reader)
{
	if (reader->stream == NULL)
	{
		MemoryContext previous = MemoryContextSwitchTo(GetMemoryChunkContext(reader));

		reader->stream =
			read_stream_begin_relation(READ_STREAM_DEFAULT, reader->strategy, reader->table,
									   MAIN_FORKNUM, next_streamed_block, reader, 0);
		MemoryContextSwitchTo(previous);
	}
	return read_stream_next_buffer(reader->stream, NULL);
}

#else

static Buffer
next_buffer(PageReader *reader)
{
	BlockNumber block = reader->next_block(reader->argument);

	if (block == InvalidBlockNumber)
		return InvalidBuffer;
	reader->last_buffer =
		read_page(reader->table, block, reader->last_buffer + 1, reader->strategy);
	return reader->last_buffer;
}

#endif

/* If it counted first, a row that went into a new page before the lock would cause no conflict. */
BlockNumber
pages_lock_and_count(Relation table, Snapshot snapshot)
{
	PredicateLockRelation(table, snapshot);
	return RelationGetNumberOfBlocks(table);
}

bool
pages_are_many(Relation table, BlockNumber count)
{
	return !RelationUsesLocalBuffers(table) && count > (BlockNumber) NBuffers / 4;
}

PageReader *
pages_open(Relation table, Snapshot snapshot, Deformer *deformer, BlockNumber count,
		   NextBlock next_block, void *argument)
{
	PageReader *reader = palloc0(sizeof(PageReader));

	reader->table = table;
	reader->snapshot = snapshot;
	reader->deformer = deformer;
	reader->strategy = pages_are_many(table, count) ? GetAccessStrategy(BAS_BULKREAD) : NULL;
	reader->next_block = next_block;
	reader->argument = argument;
	return reader;
}

void
pages_count_as_fetched(PageReader *reader)
{
	reader->counts_fetches = true;
}

/* Its insert has committed, it is not frozen, and nothing has deleted or locked it. */
static inline bool
is_settled(HeapTupleHeader tuple)
{
	return (tuple->t_infomask & (HEAP_XMIN_FROZEN | HEAP_XMAX_INVALID)) ==
		   (HEAP_XMIN_COMMITTED | HEAP_XMAX_INVALID);
}

static pg_noinline bool
is_visible(PageReader *reader, Buffer buffer, OffsetNumber number, bool checks_conflicts)
{
	Page page = BufferGetPage(buffer);
	ItemId item = PageGetItemId(page, number);
	HeapTupleData tuple = {.t_len = ItemIdGetLength(item),
						   .t_tableOid = RelationGetRelid(reader->table),
						   .t_data = (HeapTupleHeader) PageGetItem(page, item)};

	ItemPointerSet(&tuple.t_self, BufferGetBlockNumber(buffer), number);

	bool visible = HeapTupleSatisfiesVisibility(&tuple, reader->snapshot, buffer);

	if (checks_conflicts)
		HeapCheckForSerializableConflictOut(visible, reader->table, &tuple, buffer,
											reader->snapshot);
	else if (visible && is_settled(tuple.t_data))
		reader->seen_writer = HeapTupleHeaderGetRawXmin(tuple.t_data);
	return visible;
}

/* Returns false if the page may have too many. */
static bool
add_visible_tuples(PageReader *reader, Buffer buffer, PageRows *rows)
{
	Page page = BufferGetPage(buffer);
	int count = rows->count;

	heap_page_prune_opt(reader->table, buffer);
	LockBuffer(buffer, BUFFER_LOCK_SHARE);
	TestForOldSnapshot(reader->snapshot, reader->table, page);

	/* On a standby, a page can be marked all-visible before this snapshot sees all of it. */
	bool checks_conflicts = CheckForSerializableConflictOutNeeded(reader->table, reader->snapshot);
	bool sees_all =
		PageIsAllVisible(page) && !reader->snapshot->takenDuringRecovery && !checks_conflicts;
	OffsetNumber last = Min(PageGetMaxOffsetNumber(page), MaxHeapTuplesPerPage);
	bool fits = count + last <= BATCH_MAX_ROWS;

	prefetch_later_items(page, last);

	/* The headers are needed at once. Those of the next buffer lie at about the same places. */
	for (OffsetNumber number = FirstOffsetNumber; !sees_all && fits && number <= last; number++)
		__builtin_prefetch((char *) page + BLCKSZ + ItemIdGetOffset(PageGetItemId(page, number)));
	for (OffsetNumber number = FirstOffsetNumber; fits && number <= last; number++)
	{
		ItemIdData item = *PageGetItemId(page, number);
		HeapTupleHeader tuple = (HeapTupleHeader) ((char *) page + ItemIdGetOffset(&item));

		if (ItemIdIsNormal(&item) &&
			(likely(sees_all) ||
			 (is_settled(tuple) && HeapTupleHeaderGetRawXmin(tuple) == reader->seen_writer) ||
			 is_visible(reader, buffer, number, checks_conflicts)))
			rows->tuples[count++] = tuple;
	}
	LockBuffer(buffer, BUFFER_LOCK_UNLOCK);
	rows->count = count;
	return fits;
}

static void
release_pages(PageRows *rows)
{
	for (int i = 0; i < rows->pin_count; i++)
		ReleaseBuffer(rows->pins[i]);
	rows->pin_count = rows->count = 0;
}

/* Leaves `rows` empty at the end of the pages. */
static void
find_batch(PageReader *reader, PageRows *rows)
{
	release_pages(rows);
	while (!reader->has_ended && rows->pin_count < MAX_PINS)
	{
		CHECK_FOR_INTERRUPTS();

		Buffer buffer = BufferIsValid(reader->waiting) ? reader->waiting : next_buffer(reader);
		int before = rows->count;

		reader->waiting = buffer;
		reader->has_ended = !BufferIsValid(buffer);
		deformer_look_ahead(reader->deformer);
		if (reader->has_ended || !add_visible_tuples(reader, buffer, rows))
			break;
		reader->waiting = InvalidBuffer;
		if (rows->count == before)
			ReleaseBuffer(buffer);
		else
			rows->pins[rows->pin_count++] = buffer;
	}
	deformer_expect(reader->deformer, rows->tuples, rows->count);
}

int
pages_next(PageReader *reader)
{
	PageRows *next = &reader->batches[reader->ahead];

	if (next->count == 0)
		find_batch(reader, next);
	reader->ahead = 1 - reader->ahead;
	find_batch(reader, &reader->batches[reader->ahead]);
	if (reader->table->pgstat_info != NULL && reader->counts_fetches)
		TUPLES_FETCHED(reader->table->pgstat_info) += next->count;
	else if (reader->table->pgstat_info != NULL)
		TUPLES_RETURNED(reader->table->pgstat_info) += next->count;
	deformer_start(reader->deformer, next->tuples, next->count);
	return next->count;
}

void
pages_close(PageReader *reader)
{
	release_pages(&reader->batches[0]);
	release_pages(&reader->batches[1]);
	if (BufferIsValid(reader->waiting))
		ReleaseBuffer(reader->waiting);
#if PG_VERSION_NUM >= 170000
	if (reader->stream != NULL)
		read_stream_end(reader->stream);
#endif
	if (reader->strategy != NULL)
		FreeAccessStrategy(reader->strategy);
	pfree(reader);
}
