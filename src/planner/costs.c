/*
 * costs.c
 *		Pages cost what they cost a sequential scan, and so does whatever the evaluator runs. The
 *		saving is in the work for each row that is done in batches instead.
 *
 * Only speed depends on these figures. The node keeps to its memory whatever they say.
 */
#include "postgres.h"

#include <math.h>

#include "access/amapi.h"
#include "catalog/pg_am.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/prep.h"
#include "utils/spccache.h"

#include "planner/costs.h"
#include "scan/aggregates/aggregate.h"

/* The share of a row's or an operator's usual cost that is left in a batch. */
#define BATCH_SHARE 0.25

/* What an Append charges for a row, as a share of cpu_tuple_cost. */
#define APPEND_SHARE 0.5

/* In rows of a stock plan: what starting the node takes, and what repays planning it as well. */
#define SETUP_ROWS 50
#define FEWEST_ROWS 500

/* In operators: uniting a stored sketch, writing or reading a partial state, spilling a row. */
#define UNION_OPERATORS 2
#define STATE_OPERATORS 6
#define SPILL_OPERATORS 2

/* What uniting a sketch gets through in the time of one operator. */
#define BYTES_PER_OPERATOR 32

/* What finding a row through an index is underpriced by, in rows. */
#define INDEX_ROW_TUPLES 4

/* About what a spilled row takes. */
#define SPILL_BYTES 24

/* Starting one more pass over spilled rows takes as long as sorting this many. */
#define ROWS_PER_PASS 16

bool
input_is_too_small(const Path *cheapest_input)
{
	return cheapest_input->total_cost < FEWEST_ROWS * cpu_tuple_cost;
}

double
process_count(int workers)
{
	return workers +
		   (workers == 0 || parallel_leader_participation ? Max(1 - 0.3 * workers, 0) : 0);
}

Cost
cost_of_gathering(double rows)
{
	return rows * cpu_operator_cost * BATCH_SHARE;
}

/* For one row. */
static Cost
cost_of_expressions(PlannerInfo *root, List *expressions)
{
	Cost total = 0;
	ListCell *cell;

	foreach (cell, expressions)
	{
		QualCost cost;

		cost_qual_eval_node(&cost, lfirst(cell), root);
		if (cost.per_tuple > 0)
			total += cost.per_tuple * (operand_is_batched(lfirst(cell)) ? BATCH_SHARE : 1);
	}
	return total;
}

Cost
cost_of_page_row(PlannerInfo *root, List *conditions)
{
	return cpu_tuple_cost * BATCH_SHARE + cost_of_expressions(root, conditions);
}

void
cost_heap_leaf(Path *path, Cost per_row)
{
	const RelOptInfo *table = path->parent;
	double page_cost;

	get_tablespace_page_costs(table->reltablespace, NULL, &page_cost);
	path->rows = clamp_row_est(table->tuples / process_count(path->parallel_workers));
	path->startup_cost = table->baserestrictcost.startup;
	path->total_cost = path->startup_cost + page_cost * table->pages + per_row * path->rows;
}

/* The share of a table's pages that hold the rows which a bitmap names. */
static double
share_of_pages(PlannerInfo *root, Path *bitmap, double selectivity)
{
	const RelOptInfo *table = bitmap->parent;
	double scattered = -expm1(-selectivity * table->tuples / Max(table->pages, 1));
	double correlation = 0;

	if (IsA(bitmap, IndexPath))
	{
		Cost startup, total;
		Selectivity unused;
		double index_pages;

		((amcostestimate_function) ((IndexPath *) bitmap)->indexinfo->amcostestimate)(
			root, (IndexPath *) bitmap, 1, &startup, &total, &unused, &correlation, &index_pages);
	}
	return scattered + correlation * correlation * (selectivity - scattered);
}

static bool
fits_in_cache(const RelOptInfo *table)
{
	return table->pages <= (BlockNumber) effective_cache_size;
}

/*
 * PostgreSQL prices a page as if it came from disk. Where a table fits in the cache, finding a row
 * through an index takes about twice as long as testing it on its page.
 */
Cost
cost_of_index_rows(const RelOptInfo *table, const Path *stock)
{
	const Path *index =
		IsA(stock, BitmapHeapPath) ? ((const BitmapHeapPath *) stock)->bitmapqual : stock;

	if (!fits_in_cache(table) ||
		(IsA(index, IndexPath) && ((const IndexPath *) index)->indexinfo->relam == BRIN_AM_OID))
		return 0;
	return table->rows * INDEX_ROW_TUPLES * cpu_tuple_cost;
}

/* Of the pages that an index-only scan is spared, priced as a bitmap heap scan prices them. */
static Cost
cost_of_visible_pages(const RelOptInfo *table, double share)
{
	double random, sequential;

	get_tablespace_page_costs(table->reltablespace, &random, &sequential);
	return table->pages * share * table->allvisfrac *
		   (random - (random - sequential) * sqrt(share));
}

/* The pages cost what they cost `stock`, but every row on them is tested. */
void
cost_bitmap_leaf(PlannerInfo *root, Path *path, const Path *stock, Path *bitmap, Cost per_row)
{
	const RelOptInfo *table = path->parent;
	Cost bitmap_cost;
	Selectivity selectivity;

	cost_bitmap_tree_node(bitmap, &bitmap_cost, &selectivity);

	Cost stock_rows = selectivity * table->tuples * cpu_tuple_cost;
	double share = share_of_pages(root, bitmap, selectivity);

	path->rows = clamp_row_est(table->tuples * share);
	path->startup_cost = bitmap_cost;
	path->total_cost = Max(stock->total_cost - stock_rows, bitmap_cost) + per_row * path->rows;
	if (stock->pathtype == T_IndexOnlyScan && !fits_in_cache(table))
		path->total_cost += cost_of_visible_pages(table, share);
}

void
discount_append(Path *append)
{
	List *members = ((AppendPath *) append)->subpaths;
	double rows = 0;
	double leaf_rows = 0;
	ListCell *cell;

	foreach (cell, list_length(members) > 1 ? members : NIL)
	{
		rows += ((Path *) lfirst(cell))->rows;
		leaf_rows += IsA(lfirst(cell), CustomPath) ? ((Path *) lfirst(cell))->rows : 0;
	}
	append->total_cost -= cpu_tuple_cost * APPEND_SHARE * append->rows * leaf_rows / Max(rows, 1);
}

/* Of the share of some rows that would be spilled, if their table wants this much memory. */
static Cost
cost_of_spilling(double rows, double bytes)
{
	double share = 1 - Min((double) get_hash_memory_limit() / Max(bytes, 1), 1);

	return rows * share *
		   (SPILL_OPERATORS * cpu_operator_cost + 2 * seq_page_cost * SPILL_BYTES / BLCKSZ);
}

Cost
cost_of_join(PlannerInfo *root, const JoinPlan *join, const Path *inner, double outer_rows,
			 double rows)
{
	Cost per_key = list_length(join->keys) * cpu_operator_cost * BATCH_SHARE;
	double bytes = inner->rows * (double) groups_bytes_each(2, inner->pathtarget->width);

	return inner->total_cost + inner->rows * (cpu_tuple_cost + per_key) +
		   outer_rows * (per_key + cost_of_expressions(root, join->keys)) +
		   rows * cost_of_expressions(root, list_concat_copy(join->conditions, join->afterwards)) +
		   cost_of_spilling(inner->rows + outer_rows, bytes);
}

static bool
unites(const AggregateCall *call)
{
	return call->sketch.kind != NULL && call->sketch.kind->input == INPUT_SKETCH;
}

/* Of adding one row to its group. */
static Cost
cost_of_aggregates(const Request *request)
{
	Cost total = 0;
	ListCell *cell;

	foreach (cell, request->calls)
	{
		const AggregateCall *call = lfirst(cell);

		total += cpu_operator_cost * (unites(call) ? UNION_OPERATORS : 1) * BATCH_SHARE +
				 cost_of_expressions(request->root, call->arguments);
		if (call->aggref != NULL)
			total +=
				cost_of_expressions(request->root, make_ands_implicit(call->aggref->aggfilter));
	}
	return total;
}

static double
table_bytes(const Request *request, double groups, double rows)
{
	double bytes = (double) groups_bytes_each(1 + 2 * list_length(request->keys), 0);
	ListCell *cell;

	foreach (cell, request->calls)
	{
		const AggregateCall *call = lfirst(cell);

		bytes += (double) call->state_size +
				 (call->sketch.kind != NULL ? sketch_call_bytes(&call->sketch, rows / groups) : 0);
	}
	return bytes * groups;
}

/* Where states cannot be spilled, a pass takes only as many groups as fit at their largest. */
bool
takes_too_many_passes(const Request *request, double groups)
{
	if (request->can_combine || request->keys == NIL)
		return false;

	double passes = table_bytes(request, groups, INFINITY) / (double) get_hash_memory_limit();

	return (fmin(passes, groups) - 1) * ROWS_PER_PASS > request->input->rows;
}

static void
cost_table(const Request *request, Path *path, Cost input, double rows, Cost per_row, double groups)
{
	per_row += list_length(request->keys) * cpu_operator_cost * BATCH_SHARE;
	path->rows = clamp_row_est(Min(groups, rows));
	path->startup_cost = SETUP_ROWS * cpu_tuple_cost + input + rows * per_row +
						 cost_of_spilling(rows, table_bytes(request, path->rows, rows));
	path->total_cost = path->startup_cost + path->rows * cpu_tuple_cost * BATCH_SHARE;
}

/*
 * PostgreSQL prices a union as one call, however large the sketch. Charging for its bytes would
 * make the stock plan seem the cheaper, so a parallel plan is credited with the work that it shares
 * out.
 */
static void
credit_shared_unions(const Request *request, Path *path, const Feed *feed)
{
	double other_rows = feed->rows * (process_count(feed->outer->parallel_workers) - 1);
	Cost per_row = cpu_operator_cost * feed->outer->pathtarget->width / BYTES_PER_OPERATOR;
	Cost credit = 0;
	ListCell *cell;

	foreach (cell, request->calls)
		if (unites(lfirst(cell)))
			credit = Min(other_rows * per_row, path->startup_cost / 2);
	path->startup_cost -= credit;
	path->total_cost -= credit;
}

void
cost_grouping(const Request *request, Path *path, const Feed *feed, bool divides, double groups)
{
	Cost keys = feed->rows * cost_of_expressions(request->root, request->keys);

	cost_table(request, path, feed->cost + keys,
			   feed->rows * (divides ? list_length(request->sets) : 1), cost_of_aggregates(request),
			   groups);
	credit_shared_unions(request, path, feed);
}

void
cost_combining(const Request *request, Path *path, const Path *states, bool is_divided,
			   double groups)
{
	Cost per_state = list_length(request->calls) * STATE_OPERATORS * cpu_operator_cost;

	cost_table(request, path, states->total_cost + states->rows * per_state,
			   states->rows * (is_divided ? 1 : list_length(request->sets)), per_state, groups);
}

void
cost_results(const Request *request, Path *path)
{
	AggClauseCosts aggregates = {0};
	QualCost having;

	get_agg_clause_costs(request->root, AGGSPLIT_SIMPLE, &aggregates);
	cost_qual_eval(&having, request->having, request->root);

	Cost startup = having.startup + path->pathtarget->cost.startup;

	path->startup_cost += startup;
	path->total_cost += startup + path->rows * (aggregates.finalCost.per_tuple + having.per_tuple);
	path->rows = clamp_row_est(
		path->rows * clauselist_selectivity(request->root, request->having, 0, JOIN_INNER, NULL));
	path->total_cost += path->rows * path->pathtarget->cost.per_tuple;
}
