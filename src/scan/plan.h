/*
 * plan.h
 *		What the planner tells an HllAggregate node.
 */
#ifndef HLL_SCAN_PLAN_H
#define HLL_SCAN_PLAN_H

#include "nodes/plannodes.h"

typedef struct JoinPlan
{
	JoinType type;	  /* inner, left, right, semi or anti; the batch is the outer side */
	List *keys;		  /* on the outer side */
	List *equalities; /* the Oid of each key's operator */
	List *collations; /* and of its collation */
	int column_count; /* that the inner plan adds to the batch. It gives its keys before them. */
	List *conditions; /* that a pair must meet to match */
	List *afterwards; /* conditions on the join's result */
} JoinPlan;

/*
 * The outer plan gives the first `columns`, and each join adds more. In every other expression here
 * but `outputs`, a Var stands for the column of that number.
 */
typedef struct AggregatePlan
{
	List *columns;
	List *conditions; /* for the rows of leaves, in the order that security demands */
	List *joins;
	List *keys;
	List *equalities;
	List *aggregates;

	/*
	 * Each grouping set is an integer with a bit for each key that it has. If there are several,
	 * the set's number is one more key, which `keys` has too if the input is divided already.
	 */
	List *sets;
	bool totals_no_rows; /* a set without keys has a group even if there is no row */

	bool takes_states; /* the last columns are a partial state for each aggregate */
	bool gives_states;
	bool takes_entries; /* some leaf reads a sketch index */

	/* The keys, the `groupings` and the aggregates, as the plan above knows them. */
	List *outputs;
	List *groupings; /* each an integer for each set */
} AggregatePlan;

static inline int
plan_key_count(const AggregatePlan *plan)
{
	return list_length(plan->equalities);
}

/* The Var for a column. */
extern Var *column_reference(List *columns, int number);

/* The numbers of the columns that expressions read. */
extern Bitmapset *columns_read(Node *expressions);

extern void plan_write(const AggregatePlan *plan, CustomScan *node);

/* For EXPLAIN, a Var refers to the node's custom_scan_tlist instead. */
extern AggregatePlan *plan_read(const CustomScan *node, bool for_explain);

#endif
