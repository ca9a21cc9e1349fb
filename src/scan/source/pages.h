/*
 * pages.h
 *		Reads the visible tuples of a heap's pages, a batch at a time.
 */
#ifndef HLL_SCAN_PAGES_H
#define HLL_SCAN_PAGES_H

#include "utils/relcache.h"
#include "utils/snapshot.h"

#include "pg/deform.h"

typedef struct PageReader PageReader;

/* The next page to read, or InvalidBlockNumber after the last. It is asked ahead of the rows. */
typedef BlockNumber (*NextBlock)(void *argument);

/* The pages that a scan must read. First takes the predicate lock that SERIALIZABLE needs. */
extern BlockNumber pages_lock_and_count(Relation table, Snapshot snapshot);

/* Whether a scan of this many pages should leave the rest of the buffer cache alone. */
extern bool pages_are_many(Relation table, BlockNumber count);

/* Expects to read about `count` pages, and gives their tuples to `deformer`. */
extern PageReader *pages_open(Relation table, Snapshot snapshot, Deformer *deformer,
							  BlockNumber count, NextBlock next_block, void *argument);

/* The table's statistics will count the rows as an index scan's, not as a sequential scan's. */
extern void pages_count_as_fetched(PageReader *reader);

/* Starts the deformer's batch on the next tuples. Returns how many, or 0 after the last. */
extern int pages_next(PageReader *reader);

extern void pages_close(PageReader *reader);

#endif
