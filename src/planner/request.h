/*
 * request.h
 *		What a query asks of its aggregation, in the terms of an HllAggregate.
 */
#ifndef HLL_PLANNER_REQUEST_H
#define HLL_PLANNER_REQUEST_H

#include "nodes/pathnodes.h"

typedef struct Request
{
	PlannerInfo *root;
	RelOptInfo *input;
	RelOptInfo *output;
	List *having;

	List *keys;		   /* as they are computed from the input */
	List *key_outputs; /* as the select list has them */
	List *equalities;
	List *sets; /* as in an AggregatePlan */
	bool totals_no_rows;
	List *groupings; /* calls of GROUPING() */
	List *grouping_values;

	/* The columns that are not grouped by, and then the Aggrefs. */
	List *aggregates;
	List *aggregate_outputs;
	List *calls; /* an AggregateCall for each */
	bool can_combine;

	List *volatiles; /* the keys, arguments and FILTERs that the plan below must compute */

	Expr *counted; /* the argument of an exact count(DISTINCT), or NULL */
	Oid counted_equality;
} Request;

/* As a list of one set. */
static inline List *
set_of_all_keys(const Request *request)
{
	return list_make1_int((int) ((1U << list_length(request->keys)) - 1));
}

/* NULL if the node cannot compute it. */
extern Request *request_of_query(PlannerInfo *root, RelOptInfo *input, RelOptInfo *output,
								 List *having);

/* The same with the counted value as one more key, so that each group adds 1 to its count. */
extern Request *request_by_counted_value(const Request *request);

/* Whether one of the aggregates builds or unites sketches. */
extern bool request_has_sketch(const Request *request);

#endif
