/*
 * heap.c
 *		The source that reads every page of a table.
 */
#include "postgres.h"

#include "access/syncscan.h"
#include "access/tableam.h"
#include "pgstat.h"
#include "storage/bufmgr.h"

#include "scan/source/leaf.h"

typedef struct HeapShare
{
	BlockNumber page_count;
	BlockNumber first_page;
	bool is_synchronized; /* with other scans of a large table, to share their reads */
	pg_atomic_uint64 claimed;
} HeapShare;

/* This process's claim, counted from the first page. */
typedef struct HeapCursor
{
	uint64 next;
	uint64 end;
} HeapCursor;

static size_t
share_size(Leaf *leaf)
{
	return sizeof(HeapShare);
}

static void
reset_share(Leaf *leaf)
{
	Relation table = leaf->base.ss.ss_currentRelation;
	HeapShare *share = leaf->shared;

	share->page_count = pages_lock_and_count(table, leaf->base.ss.ps.state->es_snapshot);
	share->is_synchronized = synchronize_seqscans && pages_are_many(table, share->page_count);
	share->first_page = share->is_synchronized ? ss_get_location(table, share->page_count) : 0;
	pg_atomic_init_u64(&share->claimed, 0);
}

static BlockNumber
next_block(void *argument)
{
	Leaf *leaf = argument;
	HeapShare *share = leaf->shared;
	HeapCursor *cursor = leaf->cursor;

	if (cursor->next == cursor->end)
	{
		cursor->next = pg_atomic_fetch_add_u64(&share->claimed, PAGES_PER_CLAIM);
		cursor->end = cursor->next + PAGES_PER_CLAIM;
	}
	if (cursor->next > share->page_count || share->page_count == 0)
		return InvalidBlockNumber;

	/* Past the last page this is the first again, where the next scan should start as well. */
	BlockNumber block = (BlockNumber) ((share->first_page + cursor->next) % share->page_count);

	if (share->is_synchronized)
		ss_report_location(leaf->base.ss.ss_currentRelation, block);
	return cursor->next++ < share->page_count ? block : InvalidBlockNumber;
}

static void
start(Leaf *leaf)
{
	leaf->cursor = palloc0(sizeof(HeapCursor));
	leaf_open_pages(leaf, ((HeapShare *) leaf->shared)->page_count, next_block);
	pgstat_count_heap_scan(leaf->base.ss.ss_currentRelation);
}

const LeafSource heap_source = {.name = "heap",
								.shared_size = share_size,
								.reset_shared = reset_share,
								.start = start,
								.next = leaf_next_rows};
