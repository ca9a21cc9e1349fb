/*
 * aggregate.h
 *		An aggregate over batches: a sketch, a total that has a loop of its own, or any other.
 *
 * A state is all zeros before its first row. Its partial form travels from workers and through
 * spill files, and is read only by this code: a bytea, or NULL for a state of no rows.
 *
 * A column that is not grouped by, such as one that depends on a grouped primary key, counts as an
 * aggregate for its first value. Its partial form is that value, so it has none for "not yet set".
 * First values therefore come before all other aggregates, and nothing is spilled between them.
 */
#ifndef HLL_SCAN_AGGREGATE_H
#define HLL_SCAN_AGGREGATE_H

#include "agg/call.h"
#include "scan/expr/filter.h"
#include "scan/groups.h"

typedef struct Aggregate Aggregate;

/* They run in memory that is soon reset. `state` is the aggregate's own part of a group's. */
typedef struct AggregateMethods
{
	size_t size; /* of the struct that extends Aggregate */
	void (*create)(Aggregate *aggregate, bool takes_rows);
	void (*advance)(Aggregate *aggregate, const Selection *selection, const RowGroups *groups);
	void (*combine)(Aggregate *aggregate, void *state, NullableDatum partial);
	NullableDatum (*partial)(Aggregate *aggregate, void *state);
	NullableDatum (*result)(Aggregate *aggregate, void *state);
	void (*rescan)(Aggregate *aggregate); /* may be NULL */

	/* May be NULL. Says that an index's entries will come, and may change the state's size. */
	void (*expect_entries)(Aggregate *aggregate);
} AggregateMethods;

/* What the planner and the executor both need to know about a call. */
typedef struct AggregateCall
{
	Expr *expression;
	const Aggref *aggref; /* NULL for a first value */
	const AggregateMethods *methods;
	size_t state_size;
	bool can_combine;
	bool may_grow;	 /* as far as its input takes it, like the state of array_agg() or of a union */
	List *arguments; /* the expressions that are computed for each row that passes FILTER */
	SketchCall sketch; /* its kind is NULL for any other aggregate */
} AggregateCall;

/* Where states allocate. Its owner can empty it between any two rows, by spilling the states. */
typedef struct StateMemory
{
	ExprContext *context; /* its per-tuple memory is the one */
	size_t ceiling;
	void (*relieve)(void *owner);
	void *owner;
} StateMemory;

struct Aggregate
{
	AggregateCall call;
	size_t offset; /* of its state within a group's */
	size_t reach;  /* the most that a state allocates, or 0 if that is small or unknown */
	StateMemory states;
	Evaluator *evaluator;
	List *filter;
};

/* Takes any expression but an aggregate that needs sorted input. */
extern AggregateCall aggregate_recognise(Expr *expression);

/* Without `takes_rows`, it only combines partial states, and its arguments are never computed. */
extern Aggregate *aggregate_create(Expr *expression, Evaluator *evaluator, StateMemory states,
								   size_t offset, bool takes_rows);

static inline void *
aggregate_state(const Aggregate *aggregate, char *states)
{
	return states + aggregate->offset;
}

static inline MemoryContext
aggregate_memory(const Aggregate *aggregate)
{
	return aggregate->states.context->ecxt_per_tuple_memory;
}

/* Call between rows that may have allocated more than `reach`. It may zero every state. */
static inline void
aggregate_check_memory(const Aggregate *aggregate)
{
	if (unlikely(aggregate_memory(aggregate)->mem_allocated > aggregate->states.ceiling))
		aggregate->states.relieve(aggregate->states.owner);
}

/* Each of these fills in the call if the aggregate is of its sort. The last takes any. */
extern bool recognise_sketch(AggregateCall *call);
extern bool recognise_total(AggregateCall *call);
extern void recognise_generic(AggregateCall *call);

/* The partial form of a generic aggregate's state that is not internal, such as max()'s value. */
extern NullableDatum generic_partial(Datum state, bool by_value, int length);

/* Loads an operand, and gives the selected rows where it is not NULL: `selection` or `space`. */
extern const Selection *load_values(Operand *operand, const Selection *selection, Selection *space);

static inline NullableDatum
datum_or_null(Datum value, bool is_null)
{
	return (NullableDatum){is_null ? 0 : value, is_null};
}

#endif
