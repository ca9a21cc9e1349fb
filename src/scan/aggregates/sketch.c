/*
 * sketch.c
 *		Our own aggregates: a batch is hashed at once, and goes to the family in one call.
 */
#include "postgres.h"

#include "access/detoast.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "scan/aggregates/row_keys.h"
#include "scan/aggregates/support.h"

/* Nothing says how large stored sketches will prove, so they are taken to reach this at least. */
#define LARGE_SKETCH_BYTES ((size_t) 128 * 1024)

typedef struct Sketching
{
	Aggregate base;
	const Family *family;
	RowKeys *row; /* in place of the value, if not NULL */
	Operand *value;
	Operand *weight;
	FunctionCallInfo final;
	Recipe *combining;
	size_t held_at; /* within a state; 0 unless entries are expected */

	/* Made at the first row, since bad parameters fail only then. */
	Recipe *recipe;
	MemoryContext recipe_memory;
} Sketching;

/* The rows that bring a value, in the form that a family takes. */
typedef struct Gathered
{
	int count;
	void *states[BATCH_MAX_ROWS];
	Datum values[BATCH_MAX_ROWS];
	int64 weights[BATCH_MAX_ROWS];
	uint64 keys[BATCH_MAX_ROWS];
} Gathered;

static void
create(Aggregate *aggregate, bool takes_rows)
{
	Sketching *sketching = (Sketching *) aggregate;
	const SketchCall *call = &aggregate->call.sketch;

	aggregate->reach =
		Max(sketch_call_reach(call), call->kind->input == INPUT_SKETCH ? LARGE_SKETCH_BYTES : 1);
	sketching->family = call->kind->family;
	sketching->final = prepare_support_call(aggregate, SUPPORT_FINAL);
	sketching->combining = sketch_call_prepare_combine(call, aggregate_memory(aggregate));
	if (!takes_rows)
		return;
	if (OidIsValid(call->hash.function))
		check_function_privilege(call->hash.function, GetUserId());
	sketching->row = row_keys_create(aggregate->evaluator, call);
	if (sketching->row == NULL)
		sketching->value = operand_create(aggregate->evaluator, call->value);
	if (call->weight != NULL)
		sketching->weight = operand_create(aggregate->evaluator, call->weight);
}

/* The default parameters may have changed. */
static void
rescan(Aggregate *aggregate)
{
	Sketching *sketching = (Sketching *) aggregate;

	if (sketching->recipe_memory != NULL)
		MemoryContextDelete(sketching->recipe_memory);
	sketching->recipe_memory = NULL;
	sketching->recipe = NULL;
}

static void
prepare_recipe(Sketching *sketching)
{
	sketching->recipe_memory =
		AllocSetContextCreate(GetMemoryChunkContext(sketching), "hll recipe", ALLOCSET_SMALL_SIZES);

	MemoryContext previous = MemoryContextSwitchTo(sketching->recipe_memory);

	sketching->recipe =
		sketch_call_prepare(&sketching->base.call.sketch, aggregate_memory(&sketching->base));
	MemoryContextSwitchTo(previous);
}

static bool
takes_sketches(const Sketching *sketching)
{
	return sketching->base.call.sketch.kind->input == INPUT_SKETCH;
}

/* A union grows by about the size of its input, so large ones go a few at a time. */
static void
absorb(const Sketching *sketching, Gathered *gathered, bool all_same)
{
	size_t affordable = sketching->base.states.ceiling / 8;

	for (int first = 0, end; first < gathered->count; first = end)
	{
		end = all_same ? gathered->count : first;
		for (size_t bytes = 0; end < gathered->count && bytes < affordable; end++)
			bytes += toast_raw_datum_size(gathered->values[end]);
		sketching->family->absorb(sketching->recipe, gathered->states + first,
								  gathered->values + first, end - first);
		aggregate_check_memory(&sketching->base);
	}
}

/* With `all_same`, a family that adds needs only the first state. */
static void
hand_over(const Sketching *sketching, Gathered *gathered, bool all_same)
{
	const Recipe *recipe = sketching->recipe;
	Items items = {.count = gathered->count,
				   .keys = gathered->keys,
				   .values = gathered->values,
				   .weights = sketching->weight != NULL ? gathered->weights : NULL};

	if (gathered->count == 0)
		return;
	if (takes_sketches(sketching))
	{
		absorb(sketching, gathered, all_same);
		return;
	}
	batch_look_ahead(sketching->base.evaluator->batch);
	if (sketching->row == NULL)
		hasher_many(recipe->hasher, gathered->values, gathered->count, gathered->keys);
	batch_look_ahead(sketching->base.evaluator->batch);
	if (all_same)
		sketching->family->add(recipe, gathered->states[0], &items);
	else
		sketching->family->add_each(recipe, gathered->states, &items);
}

/* Computed values that are passed by reference exist one at a time. */
static void
add_one_by_one(const Sketching *sketching, const Selection *rows, const RowGroups *groups,
			   Gathered *gathered)
{
	for (int i = 0; i < rows->count; i++)
	{
		int row = rows->rows[i];
		bool is_null;

		gathered->values[0] = operand_value(sketching->value, row, &is_null);
		gathered->states[0] = aggregate_state(&sketching->base, groups->states[row]);
		if (sketching->weight != NULL)
			gathered->weights[0] = DatumGetInt64(sketching->weight->vector->values[row]);
		gathered->count = !is_null;
		hand_over(sketching, gathered, true);
	}
}

static void
add_together(const Sketching *sketching, const Selection *rows, const RowGroups *groups,
			 Gathered *gathered)
{
	int count = rows->count;
	int state_count = groups->all_same && !takes_sketches(sketching) ? Min(count, 1) : count;
	size_t offset = sketching->base.offset;

	gathered->count = count;
	if (sketching->row != NULL)
		row_keys_compute(sketching->row, rows, gathered->keys);
	else
	{
		const Datum *values = sketching->value->vector->values;

		for (int i = 0; i < count; i++)
			gathered->values[i] = values[rows->rows[i]];
	}
	for (int i = 0; i < state_count; i++)
		gathered->states[i] = groups->states[rows->rows[i]] + offset;
	for (int i = 0; sketching->weight != NULL && i < count; i++)
		gathered->weights[i] = DatumGetInt64(sketching->weight->vector->values[rows->rows[i]]);
	hand_over(sketching, gathered, groups->all_same);
}

/* A row whose value is NULL still gives its group a sketch. `skipped` may say which those are. */
static void
start_sketches(const Sketching *sketching, const Selection *selection, const Vector *skipped,
			   const RowGroups *groups)
{
	Selection rows;

	selection_slice(&rows, selection, 0, groups->all_same ? 1 : BATCH_MAX_ROWS);
	if (skipped != NULL && !groups->all_same)
		KEEP_ROWS(&rows, skipped->nulls[row]);
	for (int i = 0; i < rows.count; i++)
		sketching->family->start(sketching->recipe,
								 aggregate_state(&sketching->base, groups->states[rows.rows[i]]));
}

static void
advance(Aggregate *aggregate, const Selection *selection, const RowGroups *groups)
{
	Sketching *sketching = (Sketching *) aggregate;
	Selection weighed, valued;
	Gathered gathered;

	if (unlikely(sketching->recipe == NULL))
		prepare_recipe(sketching);
	if (sketching->row != NULL)
	{
		add_together(sketching, selection, groups, &gathered);
		return;
	}

	const Selection *rows =
		sketching->weight != NULL ? load_values(sketching->weight, selection, &weighed) : selection;

	if (rows->count > 0)
		rows = load_values(sketching->value, rows, &valued);

	const Vector *values = sketching->value->vector;

	if (values != NULL)
		add_together(sketching, rows, groups, &gathered);
	else
		add_one_by_one(sketching, rows, groups, &gathered);
	if (!takes_sketches(sketching) && (values == NULL || rows->count < selection->count))
		start_sketches(sketching, selection, sketching->weight == NULL ? values : NULL, groups);
}

/*
 * A group often has just one entry of a sketch index, whose bytes are several times fewer than a
 * state's. So the first is held as it is, after the state, until the group is finished.
 */
static void
expect_entries(Aggregate *aggregate)
{
	((Sketching *) aggregate)->held_at = MAXALIGN(aggregate->call.state_size);
	aggregate->call.state_size = ((Sketching *) aggregate)->held_at + sizeof(bytea *);
}

static inline bytea **
held_entry(const Sketching *sketching, void *state)
{
	return sketching->held_at != 0 ? (bytea **) ((char *) state + sketching->held_at) : NULL;
}

static void
combine(Aggregate *aggregate, void *state, NullableDatum partial)
{
	Sketching *sketching = (Sketching *) aggregate;
	const bytea *bytes = (const bytea *) DatumGetPointer(partial.value);
	bytea **held = held_entry(sketching, state);

	if (partial.isnull)
		return;

	/* An entry may be finer than the call's sketch, which only the full recipe knows. */
	if (unlikely(held != NULL && sketching->recipe == NULL))
		prepare_recipe(sketching);
	if (held != NULL && *held == NULL && !sketching->family->is_started(state))
		*held = memcpy(MemoryContextAlloc(aggregate_memory(aggregate), VARSIZE_ANY(bytes)), bytes,
					   VARSIZE_ANY(bytes));
	else
		sketching->family->combine(held != NULL ? sketching->recipe : sketching->combining, state,
								   bytes);
}

/* Gives a group's partial state or its result. The memory of one with an entry serves the next. */
static NullableDatum
finish(const Sketching *sketching, void *state, bool is_partial)
{
	const Family *family = sketching->family;
	bytea **held = held_entry(sketching, state);
	bool has_entry = held != NULL && *held != NULL;
	NullableDatum outcome = datum_or_null(0, true);

	if (has_entry && !is_partial && !family->is_started(state) && family->result_of_bytes != NULL &&
		family->result_of_bytes(sketching->recipe, sketching->final, *held, &outcome.value))
		return datum_or_null(outcome.value, false);
	if (has_entry)
		family->combine(sketching->recipe, state, *held);
	if (!is_partial)
	{
		sketching->final->args[0] =
			datum_or_null(PointerGetDatum(state), !family->is_started(state));
		outcome = call_support(sketching->final);
	}
	else if (family->is_started(state))
		outcome = datum_or_null(PointerGetDatum(family->serialize(state)), false);
	if (has_entry)
		family->release(state);
	return outcome;
}

static NullableDatum
partial(Aggregate *aggregate, void *state)
{
	return finish((const Sketching *) aggregate, state, true);
}

static NullableDatum
result(Aggregate *aggregate, void *state)
{
	return finish((const Sketching *) aggregate, state, false);
}

static const AggregateMethods sketch_methods = {.size = sizeof(Sketching),
												.create = create,
												.advance = advance,
												.combine = combine,
												.partial = partial,
												.result = result,
												.rescan = rescan,
												.expect_entries = expect_entries};

bool
recognise_sketch(AggregateCall *call)
{
	SketchCall sketch;

	if (!sketch_call_recognise(call->aggref, &sketch))
		return false;
	call->sketch = sketch;
	call->methods = &sketch_methods;
	call->may_grow =
		sketch.kind->input == INPUT_SKETCH ||
		(sketch.kind->family->needs_values && get_typlen(exprType((Node *) sketch.value)) < 0);
	call->state_size = sketch.kind->family->state_size;
	call->arguments =
		sketch.weight != NULL ? list_make2(sketch.value, sketch.weight) : list_make1(sketch.value);
	return true;
}
