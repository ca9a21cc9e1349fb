/*
 * summarise.c
 *		The writer's side of the protocol, which docs/architecture.md proves.
 *
 * A slot says "building", and names its pages, before any of them is read. A row that arrives from
 * then on resets the slot, and the finished summary is then thrown away.
 */
#include "postgres.h"

#include "commands/vacuum.h"
#include "miscadmin.h"
#include "storage/bufmgr.h"
#include "storage/freespace.h"
#include "utils/memutils.h"

#include "index/rows.h"
#include "index/space.h"
#include "index/summarise.h"
#include "index/tally.h"
#include "pg/buffers.h"
#include "pg/compat.h"

/* The most pages that one insert usually adds to a table. */
#define TAIL_PAGES 64

/* The table's last group is merged anew only when it has gained this many complete ranges. */
#define MERGE_STEP 4

/* A pinned page. The pin keeps its tuples in place, and their values never change. */
typedef struct OpenPage
{
	Buffer buffer;
	Obstacle obstacle;
	PageTuples rows;
} OpenPage;

typedef struct Summariser
{
	Relation index;
	Relation heap;
	const SummariseOptions *options;
	Meta meta;
	Space *space;
	IndexRows *rows;
	Tally *tally;
	bool has_dimensions; /* exact ones */
	Outcome outcome;
	OpenPage pages[2];
	Buffer last_buffer;
} Summariser;

/* Sets a slot to `building`, under a new generation, and returns the directory as it then is. */
static Directory
start_slot(Summariser *self, uint32 group, int slot, Slot building)
{
	PageEdit edit;
	Directory *directory;
	Directory result;

	space_add_directory(self->space, group);
	building.state = SLOT_BUILDING;
	building.generation = ++meta_edit(self->index, &edit)->generation;
	edit_save(&edit);

	directory = directory_edit(self->index, &self->meta, group, &edit);
	directory_set(directory, slot, building);
	result = *directory;
	edit_save(&edit);
	return result;
}

/* Publishes a summary, or with NULL gives up. A slot that was reset meanwhile stays as it is. */
static void
finish_slot(Summariser *self, uint32 group, int slot, uint64 generation, const Summary *summary,
			const PageSet *covered)
{
	Slot finished = {0};
	PageEdit edit;

	if (summary != NULL)
		finished = (Slot){.state = SLOT_VALID,
						  .generation = generation,
						  .span = summary->span,
						  .first_block = space_write_summary(
							  self->space, generation, summary->bytes.data, summary->bytes.len),
						  .size = summary->bytes.len,
						  .entries = summary->entries,
						  .rows = summary->rows,
						  .covered = *covered};

	Directory *directory = directory_edit(self->index, &self->meta, group, &edit);

	if (directory->slots[slot].generation != generation)
	{
		edit_drop(&edit);
		return;
	}
	finished.tried = directory->slots[slot].tried;
	directory_set(directory, slot, finished);
	edit_save(&edit);
}

/* Whether an insert could put a row of this size on a page. */
static bool
has_room(const Summariser *self, Page page, size_t size)
{
	return PageGetHeapFreeSpace(page) >=
		   RelationGetTargetPageFreeSpace(self->heap, HEAP_DEFAULT_FILLFACTOR) + size;
}

/* Every row of an all-visible page counts, so no snapshot is needed. */
static void
open_page(Summariser *self, BlockNumber block, OpenPage *open)
{
	VACUUM_DELAY_POINT();
	open->buffer = self->last_buffer =
		read_page(self->heap, block, self->last_buffer + 1, self->options->strategy);

	Page page = BufferGetPage(open->buffer);
	size_t longest = 0;
	int count = 0;

	LockBuffer(open->buffer, BUFFER_LOCK_SHARE);

	OffsetNumber last = Min(PageGetMaxOffsetNumber(page), MaxHeapTuplesPerPage);

	prefetch_later_items(page, last);
	for (OffsetNumber number = FirstOffsetNumber; number <= last; number++)
	{
		ItemId item = PageGetItemId(page, number);

		longest = Max(longest, (size_t) ItemIdGetLength(item));
		if (ItemIdIsNormal(item))
			open->rows.tuples[count++] = (HeapTupleHeader) PageGetItem(page, item);
	}
	open->rows.count = count;

	/* An empty page may be truncated with no callback, and new rows will go to the last ones. */
	size_t average = (size_t) (BLCKSZ - ((PageHeader) page)->pd_upper) / Max(count, 1);
	bool is_unfilled = count == 0 || (self->outcome.heap_pages - block <= TAIL_PAGES &&
									  has_room(self, page, average));
	bool has_scrap = has_room(self, page, MAXALIGN(SizeofHeapTupleHeader)) &&
					 !has_room(self, page, Min(MAXALIGN(longest), 2 * average));

	open->obstacle = is_unfilled ? OBSTACLE_UNFILLED : OBSTACLE_NONE;
	if (!PageIsAllVisible(page))
		open->obstacle = OBSTACLE_NOT_VISIBLE;
	LockBuffer(open->buffer, BUFFER_LOCK_UNLOCK);

	/* Short rows would otherwise go to such scraps all over the table, and each end a summary. */
	if (has_scrap && open->obstacle == OBSTACLE_NONE)
		RecordPageWithFreeSpace(self->heap, block, 0);
}

/* Closes the page. The next one, if there is one, is prefetched meanwhile. */
static Obstacle
add_page(Summariser *self, const OpenPage *open, const OpenPage *next)
{
	Obstacle obstacle = open->obstacle;

	if (obstacle == OBSTACLE_NONE)
	{
		const PageValues *values =
			rows_evaluate(self->rows, &open->rows, next != NULL ? &next->rows : NULL);

		if (values == NULL || !tally_add_rows(self->tally, values))
			obstacle = OBSTACLE_VALUE;
	}
	ReleaseBuffer(open->buffer);
	return obstacle;
}

/* Gives a range up as soon as the pages that are unread cannot save it. */
static Obstacle
judge(const Tally *tally, uint64 rows, uint64 unread)
{
	if (tally_entries(tally) * MIN_ROWS_PER_ENTRY > rows + unread * MaxHeapTuplesPerPage)
		return OBSTACLE_FEW_ROWS;
	return tally_is_too_large(tally) ? OBSTACLE_SIZE : OBSTACLE_NONE;
}

/* Tallies those of a range's visible pages that can be covered. Returns what stopped it. */
static Obstacle
tally_range(Summariser *self, BlockNumber first, const PageSet *visible, PageSet *covered)
{
	BlockNumber blocks[MAX_RANGE_PAGES];
	uint32 count = 0;
	uint32 holes = 0;
	uint64 rows = 0;
	Obstacle verdict = OBSTACLE_NONE;

	for (uint32 page = 0; page < self->meta.range_pages; page++)
		if (page_set_has(visible, page))
			blocks[count++] = first + page;
	tally_reset(self->tally, false);
	if (count > 0)
		open_page(self, blocks[0], &self->pages[0]);
	for (uint32 i = 0; i < count && verdict == OBSTACLE_NONE; i++)
	{
		OpenPage *next = i + 1 < count ? &self->pages[(i + 1) % 2] : NULL;

		if (next != NULL)
			open_page(self, blocks[i + 1], next);

		Obstacle obstacle = add_page(self, &self->pages[i % 2], next);

		if (obstacle == OBSTACLE_NONE)
		{
			page_set_add(covered, blocks[i] - first);
			rows += self->pages[i % 2].rows.count;
		}
		else
		{
			self->outcome.pages[obstacle]++;
			holes++;
		}
		verdict = judge(self->tally, rows, count - i - 1);
		if (verdict != OBSTACLE_NONE && next != NULL)
			ReleaseBuffer(next->buffer);
	}
	if (verdict == OBSTACLE_NONE && !tally_finish(self->tally))
		verdict = OBSTACLE_SIZE;
	self->outcome.pages[verdict] += count - holes;
	return verdict;
}

/* Returns how many pages had all their rows evaluated. */
static uint32
summarise_range(Summariser *self, uint32 group, int range, const PageSet *visible)
{
	Directory directory = start_slot(self, group, range,
									 (Slot){.covered = *visible, .tried = page_set_count(visible)});
	PageSet covered = {0};
	Obstacle verdict =
		tally_range(self, (BlockNumber) range_start(&self->meta, group, range), visible, &covered);
	uint32 count = page_set_count(&covered);

	finish_slot(self, group, range, directory.slots[range].generation,
				verdict == OBSTACLE_NONE && count > 0 ? tally_summary(self->tally) : NULL,
				&covered);
	return count;
}

static bool
is_out_of_date(const Slot *slot, const PageSet *visible)
{
	return slot->state == SLOT_BUILDING || slot->tried != page_set_count(visible) ||
		   !page_set_contains(visible, &slot->covered);
}

/* Adds the entries of another summary to the tally. */
static bool
add_summary(Summariser *self, uint32 group, int number, const Slot *slot)
{
	char *bytes = palloc(slot->size);
	bool is_there = summary_read(self->index, &self->meta, group, number, slot, bytes);

	if (is_there && !tally_add_summary(self->tally, bytes, slot->size))
		report_damage(self->index, slot->first_block);
	pfree(bytes);
	return is_there;
}

/* Unites the summaries of a group's first ranges, and keeps the result if it halves the entries. */
static void
summarise_group(Summariser *self, uint32 group, int slot, uint32 ranges)
{
	Directory directory = start_slot(self, group, slot, (Slot){.tried = ranges});
	PageSet members = {0};
	uint64 entries = 0;

	for (uint32 range = 0; range < ranges; range++)
		if (directory.slots[range].state == SLOT_VALID)
		{
			page_set_add(&members, range);
			entries += directory.slots[range].entries;
		}

	/* The group's summary, if it is still valid, has the same members and fewer entries. */
	bool is_from_group = slot == TOTALS_SLOT && directory.slots[GROUP_SLOT].state == SLOT_VALID &&
						 directory.slots[GROUP_SLOT].tried == ranges;
	PageSet sources = is_from_group ? (PageSet){{UINT64CONST(1) << GROUP_SLOT}} : members;
	uint64 most = (is_from_group ? directory.slots[GROUP_SLOT].entries : entries) / 2;
	bool is_wanted = most > 0;

	tally_reset(self->tally, slot == TOTALS_SLOT);
	for (int source = 0; source <= GROUP_SLOT && is_wanted; source++)
		if (page_set_has(&sources, source))
			is_wanted = add_summary(self, group, source, &directory.slots[source]) &&
						tally_entries(self->tally) <= most && !tally_is_too_large(self->tally);
	finish_slot(self, group, slot, directory.slots[slot].generation,
				is_wanted && tally_finish(self->tally) ? tally_summary(self->tally) : NULL,
				&members);
}

static void
update_group(Summariser *self, uint32 group)
{
	BlockNumber heap_pages = self->outcome.heap_pages;
	GroupPages visible;
	Directory directory;

	visibility_copy(self->heap, heap_pages, &self->meta, group, &visible);
	directory_read(self->index, &self->meta, group, &directory);
	for (int range = 0; range < GROUP_RANGES; range++)
	{
		const PageSet *pages = &visible.ranges[range];
		uint32 length = range_length(&self->meta, group, range, heap_pages);
		bool is_evaluated = is_out_of_date(&directory.slots[range], pages) &&
							summarise_range(self, group, range, pages) == length;

		self->outcome.pages[OBSTACLE_NOT_VISIBLE] += length - page_set_count(pages);
		if (self->options->after_range != NULL && length > 0)
			self->options->after_range(self->options->build,
									   (BlockNumber) range_start(&self->meta, group, range), length,
									   is_evaluated);
	}

	uint32 complete = Min(heap_pages / self->meta.range_pages - group * GROUP_RANGES, GROUP_RANGES);
	uint32 ranges = complete - complete % MERGE_STEP;

	if (!directory_read(self->index, &self->meta, group, &directory))
		return;
	for (int slot = GROUP_SLOT; slot <= (self->has_dimensions ? TOTALS_SLOT : GROUP_SLOT); slot++)
		if (directory.slots[slot].tried != ranges || directory.slots[slot].state == SLOT_BUILDING)
			summarise_group(self, group, slot, ranges);
}

static void
record_coverage(Summariser *self)
{
	Coverage *coverage = &self->outcome.coverage;
	PageEdit edit;

	*coverage = index_coverage(self->index, self->heap, self->outcome.heap_pages);
	if (coverage->pages == self->meta.coverage.pages &&
		coverage->bytes == self->meta.coverage.bytes)
		return;
	meta_edit(self->index, &edit)->coverage = *coverage;
	edit_save(&edit);
}

Outcome
summarise(Relation index, Relation heap, const SummariseOptions *options)
{
	MemoryContext memory =
		AllocSetContextCreate(CurrentMemoryContext, "hll summariser", ALLOCSET_DEFAULT_SIZES);
	MemoryContext previous = MemoryContextSwitchTo(memory);
	Summariser self = {.index = index,
					   .heap = heap,
					   .options = options,
					   .meta = meta_read(index),
					   .outcome.heap_pages = RelationGetNumberOfBlocks(heap)};
	const IndexColumns *columns = columns_of_index(index);

	for (int i = 0; i < columns->count; i++)
		self.has_dimensions |= columns->at[i].role == ROLE_DIMENSION;
	self.space = space_create(index, &self.meta);
	self.rows = rows_create(columns, heap);
	self.tally = tally_create(columns, (size_t) options->memory_kb * 1024);
	for (uint32 group = 0; group < groups_in_table(&self.meta, self.outcome.heap_pages); group++)
		update_group(&self, group);
	record_coverage(&self);
	rows_free(self.rows);
	MemoryContextSwitchTo(previous);
	MemoryContextDelete(memory);
	return self.outcome;
}
