/*
 * join.c
 *		Fills the inner side's columns into the outer side's batch, so no outer value is copied.
 *
 * Where a row has several matches, the batch goes on once for each: the first match of every row,
 * then the second, and so on. A right join's unmatched inner rows go on last, beside NULLs.
 *
 * If the inner side passes the hash memory limit, both sides are spilled by the hash of their keys,
 * and each pair of partitions is joined in the same way. No hash divides the rows of one key. So
 * where spilling has left all inner rows in one partition, they are taken a block at a time, and
 * the outer partition is read again for each block.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "executor/executor.h"
#include "utils/datum.h"

#include "scan/expr/filter.h"
#include "scan/groups.h"
#include "scan/join.h"
#include "scan/key_operands.h"
#include "scan/source/input.h"
#include "scan/spill.h"
#include "scan/temp_file.h"

/* Rows share their copy of a short value, if one was copied lately. */
#define RECENT_VALUES 256
#define SHARED_BYTES 64

/*
 * The first with a key lies in that key's group. Its columns are followed by their NULL flags, and
 * by a flag that a right join sets once it has matched.
 */
typedef struct InnerRow
{
	struct InnerRow *next; /* with the same key; the last points to itself, and no row to NULL */
	Datum values[FLEXIBLE_ARRAY_MEMBER];
} InnerRow;

typedef struct Joining
{
	Stage base;
	Stage *next;
	Pipeline *pipeline;
	JoinType type;
	KeyOperands *keys;
	List *conditions;
	List *afterwards;
	int column_count;
	Vector **columns; /* of the outer batch, that the inner side fills */

	Input *input;
	PlanState *inner_plan;
	Batch *inner;
	bool keeps_one_row; /* for each key, since only whether there is one matters */
	size_t row_size;
	GroupTable *table;
	Datum recent[RECENT_VALUES];
	size_t memory_bytes;
	size_t widest_value;
	bool is_built;
	bool has_duplicates;

	Record *inner_record;
	Record *outer_records[2];
	Vector **vectors;
	Spill *inner_spill; /* not NULL while the inner side does not fit */
	Spill *outer_spill;
	int depth;
	bool has_spilled;

	bool is_in_blocks;
	bool has_more_blocks;
	bool has_matched[BATCH_MAX_ROWS]; /* for each outer row, in this block or an earlier one */
} Joining;

static inline bool *
nulls_of(const Joining *join, const InnerRow *row)
{
	return (bool *) (row->values + join->column_count);
}

static inline bool *
matched_flag(const Joining *join, const void *row)
{
	return nulls_of(join, row) + join->column_count;
}

static inline InnerRow *
next_row(const InnerRow *row)
{
	return row->next == row ? NULL : row->next;
}

static void
clear_table(Joining *join)
{
	groups_clear(join->table);
	memset(join->recent, 0, sizeof(join->recent));
	join->has_duplicates = false;
	join->widest_value = 1;
	gauge_set(&join->pipeline->usage.memory, &join->memory_bytes, 0);
}

static Datum
copy_value(Joining *join, Datum value, Form_pg_attribute attribute)
{
	if (attribute->attbyval)
		return value;

	size_t size = datumGetSize(value, false, attribute->attlen);

	if (size > SHARED_BYTES)
	{
		join->widest_value = Max(join->widest_value, size);
		return datumCopy(value, false, attribute->attlen);
	}

	Datum *recent = &join->recent[hash_bytes((const uint8 *) DatumGetPointer(value), (int) size) %
								  RECENT_VALUES];

	if (*recent == 0 || !datumIsEqual(*recent, value, false, attribute->attlen))
		*recent = datumCopy(value, false, attribute->attlen);
	return *recent;
}

static void
store_inner_row(Joining *join, InnerRow *first, int row)
{
	InnerRow *stored = first->next == NULL ? first : palloc(join->row_size);

	stored->next = stored == first || next_row(first) == NULL ? stored : first->next;
	first->next = stored;
	join->has_duplicates |= stored != first;
	*matched_flag(join, stored) = false;
	for (int i = 0, column = join->keys->count; i < join->column_count; i++, column++)
	{
		const Vector *vector = join->inner->columns[column];
		bool is_null = vector_is_null(vector, row);

		nulls_of(join, stored)[i] = is_null;
		stored->values[i] = is_null ? 0
									: copy_value(join, vector->values[row],
												 TupleDescAttr(join->inner->descriptor, column));
	}
}

static void
spill_table(Joining *join)
{
	Usage *usage = &join->pipeline->usage;
	int key_count = join->keys->count;
	Datum *values = palloc(join->inner_record->count * sizeof(Datum));
	bool *nulls = palloc(join->inner_record->count * sizeof(bool));

	join->inner_spill = spill_create(join->inner_record, join->inner_record, join->depth, usage);
	join->outer_spill =
		spill_create(join->outer_records[false], join->outer_records[true], join->depth, usage);
	join->has_spilled = true;
	for (size_t i = 0; i < groups_count(join->table); i++)
	{
		StoredGroup group = groups_get(join->table, i, values, nulls);

		for (const InnerRow *row = (InnerRow *) group.states; row != NULL; row = next_row(row))
		{
			CHECK_FOR_INTERRUPTS();
			memcpy(values + key_count, row->values, join->column_count * sizeof(Datum));
			memcpy(nulls + key_count, nulls_of(join, row), join->column_count * sizeof(bool));
			spill_write(join->inner_spill, group.hash, false, values, nulls);
		}
	}
	pfree(values);
	pfree(nulls);
	clear_table(join);
}

/* A NULL key matches nothing, so one side must leave its rows out. */
static void
drop_null_keys(const Joining *join, Vector *const *keys, Selection *rows)
{
	for (int i = 0; i < join->keys->count; i++)
		selection_drop_nulls(rows, keys[i]);
}

static void
add_inner_rows(Joining *join)
{
	Selection *live = &join->inner->live;
	Vector **columns = join->inner->columns;
	MemoryContext memory = groups_memory(join->table);
	RowGroups found;

	if (join->type != JOIN_RIGHT)
		drop_null_keys(join, columns, live);
	if (live->count == 0)
		return;
	groups_find(join->table, columns, live, join->inner_spill != NULL ? 0 : GROUPS_UNLIMITED,
				&found);
	if (join->inner_spill != NULL)
	{
		spill_write_rows(join->inner_spill, found.hashes, false, columns, live);
		return;
	}

	MemoryContext previous = MemoryContextSwitchTo(memory);

	for (int i = 0; i < live->count; i++)
	{
		InnerRow *first = (InnerRow *) found.states[live->rows[i]];

		if (first->next == NULL || !join->keeps_one_row)
			store_inner_row(join, first, live->rows[i]);
	}
	MemoryContextSwitchTo(previous);
	gauge_set(&join->pipeline->usage.memory, &join->memory_bytes, memory->mem_allocated);
}

static bool
is_full(const Joining *join)
{
	return join->memory_bytes > get_hash_memory_limit();
}

static void
build(Joining *join)
{
	MemoryContext previous = MemoryContextSwitchTo(join->inner_plan->state->es_query_cxt);

	while (input_next(join->input) != BATCH_NOTHING)
	{
		add_inner_rows(join);
		if (is_full(join))
			spill_table(join);
	}
	if (join->inner_spill != NULL)
		spill_seal(join->inner_spill);
	join->is_built = true;
	MemoryContextSwitchTo(previous);
}

/* A batch that goes on more than once must have every column before its rows are narrowed. */
static void
extract_outer_columns(const Joining *join)
{
	const Record *record = join->outer_records[false];

	for (int i = 0; i < record->count; i++)
		batch_extract(join->pipeline->batch, record->columns[i].number);
}

/* Makes some rows the live ones, beside their matches, or beside NULLs where they have none. */
static void
show_rows(const Joining *join, const Selection *rows, char *const *matches)
{
	for (int column = 0; column < join->column_count; column++)
	{
		Vector *vector = join->columns[column];
		bool has_nulls = false;

		for (int i = 0, count = rows->count; i < count; i++)
		{
			int row = rows->rows[i];
			const InnerRow *match = (const InnerRow *) matches[row];
			bool is_null = match == NULL || nulls_of(join, match)[column];

			vector->values[row] = match == NULL ? 0 : match->values[column];
			vector->nulls[row] = is_null;
			has_nulls |= is_null;
		}
		vector->has_nulls = has_nulls;
	}
	selection_copy(&join->pipeline->batch->live, rows);
	evaluator_start_batch(join->pipeline->evaluator);
}

static void
note_matches(const Joining *join, char *const *matches)
{
	const Selection *live = &join->pipeline->batch->live;

	if (join->type == JOIN_RIGHT)
		for (int i = 0, count = live->count; i < count; i++)
			*matched_flag(join, matches[live->rows[i]]) = true;
}

static bool
push_live_rows(const Joining *join, bool has_states)
{
	Selection *live = &join->pipeline->batch->live;

	filter_apply(join->afterwards, live);
	return live->count == 0 || join->next->push(join->next, has_states);
}

static bool
keeps_unmatched(const Joining *join)
{
	return join->type == JOIN_LEFT || join->type == JOIN_ANTI;
}

/* For at most one match each, and no condition to test. Returns whether later batches matter. */
static bool
join_once(const Joining *join, Selection *rows, char **matches, bool has_states)
{
	bool wanted = join->type != JOIN_ANTI;

	if (join->type != JOIN_LEFT)
		KEEP_ROWS(rows, (matches[row] != NULL) == wanted);
	show_rows(join, rows, matches);
	note_matches(join, matches);
	return push_live_rows(join, has_states);
}

static void
join_in_rounds(Joining *join, Selection *rows, char **matches, bool has_states)
{
	Selection *live = &join->pipeline->batch->live;
	bool needs_all = join->type != JOIN_SEMI && join->type != JOIN_ANTI;
	bool *has_matched = join->has_matched;
	Selection waiting;

	if (!join->is_in_blocks)
		memset(join->has_matched, 0, sizeof(join->has_matched));
	selection_copy(&waiting, rows);
	KEEP_ROWS(&waiting, matches[row] != NULL && (needs_all || !has_matched[row]));
	while (waiting.count > 0)
	{
		CHECK_FOR_INTERRUPTS();
		show_rows(join, &waiting, matches);
		filter_apply(join->conditions, live);
		for (int i = 0; i < live->count; i++)
			has_matched[live->rows[i]] = true;
		note_matches(join, matches);
		if (join->type != JOIN_ANTI)
			(void) push_live_rows(join, has_states);
		for (int i = 0; i < waiting.count; i++)
			matches[waiting.rows[i]] = (char *) next_row((InnerRow *) matches[waiting.rows[i]]);
		KEEP_ROWS(&waiting, matches[row] != NULL && (needs_all || !has_matched[row]));
	}
	if (keeps_unmatched(join) && !join->has_more_blocks)
	{
		KEEP_ROWS(rows, !has_matched[row]);
		show_rows(join, rows, matches);
		(void) push_live_rows(join, has_states);
	}
}

static void
spill_outer_rows(const Joining *join, const Selection *rows, const uint32 *hashes, bool has_states)
{
	const Record *record = join->outer_records[has_states];

	for (int i = 0; i < record->count; i++)
		join->vectors[i] = record->columns[i].vector;
	spill_write_rows(join->outer_spill, hashes, has_states, join->vectors, rows);
}

static bool
push(Stage *stage, bool has_states)
{
	Joining *join = (Joining *) stage;
	Selection *live = &join->pipeline->batch->live;
	bool wants_more = true;
	Selection all, rows;
	RowGroups found;

	if (unlikely(!join->is_built))
		build(join);
	if (groups_count(join->table) == 0 && join->inner_spill == NULL && !keeps_unmatched(join))
		return false;

	bool is_simple = !join->has_duplicates && join->conditions == NIL && !join->is_in_blocks;

	/* Every row can match the same large value, and have it copied into a group of its own. */
	size_t affordable = get_hash_memory_limit() / 4 / join->widest_value;
	int slice_rows = (int) Max(Min(affordable, BATCH_MAX_ROWS), 1);

	selection_copy(&all, live);
	for (int first = 0; first < all.count;)
	{
		selection_slice(live, &all, first, BATCH_MAX_ROWS);
		selection_slice(&rows, &all, first, slice_rows);
		if (first > 0)
			evaluator_start_batch(join->pipeline->evaluator);
		key_operands_load(join->keys, &rows);
		first += rows.count;
		if (join->type == JOIN_RIGHT)
			drop_null_keys(join, join->keys->vectors, &rows);
		if (!is_simple || first < all.count || join->outer_spill != NULL)
			extract_outer_columns(join);
		if (rows.count == 0)
			continue;
		groups_find(join->table, join->keys->vectors, &rows, 0, &found);
		if (join->outer_spill != NULL)
			spill_outer_rows(join, &rows, found.hashes, has_states);
		else if (is_simple)
			wants_more = join_once(join, &rows, found.states, has_states);
		else
			join_in_rounds(join, &rows, found.states, has_states);
	}

	/* Stopping early would leave inner rows unmatched that have a match. */
	return wants_more || join->type == JOIN_RIGHT;
}

static void
push_beside_nulls(const Joining *join, char *const *inner_rows, int count)
{
	const Record *outer = join->outer_records[false];
	Batch *batch = join->pipeline->batch;
	Selection rows;

	batch_start(batch, count);
	selection_copy(&rows, &batch->live);
	for (int i = 0; i < outer->count; i++)
		for (int row = 0; row < count; row++)
			vector_set(outer->columns[i].vector, row, 0, true);
	show_rows(join, &rows, inner_rows);
	(void) push_live_rows(join, false);
}

/* For when the table has met all its outer rows. It clears the flags, so a rescan can keep it. */
static void
push_unmatched_inner_rows(const Joining *join)
{
	Datum keys[MAX_KEYS];
	bool nulls[MAX_KEYS];
	char *unmatched[BATCH_MAX_ROWS];
	int count = 0;

	if (join->type != JOIN_RIGHT)
		return;
	for (size_t i = 0; i < groups_count(join->table); i++)
		for (InnerRow *row = (InnerRow *) groups_get(join->table, i, keys, nulls).states;
			 row != NULL; row = next_row(row))
		{
			CHECK_FOR_INTERRUPTS();
			if (!*matched_flag(join, row))
				unmatched[count++] = (char *) row;
			*matched_flag(join, row) = false;
			if (count == BATCH_MAX_ROWS)
			{
				push_beside_nulls(join, unmatched, count);
				count = 0;
			}
		}
	if (count > 0)
		push_beside_nulls(join, unmatched, count);
}

/* Fills the table from a partition. Returns whether rows may be left for another block. */
static bool
load_block(Joining *join, Spill *inner)
{
	bool has_states;

	join->pipeline->usage.batches++;
	while (spill_read(inner, join->inner, &has_states))
	{
		add_inner_rows(join);
		if (is_full(join) && !spill_is_divided(inner))
			return true;
		if (is_full(join))
			spill_table(join);
	}
	if (join->inner_spill != NULL)
		spill_seal(join->inner_spill);
	return false;
}

static void
push_spilled(Joining *join, bool has_states)
{
	evaluator_start_batch(join->pipeline->evaluator);
	(void) push(&join->base, has_states);
}

/*
 * Joins the block in the table, and then each later one, with the whole outer partition. That gives
 * the same batches each time, so a file of their rows' flags can say which have matched.
 */
static void
join_in_blocks(Joining *join, Spill *inner, Spill *outer)
{
	MemoryContext previous = MemoryContextSwitchTo(GetMemoryChunkContext(join));
	BufFile *flags = BufFileCreateTemp(false);
	bool has_states;

	MemoryContextSwitchTo(previous);
	join->is_in_blocks = join->has_more_blocks = true;
	for (bool is_first = true;; is_first = false)
	{
		FilePlace place = {0};

		while (spill_read(outer, join->pipeline->batch, &has_states))
		{
			size_t size = join->pipeline->batch->live.count * sizeof(bool);

			if (is_first)
				memset(join->has_matched, 0, size);
			else
				file_read(flags, place, join->has_matched, size);
			push_spilled(join, has_states);
			place = file_write(flags, place, join->has_matched, size);
		}
		if (!join->has_more_blocks)
			break;
		push_unmatched_inner_rows(join);
		clear_table(join);
		join->has_more_blocks = load_block(join, inner);
		spill_rewind_partition(outer);
	}
	join->is_in_blocks = false;
	BufFileClose(flags);
}

/* An error leaves the files of the outer levels to the transaction's end. */
static void
join_partitions(Joining *join)
{
	Spill *inner = join->inner_spill;
	Spill *outer = join->outer_spill;
	bool has_states;

	if (inner == NULL)
		return;
	join->inner_spill = join->outer_spill = NULL;
	join->depth++;
	spill_seal(outer);
	while (spill_next_partition(inner) && spill_next_partition(outer))
	{
		if (spill_partition_is_empty(outer) && join->type != JOIN_RIGHT)
			continue;
		if (load_block(join, inner))
			join_in_blocks(join, inner, outer);
		else
			while (spill_read(outer, join->pipeline->batch, &has_states))
				push_spilled(join, has_states);
		push_unmatched_inner_rows(join);
		join_partitions(join);
		clear_table(join);
	}
	join->depth--;
	spill_free(inner);
	spill_free(outer);
}

static void
finish(Stage *stage)
{
	Joining *join = (Joining *) stage;

	if (join->type == JOIN_RIGHT && !join->is_built)
		build(join);
	push_unmatched_inner_rows(join);
	join_partitions(join);
	join->next->finish(join->next);
}

void
join_rescan(Stage *stage)
{
	Joining *join = (Joining *) stage;

	if (join->is_built && !join->has_spilled && join->inner_plan->chgParam == NULL)
		return;
	clear_table(join);
	join->is_built = join->has_spilled = false;
	input_rescan(join->input);
}

static void
create_inner_side(Joining *join, const JoinPlan *plan)
{
	TupleDesc descriptor = ExecGetResultType(join->inner_plan);
	Oid types[MAX_KEYS];
	KeyEquality equalities[MAX_KEYS];
	List *columns = NIL;

	for (int i = 0; i < join->keys->count; i++)
	{
		types[i] = TupleDescAttr(descriptor, i)->atttypid;
		equalities[i] =
			(KeyEquality){list_nth_oid(plan->equalities, i), list_nth_oid(plan->collations, i)};
	}
	for (int column = 1; column <= descriptor->natts; column++)
		columns = lappend_int(columns, column);
	join->inner = batch_create(descriptor);
	join->inner_record = record_create(join->inner, columns);
	join->input = input_create(join->inner_plan, join->inner, NULL);
	join->row_size =
		sizeof(InnerRow) + join->column_count * (sizeof(Datum) + sizeof(bool)) + sizeof(bool);
	join->table = groups_create(keys_create(join->keys->count, types, equalities), join->row_size);
	clear_table(join);
}

static void
create_outer_side(Joining *join, const JoinPlan *plan, int first_column)
{
	Pipeline *pipeline = join->pipeline;
	Node *expressions = (Node *) list_make3(plan->keys, plan->conditions, plan->afterwards);
	List *columns = NIL;

	join->base.columns = bms_union(join->next->columns, columns_read(expressions));
	for (int column = 1; column < first_column; column++)
		if (bms_is_member(column, join->base.columns))
			columns = lappend_int(columns, column);
	join->outer_records[false] = record_create(pipeline->batch, columns);
	join->outer_records[true] =
		record_create(pipeline->batch, list_concat(columns, pipeline->state_columns));
	join->vectors = palloc(join->outer_records[true]->count * sizeof(Vector *));
	join->columns = palloc(join->column_count * sizeof(Vector *));
	for (int i = 0; i < join->column_count; i++)
		join->columns[i] = batch_want_column(pipeline->batch, (AttrNumber) (first_column + i));
}

Stage *
join_create(Pipeline *pipeline, const JoinPlan *plan, PlanState *inner, int first_column,
			Stage *next)
{
	Joining *join = palloc(sizeof(Joining));

	*join = (Joining){.base = {.push = push, .finish = finish},
					  .next = next,
					  .pipeline = pipeline,
					  .type = plan->type,
					  .keys = key_operands_create(pipeline->evaluator, plan->keys),
					  .conditions = filter_create(pipeline->evaluator, plan->conditions),
					  .afterwards = filter_create(pipeline->evaluator, plan->afterwards),
					  .column_count = plan->column_count,
					  .inner_plan = inner,
					  .keeps_one_row = (plan->type == JOIN_SEMI || plan->type == JOIN_ANTI) &&
									   plan->conditions == NIL};
	create_inner_side(join, plan);
	create_outer_side(join, plan, first_column);
	return &join->base;
}
