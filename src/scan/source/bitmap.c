/*
 * bitmap.c
 *		The source that reads the pages which a bitmap index scan names.
 *
 * It gives every visible row of those pages, since HllAggregate tests all the conditions anyway.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "nodes/tidbitmap.h"

#include "pg/compat.h"
#include "scan/source/leaf.h"

typedef struct BitmapCursor
{
	TIDBitmap *bitmap;
	TBMPrivateIterator *iterator;
	BlockNumber page_count;
} BitmapCursor;

static BlockNumber
next_block(void *argument)
{
	const BitmapCursor *cursor = ((Leaf *) argument)->cursor;
#if PG_VERSION_NUM >= 180000
	TBMIterateResult space;
	const TBMIterateResult *page = tbm_private_iterate(cursor->iterator, &space) ? &space : NULL;
#else
	const TBMIterateResult *page = tbm_iterate(cursor->iterator);
#endif

	/* An index can name pages past the end: BRIN always names whole ranges. */
	return page != NULL && page->blockno < cursor->page_count ? page->blockno : InvalidBlockNumber;
}

static void
start(Leaf *leaf)
{
	BitmapCursor *cursor = palloc(sizeof(BitmapCursor));

	/* An index scan keeps what it allocates for its rescans. */
	MemoryContextSwitchTo(leaf->base.ss.ps.state->es_query_cxt);
	cursor->bitmap = (TIDBitmap *) MultiExecProcNode(outerPlanState(leaf));
	MemoryContextSwitchTo(leaf->memory);
	cursor->iterator = tbm_begin_private_iterate(cursor->bitmap);
	cursor->page_count =
		pages_lock_and_count(leaf->base.ss.ss_currentRelation, leaf->base.ss.ps.state->es_snapshot);
	leaf->cursor = cursor;

	/* Like a bitmap heap scan, it keeps the pages in the cache however many they are. */
	leaf_open_pages(leaf, 0, next_block);
	pages_count_as_fetched(leaf->pages);
}

static void
stop(Leaf *leaf)
{
	tbm_free(((BitmapCursor *) leaf->cursor)->bitmap);
}

const LeafSource bitmap_source = {
	.name = "bitmap", .start = start, .next = leaf_next_rows, .stop = stop};
