/*
 * aggregate.c
 *		Chooses how an aggregate is computed, and keeps first values.
 */
#include "postgres.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"

#include "scan/aggregates/aggregate.h"
#include "scan/aggregates/support.h"

typedef struct FirstValue
{
	Aggregate base;
	Operand *operand;
	int16 length;
	bool by_value;
} FirstValue;

typedef struct FirstState
{
	Datum value;
	bool is_null;
	bool is_set;
} FirstState;

static void
create_first(Aggregate *aggregate, bool takes_rows)
{
	FirstValue *first = (FirstValue *) aggregate;

	get_typlenbyval(exprType((Node *) aggregate->call.expression), &first->length,
					&first->by_value);
	if (takes_rows)
		first->operand = operand_create(aggregate->evaluator, aggregate->call.expression);
}

static void
offer_first(Aggregate *aggregate, void *state, NullableDatum offered)
{
	const FirstValue *first = (const FirstValue *) aggregate;
	FirstState *kept = state;

	if (kept->is_set)
		return;

	MemoryContext previous = MemoryContextSwitchTo(aggregate_memory(aggregate));

	*kept = (FirstState){.is_set = true, .is_null = offered.isnull};
	if (!offered.isnull)
		kept->value = datumCopy(offered.value, first->by_value, first->length);
	MemoryContextSwitchTo(previous);
}

static void
advance_first(Aggregate *aggregate, const Selection *selection, const RowGroups *groups)
{
	Operand *operand = ((FirstValue *) aggregate)->operand;

	operand_load(operand, selection);
	for (int i = 0; i < selection->count; i++)
	{
		NullableDatum offered;

		offered.value = operand_value(operand, selection->rows[i], &offered.isnull);
		offer_first(aggregate, aggregate_state(aggregate, groups->states[selection->rows[i]]),
					offered);
	}
}

static NullableDatum
first_value(Aggregate *aggregate, void *state)
{
	const FirstState *kept = state;

	return datum_or_null(kept->value, kept->is_null || !kept->is_set);
}

static const AggregateMethods first_methods = {.size = sizeof(FirstValue),
											   .create = create_first,
											   .advance = advance_first,
											   .combine = offer_first,
											   .partial = first_value,
											   .result = first_value};

AggregateCall
aggregate_recognise(Expr *expression)
{
	AggregateCall call = {.expression = expression, .can_combine = true};
	ListCell *cell;

	if (!IsA(expression, Aggref))
	{
		call.methods = &first_methods;
		call.state_size = sizeof(FirstState);
		call.arguments = list_make1(expression);
		return call;
	}
	call.aggref = (const Aggref *) expression;
	foreach (cell, call.aggref->args)
		call.arguments = lappend(call.arguments, lfirst_node(TargetEntry, cell)->expr);
	if (!recognise_total(&call) && !recognise_sketch(&call))
		recognise_generic(&call);
	return call;
}

Aggregate *
aggregate_create(Expr *expression, Evaluator *evaluator, StateMemory states, size_t offset,
				 bool takes_rows)
{
	AggregateCall call = aggregate_recognise(expression);
	Aggregate *aggregate = palloc0(call.methods->size);

	*aggregate =
		(Aggregate){.call = call, .offset = offset, .states = states, .evaluator = evaluator};
	if (call.aggref != NULL)
		check_aggregate_privileges(call.aggref->aggfnoid);
	if (call.aggref != NULL && takes_rows)
		aggregate->filter = filter_create(evaluator, make_ands_implicit(call.aggref->aggfilter));
	call.methods->create(aggregate, takes_rows);
	return aggregate;
}

const Selection *
load_values(Operand *operand, const Selection *selection, Selection *space)
{
	operand_load(operand, selection);

	const Vector *vector = operand->vector;

	if (vector == NULL || !vector->has_nulls)
		return selection;
	selection_copy(space, selection);
	selection_drop_nulls(space, vector);
	return space;
}
