/*
 * pages.h
 *		Reads a heap a page at a time.
 */
#ifndef HLL_SCAN_PAGES_H
#define HLL_SCAN_PAGES_H

#include "access/heapam.h"

/* The visible tuples of one page. They stay in place for as long as `buffer` is pinned. */
typedef struct PageRows
{
	Buffer buffer;
	int count;
	HeapTupleHeader tuples[MaxHeapTuplesPerPage];
} PageRows;

/* What is still to be prefetched of the page ahead: from `next` down to `end`. */
typedef struct Lookahead
{
	const char *next;
	const char *end;
} Lookahead;

/* All zeros is a reader that has not started. */
typedef struct PageReader
{
	bool started;
	int ahead; /* which of `pages` is fetched but not yet handed out */
	PageRows pages[2];
	Lookahead lookahead;
} PageReader;

/* The next page that has visible tuples, valid until the next call; NULL after the last. */
extern const PageRows *pages_next(PageReader *reader, TableScanDesc scan);

/*
 * Prefetches a little more of the page ahead. Call it between the steps of work on a page: asked
 * for a whole page at once, the CPU stalls.
 */
extern void pages_look_ahead(Lookahead *lookahead);

/* Drops the pins, and leaves a reader that has not started. */
extern void pages_release(PageReader *reader);

#endif
