/*
 * grouping.c
 *		Adds each batch's rows to their groups, for every grouping set, and gives the results.
 */
#include "postgres.h"

#include "catalog/pg_operator.h"
#include "executor/executor.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"

#include "scan/pass.h"

/* Keys of the groups, for the groups' own stage of a batch. */
typedef struct KeyedRows
{
	Vector *const *keys;
	Selection selection;
	bool has_states;
	bool is_filtered; /* FILTER has been applied to the states */
} KeyedRows;

static bool
has_many_sets(const AggregatePlan *plan)
{
	return list_length(plan->sets) > 1;
}

static Expr *
null_like(Node *expression)
{
	return (Expr *) makeNullConst(exprType(expression), exprTypmod(expression),
								  exprCollation(expression));
}

/* Stand-ins for the keys, with the set's number. */
static List *
key_types(const AggregatePlan *plan)
{
	List *types = NIL;

	for (int i = 0; i < plan_key_count(plan); i++)
		types = lappend(types, null_like(list_nth(plan->keys, i)));
	return has_many_sets(plan) ? lappend(types, makeNullConst(INT4OID, -1, InvalidOid)) : types;
}

List *
grouping_extra_columns(const AggregatePlan *plan)
{
	List *types = NIL;
	ListCell *cell;

	foreach (cell, plan->takes_states ? NIL : plan->aggregates)
		types = lappend(types, IsA(lfirst(cell), Aggref)
								   ? (Expr *) makeNullConst(BYTEAOID, -1, InvalidOid)
								   : null_like(lfirst(cell)));
	return list_concat(types, key_types(plan));
}

/* The rows that pass an aggregate's FILTER: `selection` or `space`. */
static const Selection *
passing_rows(const Aggregate *aggregate, const Selection *selection, Selection *space)
{
	if (aggregate->filter == NIL)
		return selection;
	selection_copy(space, selection);
	filter_apply(aggregate->filter, space);
	return space;
}

static Vector *
state_vector(const Grouping *grouping, int aggregate)
{
	return grouping->records[true]->columns[grouping->key_count + aggregate].vector;
}

/* A copy of an aggregate's partial states, which is NULL for the rows that fail its FILTER. */
static Vector *
filtered_states(const Grouping *grouping, int aggregate, const Selection *selection)
{
	Selection space;
	const Selection *passing = passing_rows(grouping->aggregates[aggregate], selection, &space);
	Vector *states = state_vector(grouping, aggregate);

	if (passing == selection)
		return states;

	Vector *copy = MemoryContextAlloc(grouping->flush_memory, sizeof(Vector));

	copy->has_nulls = true;
	memset(copy->nulls, true, sizeof(copy->nulls));
	for (int i = 0; i < passing->count; i++)
		vector_set(copy, passing->rows[i], states->values[passing->rows[i]],
				   vector_is_null(states, passing->rows[i]));
	return copy;
}

/* Takes the rows whose group is missing out of the selection. */
static void
spill_missing(Grouping *grouping, KeyedRows *rows, const RowGroups *found)
{
	const Record *record = grouping->records[rows->has_states];
	Vector **vectors = grouping->vectors;
	Selection missing;

	selection_copy(&missing, &rows->selection);
	KEEP_ROWS(&missing, found->states[row] == NULL);
	KEEP_ROWS(&rows->selection, found->states[row] != NULL);
	memcpy(vectors, rows->keys, grouping->key_count * sizeof(Vector *));
	for (int i = grouping->key_count; i < record->count; i++)
	{
		batch_extract(grouping->pipeline->batch, record->columns[i].number);
		vectors[i] = rows->has_states && !rows->is_filtered
						 ? filtered_states(grouping, i - grouping->key_count, &missing)
						 : record->columns[i].vector;
	}
	spill_write_rows(pass_spill(grouping), found->hashes, rows->has_states, vectors, &missing);
	MemoryContextReset(grouping->flush_memory);
}

static void
combine_states(const Grouping *grouping, int number, const Selection *selection,
			   const RowGroups *found)
{
	Aggregate *aggregate = grouping->aggregates[number];
	const Vector *states = state_vector(grouping, number);

	for (int i = 0; i < selection->count; i++)
	{
		int row = selection->rows[i];

		aggregate->call.methods->combine(
			aggregate, aggregate_state(aggregate, found->states[row]),
			datum_or_null(states->values[row], vector_is_null(states, row)));
		evaluator_forget_row(aggregate->evaluator);
		if (aggregate->call.may_grow)
			aggregate_check_memory(aggregate);
	}
}

/* Any row can bring a sketch to its largest size, so many large ones go in slices. */
static void
advance_aggregate(Grouping *grouping, int number, const KeyedRows *rows, const RowGroups *found)
{
	Aggregate *aggregate = grouping->aggregates[number];
	size_t affordable = grouping->limit / 4 / Max(aggregate->reach, 1);
	bool is_small = found->all_same || groups_count(grouping->groups) <= affordable;
	int slice_rows = is_small ? BATCH_MAX_ROWS : (int) Max(Min(affordable, BATCH_MAX_ROWS), 1);
	Selection space, slice;
	const Selection *passing =
		rows->is_filtered ? &rows->selection : passing_rows(aggregate, &rows->selection, &space);

	for (int first = 0; first < passing->count; first += slice_rows)
	{
		const Selection *selection = passing;

		if (slice_rows < passing->count)
		{
			selection_slice(&slice, passing, first, slice_rows);
			selection = &slice;
		}
		batch_look_ahead(grouping->pipeline->batch);
		if (rows->has_states)
			combine_states(grouping, number, selection, found);
		else
			aggregate->call.methods->advance(aggregate, selection, found);
		if (aggregate->reach > 0)
			pass_relieve_memory(grouping);
	}
}

static void
add_rows(Grouping *grouping, KeyedRows *rows)
{
	RowGroups found;

	batch_look_ahead(grouping->pipeline->batch);
	groups_find(grouping->groups, rows->keys, &rows->selection, grouping->room, &found);
	if (found.has_missing)
		spill_missing(grouping, rows, &found);
	if (rows->selection.count == 0)
		return;
	grouping->rows_held += rows->selection.count;
	for (int i = 0; i < grouping->aggregate_count; i++)
		advance_aggregate(grouping, i, rows, &found);
	evaluator_forget_row(grouping->pipeline->evaluator);
	pass_keep_within_limit(grouping);
}

/* Shows a set its own keys and its number, and NULL for the other keys. */
static void
choose_set(Grouping *grouping, int number, Vector *const *all_keys, Vector **keys)
{
	int set = list_nth_int(grouping->plan->sets, number);

	for (int i = 0; i < plan_key_count(grouping->plan); i++)
		keys[i] = set >> i & 1 ? all_keys[i] : grouping->absent_key;
	keys[grouping->key_count - 1] = grouping->set_number;
	for (int row = 0; row < BATCH_MAX_ROWS; row++)
		grouping->set_number->values[row] = Int32GetDatum(number);
}

/* A sketch index's entry has no state for a first value, which may come from a join. */
static void
take_first_values(const Grouping *grouping)
{
	Batch *batch = grouping->pipeline->batch;

	for (int i = 0; i < grouping->aggregate_count; i++)
	{
		const Var *column = (const Var *) grouping->aggregates[i]->call.expression;

		if (IsA(column, Var))
			*state_vector(grouping, i) = *batch->columns[column->varattno - 1];
	}
}

static bool
push(Stage *stage, bool has_states)
{
	Grouping *grouping = (Grouping *) stage;
	const Selection *live = &grouping->pipeline->batch->live;
	KeyOperands *operands = grouping->operands;
	bool divides = operands->count < grouping->key_count;
	Vector *keys[MAX_KEYS];
	KeyedRows rows;
	Selection slice;

	rows.keys = divides ? keys : operands->vectors;
	rows.has_states = has_states;
	rows.is_filtered = false;
	grouping->has_had_rows = true;
	if (has_states && grouping->plan->takes_entries)
		take_first_values(grouping);
	for (int first = 0; first < live->count; first += slice.count)
	{
		selection_slice(&slice, live, first, grouping->slice_rows);
		key_operands_load(operands, &slice);
		for (int set = 0; set < (divides ? list_length(grouping->plan->sets) : 1); set++)
		{
			CHECK_FOR_INTERRUPTS();
			if (divides)
				choose_set(grouping, set, operands->vectors, keys);
			selection_copy(&rows.selection, &slice);
			add_rows(grouping, &rows);
		}
	}
	return true;
}

static void
add_empty_totals(Grouping *grouping)
{
	Vector *keys[MAX_KEYS];
	Selection one_row;
	RowGroups found;

	one_row.count = 1;
	one_row.rows[0] = 0;
	for (int set = 0; set < list_length(grouping->plan->sets); set++)
	{
		if (list_nth_int(grouping->plan->sets, set) != 0)
			continue;
		if (has_many_sets(grouping->plan))
			choose_set(grouping, set, NULL, keys);
		groups_find(grouping->groups, keys, &one_row, GROUPS_UNLIMITED, &found);
	}
}

static void
finish(Stage *stage)
{
	Grouping *grouping = (Grouping *) stage;

	if (!grouping->has_had_rows && grouping->plan->totals_no_rows)
		add_empty_totals(grouping);
	pass_end(grouping);
}

static void
replay_partition(Grouping *grouping, Spill *spill)
{
	Evaluator *evaluator = grouping->pipeline->evaluator;
	MemoryContext previous = MemoryContextSwitchTo(evaluator->context->ecxt_per_tuple_memory);
	const Selection *live = &evaluator->batch->live;
	Vector *keys[MAX_KEYS];
	KeyedRows rows;

	for (int i = 0; i < grouping->key_count; i++)
		keys[i] = grouping->records[false]->columns[i].vector;
	rows.keys = keys;
	pass_start(grouping, spill_depth(spill) + 1);
	while (spill_read(spill, evaluator->batch, &rows.has_states))
	{
		rows.is_filtered = rows.has_states;
		evaluator_start_batch(evaluator);
		for (int first = 0; first < live->count; first += grouping->slice_rows)
		{
			selection_slice(&rows.selection, live, first, grouping->slice_rows);
			add_rows(grouping, &rows);
		}
	}
	pass_end(grouping);
	MemoryContextSwitchTo(previous);
}

/* Returns false if there is no partition left. */
static bool
run_next_pass(Grouping *grouping)
{
	if (grouping->unread == NIL)
		return false;

	Spill *spill = llast(grouping->unread);

	while (spill_next_partition(spill))
		if (!spill_partition_is_empty(spill))
		{
			replay_partition(grouping, spill);
			break;
		}
	if (!spill_has_later_rows(spill))
	{
		grouping->unread = list_delete_ptr(grouping->unread, spill);
		spill_free(spill);
	}
	return true;
}

bool
grouping_next(Stage *stage, Datum *values, bool *nulls)
{
	Grouping *grouping = (Grouping *) stage;
	const AggregatePlan *plan = grouping->plan;
	int column = plan_key_count(plan);
	ListCell *cell;

	while (grouping->next_group == groups_count(grouping->groups))
		if (!run_next_pass(grouping))
		{
			pass_clear_table(grouping);
			return false;
		}

	StoredGroup group =
		groups_get(grouping->groups, grouping->next_group++, grouping->values, grouping->nulls);
	int set = has_many_sets(plan) ? DatumGetInt32(grouping->values[column]) : 0;

	memcpy(values, grouping->values, column * sizeof(Datum));
	memcpy(nulls, grouping->nulls, column * sizeof(bool));
	foreach (cell, plan->groupings)
	{
		values[column] = Int32GetDatum(list_nth_int(lfirst(cell), set));
		nulls[column++] = false;
	}
	read_states(grouping, group.states, plan->gives_states, values + column, nulls + column);
	return true;
}

void
grouping_reset(Stage *stage)
{
	Grouping *grouping = (Grouping *) stage;
	ListCell *cell;

	foreach (cell, grouping->unread)
		spill_free(lfirst(cell));
	list_free(grouping->unread);
	if (grouping->spill != NULL)
		spill_free(grouping->spill);
	grouping->unread = NIL;
	grouping->spill = NULL;
	grouping->has_had_rows = false;
	pass_start(grouping, 0);
	for (int i = 0; i < grouping->aggregate_count; i++)
		if (grouping->aggregates[i]->call.methods->rescan != NULL)
			grouping->aggregates[i]->call.methods->rescan(grouping->aggregates[i]);
}

/* Returns the most that a group's sketches can allocate. */
static size_t
create_aggregates(Grouping *grouping)
{
	const AggregatePlan *plan = grouping->plan;
	StateMemory states = {grouping->states, pass_ceiling(grouping), pass_relieve_memory, grouping};
	size_t reach = 0;

	grouping->aggregate_count = list_length(plan->aggregates);
	grouping->aggregates = palloc(grouping->aggregate_count * sizeof(Aggregate *));
	grouping->can_flush = true;
	for (int i = 0; i < grouping->aggregate_count; i++)
	{
		Aggregate *aggregate =
			aggregate_create(list_nth(plan->aggregates, i), grouping->pipeline->evaluator, states,
							 grouping->state_size, !plan->takes_states);

		if (plan->takes_entries && aggregate->call.methods->expect_entries != NULL)
			aggregate->call.methods->expect_entries(aggregate);
		grouping->aggregates[i] = aggregate;
		grouping->state_size += MAXALIGN(aggregate->call.state_size);
		grouping->can_flush &= aggregate->call.can_combine;
		reach += aggregate->reach;
	}
	return reach;
}

static Keys *
create_keys(const Grouping *grouping)
{
	List *expressions = key_types(grouping->plan);
	Oid types[MAX_KEYS];
	KeyEquality equalities[MAX_KEYS];

	for (int i = 0; i < grouping->key_count; i++)
	{
		types[i] = exprType(list_nth(expressions, i));
		equalities[i] = (KeyEquality){i < plan_key_count(grouping->plan)
										  ? list_nth_oid(grouping->plan->equalities, i)
										  : Int4EqualOperator,
									  exprCollation(list_nth(expressions, i))};
	}
	return keys_create(grouping->key_count, types, equalities);
}

static List *
number_range(int first, int count)
{
	List *numbers = NIL;

	for (int i = 0; i < count; i++)
		numbers = lappend_int(numbers, first + i);
	return numbers;
}

/* The batch ends with a column for each partial state, and then one for each key. */
static void
create_records(Grouping *grouping)
{
	Pipeline *pipeline = grouping->pipeline;
	int first_key = pipeline->batch->descriptor->natts - grouping->key_count + 1;
	List *keys = number_range(first_key, grouping->key_count);
	Bitmapset *inputs = columns_read((Node *) grouping->plan->aggregates);
	List *columns = list_copy(keys);

	pipeline->state_columns =
		number_range(first_key - grouping->aggregate_count, grouping->aggregate_count);
	for (int column = -1; (column = bms_next_member(inputs, column)) >= 0;)
		columns = lappend_int(columns, column);
	grouping->records[false] = record_create(pipeline->batch, columns);
	grouping->records[true] =
		record_create(pipeline->batch, list_concat(keys, pipeline->state_columns));
	grouping->base.columns = bms_union(inputs, columns_read((Node *) grouping->plan->keys));

	int widest = Max(grouping->records[false]->count, grouping->records[true]->count);

	grouping->vectors = palloc(widest * sizeof(Vector *));
	grouping->values = palloc(widest * sizeof(Datum));
	grouping->nulls = palloc(widest * sizeof(bool));
}

/*
 * With blocks this small, a piece of over 2 kB is neither rounded up to a power of two nor kept
 * once it is freed. Sketches that grow would otherwise waste half of the limit.
 */
static ExprContext *
create_states_context(EState *estate)
{
	ExprContext *context = CreateExprContext(estate);

	MemoryContextDelete(context->ecxt_per_tuple_memory);
	context->ecxt_per_tuple_memory =
		AllocSetContextCreate(estate->es_query_cxt, "hll states", ALLOCSET_DEFAULT_MINSIZE,
							  ALLOCSET_DEFAULT_INITSIZE, (Size) 2 * ALLOCSET_DEFAULT_INITSIZE);
	return context;
}

Stage *
grouping_create(Pipeline *pipeline, const AggregatePlan *plan)
{
	Grouping *grouping = palloc(sizeof(Grouping));

	*grouping = (Grouping){.base = {.push = push, .finish = finish},
						   .pipeline = pipeline,
						   .plan = plan,
						   .key_count = plan_key_count(plan) + has_many_sets(plan),
						   .operands = key_operands_create(pipeline->evaluator, plan->keys),
						   .states = create_states_context(pipeline->evaluator->node->state),
						   .limit = get_hash_memory_limit(),
						   .flush_memory = AllocSetContextCreate(CurrentMemoryContext, "hll flush",
																 ALLOCSET_DEFAULT_SIZES)};

	size_t reach = create_aggregates(grouping);
	Keys *keys = create_keys(grouping);
	size_t group_bytes = groups_bytes_each(keys->stored_words, grouping->state_size);

	grouping->groups = groups_create(keys, grouping->state_size);
	grouping->slice_rows = (int) Max(Min(grouping->limit / 4 / group_bytes, BATCH_MAX_ROWS), 1);
	grouping->safe_room = Max(grouping->limit / (group_bytes + reach), 1);
	pass_start(grouping, 0);
	create_records(grouping);
	if (has_many_sets(plan))
	{
		grouping->set_number = palloc0(sizeof(Vector));
		grouping->absent_key = palloc0(sizeof(Vector));
		grouping->absent_key->has_nulls = true;
		memset(grouping->absent_key->nulls, true, sizeof(grouping->absent_key->nulls));
	}
	return &grouping->base;
}
