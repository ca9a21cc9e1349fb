/*
 * costs.h
 *		What an HllAggregate and its leaves cost, and how many rows they give.
 */
#ifndef HLL_PLANNER_COSTS_H
#define HLL_PLANNER_COSTS_H

#include "planner/feed.h"

/* Whether it takes longer to plan and set up the node than it could save over this path. */
extern bool input_is_too_small(const Path *cheapest_input);

/* Whether sorting the rows would be quicker than starting all the passes over them. */
extern bool takes_too_many_passes(const Request *request, double groups);

/* From PostgreSQL 18, the enable_ settings count a path's disabled nodes, and add no cost. */
#if PG_VERSION_NUM >= 180000
#define DISABLED_NODES(path) ((path)->disabled_nodes)
#define INHERIT_DISABLED_NODES(path, child) ((path)->disabled_nodes += (child)->disabled_nodes)
#else
#define DISABLED_NODES(path) 0
#define INHERIT_DISABLED_NODES(path, child) ((void) 0)
#endif

/* The processes that share a scan, counted as PostgreSQL does: a busy leader does less. */
extern double process_count(int workers);

/* Of gathering a plan's rows into batches. */
extern Cost cost_of_gathering(double rows);

/* Of taking one row from a page and testing it. */
extern Cost cost_of_page_row(PlannerInfo *root, List *conditions);

/* What a scan through an index costs beyond PostgreSQL's price, next to a scan of our own. */
extern Cost cost_of_index_rows(const RelOptInfo *table, const Path *stock);

extern Cost cost_of_join(PlannerInfo *root, const JoinPlan *join, const Path *inner,
						 double outer_rows, double rows);

/* These set a path's rows and costs. `stock` is PostgreSQL's own scan through the same index. */
extern void cost_heap_leaf(Path *path, Cost per_row);
extern void cost_bitmap_leaf(PlannerInfo *root, Path *path, const Path *stock, Path *bitmap,
							 Cost per_row);
extern void cost_grouping(const Request *request, Path *path, const Feed *feed, bool divides,
						  double groups);
extern void cost_combining(const Request *request, Path *path, const Path *states, bool is_divided,
						   double groups);

/* Adds the final functions, HAVING and the select list. */
extern void cost_results(const Request *request, Path *path);

/* Takes back what an Append charged for the rows of leaves, which never pass through it. */
extern void discount_append(Path *append);

#endif
