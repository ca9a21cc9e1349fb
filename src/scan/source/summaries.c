/*
 * summaries.c
 *		The source that gives a sketch index's entries, and then the rows of the other pages.
 *
 * Nothing of a summary is given until all of it has been copied and decided. Otherwise its pages
 * could not be read in its place.
 */
#include "postgres.h"

#include "access/genam.h"
#include "commands/explain.h"
#include "pgstat.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "index/claims.h"
#include "pg/compat.h"
#include "scan/aggregates/total.h"
#include "scan/node.h"
#include "scan/source/deciding.h"

/* PostgreSQL adds up these counters of a node over the workers, and shows none of them for ours. */
#define PAGES_SUMMARISED ntuples2
#define PAGES_READ nfiltered1
#define ENTRIES nfiltered2
#define COUNT(leaf, counter, amount)                                                               \
	((leaf)->base.ss.ps.instrument != NULL ? (leaf)->base.ss.ps.instrument->counter += (amount) : 0)

/* About what the sketches of a year's days take. */
#define USUAL_QUERY_BYTES ((size_t) 4 * 1024 * 1024)

typedef struct SummaryCursor
{
	Reader reader;
	const IndexColumns *columns;
	const Match *match; /* NULL if no summary may be used after all */
	Decider *decider;
	bool is_in_group;

	/* The summary in hand */
	char *bytes;
	size_t capacity;
	size_t size;
	size_t next_entry;
	MemoryContext states;
	Datum fields[MAX_FIELDS];
	bool nulls[MAX_FIELDS];

	/* The run of pages in hand */
	uint32 claim_cursor;
	BlockNumber next_page;
	BlockNumber pages_left;
} SummaryCursor;

/* From here on the index can be neither dropped nor rebuilt, though its turn may be far off. */
static void
open_index(Leaf *leaf)
{
	List *private = ((const CustomScan *) leaf->base.ss.ps.plan)->custom_private;

	leaf->index = index_open(linitial_oid(lsecond(private)), AccessShareLock);
}

/* The snapshot is taken, so a rescan need not see pages that the table gains after this. */
static size_t
share_size(Leaf *leaf)
{
	Meta meta = meta_read(leaf->index);

	leaf->table_pages =
		pages_lock_and_count(leaf->base.ss.ss_currentRelation, leaf->base.ss.ps.state->es_snapshot);
	return claims_size(&meta, leaf->table_pages);
}

static void
reset_share(Leaf *leaf)
{
	Meta meta = meta_read(leaf->index);

	claims_init(leaf->shared, &meta, leaf->table_pages);
}

static Match *
match_plan(const Leaf *leaf, const IndexColumns *columns)
{
	const AggregatePlan *plan = leaf->owner->plan;
	Work work = {plan->conditions, plan->aggregates, list_copy(plan->keys)};
	ListCell *cell;

	foreach (cell, plan->joins)
	{
		const JoinPlan *join = lfirst(cell);

		work.others =
			lappend(work.others, list_make3(join->keys, join->conditions, join->afterwards));
	}
	foreach (cell, columns_of_leaf(leaf))
	{
		work.inputs =
			lappend(work.inputs, column_reference(plan->columns, foreach_current_index(cell) + 1));
		work.leaf_columns = lappend(work.leaf_columns, lfirst_node(TargetEntry, cell)->expr);
	}
	return match_index(&work, columns);
}

/*
 * Faulting in the groups' memory would take half of a query's time. Once glibc has freed one large
 * block, it keeps up to twice as much between queries. The block is never touched.
 */
static void
have_malloc_keep_memory(void)
{
	static bool is_done;

	if (!is_done)
		pfree(palloc(USUAL_QUERY_BYTES));
	is_done = true;
}

static void
start(Leaf *leaf)
{
	SummaryCursor *cursor = palloc0(sizeof(SummaryCursor));
	Relation index = leaf->index;

	have_malloc_keep_memory();
	leaf->cursor = cursor;
	reader_open(&cursor->reader, index, leaf->base.ss.ss_currentRelation,
				claims_heap_pages(leaf->shared));
	cursor->columns = columns_of_index(index);
	cursor->states = AllocSetContextCreate(leaf->memory, "hll entries", ALLOCSET_DEFAULT_SIZES);

	/* The transaction, and the default parameters of sketches, may differ from the planner's. */
	if (snapshot_allows_summaries(leaf->base.ss.ps.state->es_snapshot))
		cursor->match = match_plan(leaf, cursor->columns);
	cursor->reader.takes_totals = cursor->match != NULL && !cursor->match->reads_dimensions;
	pgstat_count_index_scan(index);
}

/* Takes the entry at `*offset` apart, and moves past it. */
static void
read_entry(SummaryCursor *cursor, size_t *offset)
{
	size_t size = entry_read(cursor->columns, cursor->bytes + *offset, cursor->size - *offset,
							 cursor->fields, cursor->nulls);

	if (size == 0)
		report_damage(cursor->reader.index,
					  cursor->reader.directory.slots[cursor->reader.offered].first_block);
	*offset += size;
}

static bool
entries_are_decided(SummaryCursor *cursor)
{
	for (size_t offset = 0; offset < cursor->size && cursor->match->steps != NIL;)
	{
		int field = cursor->columns->at[cursor->columns->time].first_field;

		read_entry(cursor, &offset);

		TimeSpan span = {DatumGetInt64(cursor->fields[field + FIELD_VALUE]),
						 DatumGetInt64(cursor->fields[field + FIELD_LAST_TIME])};

		if (!cursor->nulls[field] && !span_is_decided(cursor->decider, span) &&
			!span_is_excluded(cursor->decider, span))
			return false;
	}
	return true;
}

/* Accepts the offered summary if it can. Its entries, if any are needed, are then in hand. */
static void
consider(Leaf *leaf, SummaryCursor *cursor, const Slot *slot)
{
	uint64 pages_before = cursor->reader.coverage.pages;

	if (cursor->decider == NULL && slot->entries > 0)
		cursor->decider = decider_create(cursor->match, leaf->owner->pipeline.evaluator);
	if (slot->entries > 0 && !span_is_excluded(cursor->decider, slot->span))
	{
		if (slot->size > cursor->capacity)
		{
			if (cursor->bytes != NULL)
				pfree(cursor->bytes);
			cursor->capacity = slot->size;
			cursor->bytes = palloc(cursor->capacity);
		}
		cursor->size = cursor->next_entry = slot->size;
		if (!reader_load(&cursor->reader, cursor->bytes) || !entries_are_decided(cursor))
			return;
		cursor->next_entry = 0;
		COUNT(leaf, ENTRIES, slot->entries);
		pgstat_count_index_tuples(cursor->reader.index, slot->entries);
	}
	reader_accept(&cursor->reader);
	COUNT(leaf, PAGES_SUMMARISED, (double) (cursor->reader.coverage.pages - pages_before));
}

/* Returns false once no group is left. */
static bool
find_entries(Leaf *leaf, SummaryCursor *cursor)
{
	while (cursor->next_entry == cursor->size)
	{
		if (!cursor->is_in_group && !claim_group(leaf->shared, &cursor->reader))
			return false;

		const Slot *slot = cursor->match != NULL ? reader_next(&cursor->reader) : NULL;

		cursor->is_in_group = slot != NULL;
		if (slot != NULL)
			consider(leaf, cursor, slot);
		else
			claims_offer_remaining(leaf->shared, &cursor->reader);
	}
	return true;
}

static NullableDatum
partial_state(const SummaryCursor *cursor, Supply supply)
{
	Form_pg_attribute field = TupleDescAttr(cursor->columns->entry, supply.field);
	Datum value = cursor->fields[supply.field];

	if (cursor->nulls[supply.field])
		return datum_or_null(0, true);
	switch (supply.kind)
	{
		case SUPPLY_NOTHING:
			return datum_or_null(0, true);
		case SUPPLY_STATE:
			return datum_or_null(value, false);
		case SUPPLY_COUNT:
			return total_partial(DatumGetInt64(value), 0);
		case SUPPLY_ROWS:
			return total_partial(DatumGetInt64(cursor->fields[ROWS_FIELD]), 0);
		case SUPPLY_TOTAL:
			return total_partial(1, sign_extend(value, field->attlen));
		case SUPPLY_DATUM:
			return generic_partial(value, field->attbyval, field->attlen);
	}
	pg_unreachable();
}

/* A column that only aggregates read is NULL, since a join may spill it. */
static NullableDatum
column_value(const SummaryCursor *cursor, int field)
{
	if (field == NO_FIELD)
		return datum_or_null(0, true);

	Form_pg_attribute attribute = TupleDescAttr(cursor->columns->entry, field);
	Datum value = cursor->fields[field];

	return datum_or_null(attribute->attbyval ? sign_extend(value, attribute->attlen) : value,
						 cursor->nulls[field]);
}

static void
store(Vector *vector, int row, NullableDatum datum)
{
	if (row == 0)
		vector->has_nulls = false;
	vector_set(vector, row, datum.value, datum.isnull);
}

static void
store_entry(const Leaf *leaf, const SummaryCursor *cursor, int row)
{
	Vector **vectors = leaf->batch->columns;
	ListCell *cell;

	for (int i = 0; i < list_length(columns_of_leaf(leaf)); i++)
		if (vectors[i] != NULL)
			store(vectors[i], row, column_value(cursor, cursor->match->fields[i]));
	foreach (cell, leaf->owner->pipeline.state_columns)
		store(vectors[lfirst_int(cell) - 1], row,
			  partial_state(cursor, cursor->match->supplies[foreach_current_index(cell)]));
}

static void
fill_batch(Leaf *leaf, SummaryCursor *cursor)
{
	int count = 0;

	MemoryContextReset(cursor->states);
	MemoryContextSwitchTo(cursor->states);
	for (; count < BATCH_MAX_ROWS && cursor->next_entry < cursor->size; count++)
	{
		read_entry(cursor, &cursor->next_entry);
		store_entry(leaf, cursor, count);
	}
	MemoryContextSwitchTo(leaf->memory);
	batch_start(leaf->batch, count);
}

static BlockNumber
next_block(void *argument)
{
	Leaf *leaf = argument;
	SummaryCursor *cursor = leaf->cursor;

	if (cursor->pages_left == 0)
	{
		cursor->pages_left =
			claim_pages(leaf->shared, &cursor->claim_cursor, PAGES_PER_CLAIM, &cursor->next_page);
		COUNT(leaf, PAGES_READ, cursor->pages_left);
	}
	if (cursor->pages_left == 0)
		return InvalidBlockNumber;
	cursor->pages_left--;
	return cursor->next_page++;
}

static BatchContent
next(Leaf *leaf)
{
	SummaryCursor *cursor = leaf->cursor;

	if (leaf->pages == NULL && find_entries(leaf, cursor))
	{
		fill_batch(leaf, cursor);
		return BATCH_TABLE_STATES;
	}
	if (leaf->pages == NULL)
		leaf_open_pages(leaf, claims_pages_offered(leaf->shared), next_block);
	return leaf_next_rows(leaf);
}

static void
explain(const Leaf *leaf, ExplainState *es)
{
	const Instrumentation *counts = leaf->base.ss.ps.instrument;

	ExplainPropertyText("Index Name", RelationGetRelationName(leaf->index), es);
	if (!es->analyze || counts == NULL)
		return;
	ExplainPropertyFloat("Pages Summarised", NULL, counts->PAGES_SUMMARISED, 0, es);
	ExplainPropertyFloat("Pages Read", NULL, counts->PAGES_READ, 0, es);
	ExplainPropertyFloat("Entries", NULL, counts->ENTRIES, 0, es);
}

const LeafSource summary_source = {.name = "sketch index",
								   .begin = open_index,
								   .shared_size = share_size,
								   .reset_shared = reset_share,
								   .start = start,
								   .next = next,
								   .explain = explain};
