/*
 * feed.h
 *		The plans below an HllAggregate, and the conditions and joins that it takes over from them.
 */
#ifndef HLL_PLANNER_FEED_H
#define HLL_PLANNER_FEED_H

#include "planner/request.h"
#include "scan/plan.h"

/* As in an AggregatePlan, but the expressions are still the query's own. */
typedef struct Feed
{
	Path *outer;
	List *inners; /* a Path for each join */
	List *columns;
	List *conditions;
	List *joins;

	/* For each process, up to the grouping */
	double rows;
	Cost cost;

	bool has_summaries;
	double share_saved; /* of the rows, since entries of a sketch index stand for them */
} Feed;

/* What a feed is wanted for. */
typedef struct Demand
{
	const Request *request;
	List *expressions; /* all that is computed from the relation's rows */
	List *joined;	   /* the keys and conditions of the joins that the rows go through */
	bool is_partial;   /* each process is to get a share of the rows */
	bool takes_joins;
	List **examined; /* what leaves.c has worked out for the request so far */
} Demand;

/* The cheapest feed of a relation's rows, or NULL if there is none. */
extern Feed *feed_of_relation(const Demand *demand, RelOptInfo *relation);

/* Each gives NULL where it does not apply. */
extern Feed *feed_of_leaves(const Demand *demand, RelOptInfo *relation);
extern Feed *feed_of_join(const Demand *demand, RelOptInfo *relation);

/* Less the projection that computes the keys, which the node does in batches. May take NULL. */
extern Path *without_projection(Path *path);

/* The Vars and placeholders that expressions read, each once. */
extern List *inputs_of(List *expressions);

/* The number of the column that has an expression's value, from 1; or 0. */
extern int find_column(List *columns, Node *expression);

/* Takes clauses or RestrictInfos. Gives the clauses, cheapest first as far as security allows. */
extern List *ordered_conditions(PlannerInfo *root, List *conditions);

/* Rewrites expressions over the columns. Returns false if they read something else. */
extern bool bind_to_columns(const Feed *feed, List **expressions);

#endif
