/*
 * pages.c
 *		Asked for one tuple, the heap scan works out which tuples of its page are visible. We take
 *		them all, and tell it that the page is finished.
 *
 * So pruning, visibility, serializable conflicts, interrupts, read-ahead and the sharing of pages
 * between workers all stay PostgreSQL's own. The reader runs one page ahead of its caller, which
 * gives the CPU time to fetch that page from memory.
 */
#include "postgres.h"

#include "pgstat.h"
#include "storage/bufmgr.h"

#include "pg/fetch.h"
#include "scan/pages.h"

#define LINES_PER_STEP 26

/* A page of fewer, and so wider, rows is mostly bytes that the scan may never read. */
#define MANY_ROWS 32

static void
prefetch_lines(Lookahead *lookahead, int count)
{
	const char *next = lookahead->next;

	for (; count > 0 && next > lookahead->end; count--)
	{
		next -= HLC_CACHE_LINE;
		__builtin_prefetch(next);
	}
	lookahead->next = next;
}

void
pages_look_ahead(Lookahead *lookahead)
{
	prefetch_lines(lookahead, LINES_PER_STEP);
}

static void
unpin(PageRows *rows)
{
	if (BufferIsValid(rows->buffer))
		ReleaseBuffer(rows->buffer);
	rows->buffer = InvalidBuffer;
	rows->count = 0;
}

/* Leaves `rows` empty at the end of the table. */
static void
fetch_page(PageRows *rows, TableScanDesc scan, Lookahead *lookahead)
{
	/* These arrive while the heap looks for its next buffer. */
	prefetch_lines(lookahead, BLCKSZ / HLC_CACHE_LINE);

	HeapScanDesc heap = (HeapScanDesc) scan;
	HeapTuple first = heap_getnext(scan, ForwardScanDirection);

	if (first == NULL)
		return;

	IncrBufferRefCount(heap->rs_cbuf);
	rows->buffer = heap->rs_cbuf;
	rows->tuples[0] = first->t_data;
	rows->count = 1;

	/* Under a snapshot that is not MVCC, the heap decides one tuple at a time. */
	if ((scan->rs_flags & SO_ALLOW_PAGEMODE) == 0)
		return;

	Page page = BufferGetPage(rows->buffer);
	int count = (int) heap->rs_ntuples;

	/* The page after it is often in the next buffer, and the heap will start on its item array. */
	for (int at = 0; at < ((PageHeader) page)->pd_lower; at += HLC_CACHE_LINE)
		__builtin_prefetch(page + BLCKSZ + at);

	Assert(heap->rs_cindex == 0);
	for (int i = 0; i < count; i++)
	{
		ItemId item = PageGetItemId(page, heap->rs_vistuples[i]);
		char *tuple = (char *) PageGetItem(page, item);

		rows->tuples[i] = (HeapTupleHeader) tuple;
		if (count < MANY_ROWS)
			__builtin_prefetch(tuple + SizeofHeapTupleHeader);
	}
	if (count >= MANY_ROWS)
		*lookahead = (Lookahead){page + BLCKSZ, page + ((PageHeader) page)->pd_upper};
	pages_look_ahead(lookahead);
	rows->count = count;
	heap->rs_cindex = count - 1;
	if (scan->rs_rd->pgstat_info != NULL)
		TUPLES_RETURNED(scan->rs_rd->pgstat_info) += count - 1;
}

const PageRows *
pages_next(PageReader *reader, TableScanDesc scan)
{
	PageRows *next = &reader->pages[reader->ahead];
	PageRows *finished = &reader->pages[1 - reader->ahead];

	if (!reader->started)
		fetch_page(next, scan, &reader->lookahead);
	reader->started = true;
	unpin(finished);

	/* A heap scan that is asked again after its end would start over. */
	if (next->count == 0)
		return NULL;
	fetch_page(finished, scan, &reader->lookahead);
	reader->ahead = 1 - reader->ahead;
	return next;
}

void
pages_release(PageReader *reader)
{
	unpin(&reader->pages[0]);
	unpin(&reader->pages[1]);
	reader->started = false;
}
