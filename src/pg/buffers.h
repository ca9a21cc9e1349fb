/*
 * buffers.h
 *		For reading pages quickly. Neighbouring pages often lie in neighbouring buffers.
 */
#ifndef HLL_BUFFERS_H
#define HLL_BUFFERS_H

#include "pgstat.h"
#include "storage/bufmgr.h"
#include "utils/rel.h"

#include "core/base/bytes.h"
#include "pg/compat.h"

#define PAGES_AHEAD 8

/*
 * Pins a page. A right guess at its buffer saves the look-up, and any number will do for one. A
 * temporary table takes no guess, since its file's number may also be a shared table's.
 */
static inline Buffer
read_page(Relation table, BlockNumber block, Buffer guess, BufferAccessStrategy strategy)
{
	if (guess <= 0 || guess > NBuffers || RelationUsesLocalBuffers(table) ||
		!ReadRecentBuffer(RELATION_LOCATOR(table), MAIN_FORKNUM, block, guess))
		return ReadBufferExtended(table, MAIN_FORKNUM, block, RBM_NORMAL, strategy);
	pgstat_count_buffer_read(table);
	pgstat_count_buffer_hit(table);
	return guess;
}

/*
 * A later page is often in a later buffer. Its array of items is read first, and is about as long
 * as this one's. Touching its end as well has the CPU translate all its addresses in good time.
 */
static pg_attribute_always_inline void
prefetch_later_items(Page page, int item_count)
{
	const char *later = (const char *) page + (size_t) PAGES_AHEAD * BLCKSZ;

	for (size_t at = 0; at < SizeOfPageHeaderData + item_count * sizeof(ItemIdData);
		 at += HLC_CACHE_LINE)
		__builtin_prefetch(later + at);
	__builtin_prefetch(later + BLCKSZ - 1);
}

#endif
