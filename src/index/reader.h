/*
 * reader.h
 *		Offers the summaries that hold exactly what a snapshot sees on their pages.
 *
 * For each group, call reader_start_group() and then reader_next() until it gives NULL. Accept a
 * summary only if all of it can be used. The pages of no accepted summary are the caller's to read.
 */
#ifndef HLL_INDEX_READER_H
#define HLL_INDEX_READER_H

#include "utils/snapshot.h"

#include "index/store.h"
#include "index/visibility.h"

typedef struct Reader
{
	Relation index;
	Relation heap;
	Meta meta;
	BlockNumber heap_pages;
	bool takes_totals; /* the caller sets this if it reads no exact dimension */

	uint32 group;
	GroupPages visible;
	Directory directory;
	int offered;	 /* the slot that reader_next() gave last */
	uint32 accepted; /* a bit for each range */

	Coverage coverage; /* of all that was accepted */
} Reader;

/* Whether summaries may stand in for the heap under this snapshot, in this transaction. */
extern bool snapshot_allows_summaries(Snapshot snapshot);

/* `heap_pages` must have been measured after the snapshot was taken. */
extern void reader_open(Reader *reader, Relation index, Relation heap, BlockNumber heap_pages);

extern void reader_start_group(Reader *reader, uint32 group);

/* Offers the group's own summaries first, then those of the ranges that are not yet accepted. */
extern const Slot *reader_next(Reader *reader);

/* Copies the offered summary to slot->size aligned bytes. False if it is gone. */
extern bool reader_load(const Reader *reader, char *bytes);

extern void reader_accept(Reader *reader);

/* The pages of a range that no accepted summary covers. */
extern PageSet reader_remaining(const Reader *reader, int range);

/* Accepts every summary, and so measures the index. */
extern Coverage index_coverage(Relation index, Relation heap, BlockNumber heap_pages);

#endif
