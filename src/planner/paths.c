/*
 * paths.c
 *		The shapes of plan that HllAggregate offers.
 *
 * One node can do everything. With workers, to find the finest groups of grouping sets only once,
 * or to count distinct values exactly, one node gives partial states and another combines them.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/planmain.h"
#include "optimizer/planner.h"
#include "optimizer/tlist.h"

#include "pg/compat.h"
#include "planner/costs.h"
#include "planner/feed.h"
#include "planner/groups.h"
#include "planner/paths.h"
#include "scan/aggregates/support.h"
#include "scan/node.h"

/* Finding the finest groups first pays if they have at least this many rows each. */
#define ROWS_PER_FINEST_GROUP 50

#define FEW_ROWS 1000

typedef struct AggregatePath
{
	CustomPath base;
	AggregatePlan plan;
	List *having;
} AggregatePath;

/* How an aggregate runs depends on its support functions, so a change to one must replan. */
static void
depend_on_support(PlannerInfo *root, List *aggregates)
{
	Oid functions[SUPPORT_ROLES];
	ListCell *cell;

	foreach (cell, aggregates)
	{
		if (!IsA(lfirst(cell), Aggref))
			continue;
		find_support_functions(lfirst_node(Aggref, cell)->aggfnoid, functions);
		for (int role = 0; role < SUPPORT_ROLES; role++)
			record_plan_function_dependency(root, functions[role]);
	}
}

/* The first child is the outer plan, since Citus looks for its own nodes only there. */
static Plan *
create_aggregate_plan(PlannerInfo *root, RelOptInfo *relation, CustomPath *base, List *targets,
					  List *restrictions, List *children)
{
	const AggregatePath *path = (const AggregatePath *) base;
	CustomScan *plan = makeNode(CustomScan);

	plan->methods = &aggregate_methods;
	plan->flags = base->flags;
	plan->scan.plan.targetlist = targets;
	plan->scan.plan.qual = ordered_conditions(root, path->having);
	outerPlan(plan) = linitial(children);
	plan->custom_plans = list_copy_tail(children, 1);
	plan_write(&path->plan, plan);
	depend_on_support(root, path->plan.aggregates);
	return &plan->scan.plan;
}

static const CustomPathMethods path_methods = {.CustomName = AGGREGATE_NAME,
											   .PlanCustomPath = create_aggregate_plan};

static AggregatePath *
new_path(const Request *request, List *children)
{
	AggregatePath *path = (AggregatePath *) newNode(sizeof(AggregatePath), T_CustomPath);
	ListCell *cell;

	path->base.methods = &path_methods;
	path->base.flags = CUSTOMPATH_SUPPORT_PROJECTION;
	path->base.custom_paths = children;
	path->base.path.pathtype = T_CustomScan;
	path->base.path.parent = request->output;
	path->base.path.parallel_safe = request->output->consider_parallel;
	foreach (cell, children)
	{
		const Path *child = lfirst(cell);

		path->base.path.parallel_safe &= child->parallel_safe;
		INHERIT_DISABLED_NODES(&path->base.path, child);
	}
	path->plan.equalities = request->equalities;
	path->plan.sets = request->sets;
	return path;
}

/* EXPLAIN cannot name the fields of an anonymous record that a plan below ours has computed. */
static bool
reads_anonymous_record(List *columns)
{
	List *variables = pull_var_clause((Node *) columns, PVC_RECURSE_PLACEHOLDERS);
	ListCell *cell;

	foreach (cell, list_concat(variables, columns))
	{
		Node *value = lfirst(cell);
		bool is_whole_row = IsA(value, Var) && ((Var *) value)->varattno == InvalidAttrNumber;

		if (exprType(value) == RECORDOID && !is_whole_row)
			return true;
	}
	return false;
}

static bool
bind_plan(const Feed *feed, AggregatePlan *plan)
{
	bool is_bound = bind_to_columns(feed, &plan->conditions) &&
					bind_to_columns(feed, &plan->keys) && bind_to_columns(feed, &plan->aggregates);
	ListCell *cell;

	foreach (cell, plan->joins)
	{
		JoinPlan *join = lfirst(cell);

		is_bound = is_bound && bind_to_columns(feed, &join->keys) &&
				   bind_to_columns(feed, &join->conditions) &&
				   bind_to_columns(feed, &join->afterwards);
	}
	return is_bound;
}

/* The node that reads the query's rows, as yet without outputs or costs; or NULL. */
static AggregatePath *
path_over_rows(const Request *request, bool is_partial, List **examined, Feed **chosen)
{
	Demand demand = {.request = request,
					 .expressions = list_concat_copy(request->keys, request->aggregates),
					 .is_partial = is_partial,
					 .examined = examined};

	/* A value that PostgreSQL computes in a join exists only if that join stays PostgreSQL's. */
	for (int takes_joins = IS_JOIN_REL(request->input); takes_joins >= 0; takes_joins--)
	{
		demand.takes_joins = takes_joins;

		Feed *feed = feed_of_relation(&demand, request->input);

		if (feed == NULL || !(feed->has_summaries || request_has_sketch(request)) ||
			reads_anonymous_record(feed->columns))
			break;

		AggregatePath *path = new_path(request, lcons(feed->outer, feed->inners));

		path->plan.columns = feed->columns;
		path->plan.conditions = feed->conditions;
		path->plan.joins = feed->joins;
		path->plan.takes_entries = feed->has_summaries;
		path->plan.keys = request->keys;
		path->plan.aggregates = request->aggregates;
		*chosen = feed;
		if (bind_plan(feed, &path->plan))
			return path;
	}
	return NULL;
}

/* A name for the set's number, under which it passes through a Gather. */
static List *
set_number_column(const Request *request)
{
	GroupingFunc *number = makeNode(GroupingFunc);

	number->args = request->keys;
	number->location = -1;
	return list_make1(number);
}

static List *
partial_outputs(List *aggregates)
{
	List *outputs = copyObject(aggregates);
	ListCell *cell;

	foreach (cell, outputs)
	{
		Aggref *aggref = lfirst(cell);

		if (!IsA(aggref, Aggref))
			continue;
		aggref->aggsplit = AGGSPLIT_INITIAL_SERIAL;
		aggref->aggtype = BYTEAOID;
		aggref->aggcollid = InvalidOid;
	}
	return outputs;
}

static void
give_states(const Request *request, AggregatePath *path, bool divides)
{
	AggregatePlan *plan = &path->plan;
	PathTarget *target = create_empty_pathtarget();

	plan->gives_states = true;
	plan->outputs = list_copy(request->keys);
	if (divides)
	{
		List *numbers = NIL;

		for (int set = 0; set < list_length(request->sets); set++)
			numbers = lappend_int(numbers, set);
		plan->groupings = list_make1(numbers);
		plan->outputs = list_concat(plan->outputs, set_number_column(request));
	}
	else
		plan->sets = set_of_all_keys(request);
	plan->outputs = list_concat(plan->outputs, partial_outputs(request->aggregates));
	target->exprs = plan->outputs;
	path->base.path.pathtarget = set_pathtarget_cost_width(request->root, target);
}

static void
give_results(const Request *request, AggregatePath *path)
{
	AggregatePlan *plan = &path->plan;

	plan->outputs = list_concat(list_concat_copy(request->key_outputs, request->groupings),
								request->aggregate_outputs);
	plan->groupings = request->grouping_values;
	plan->totals_no_rows = request->totals_no_rows;
	path->having = request->having;
	path->base.path.pathtarget = request->output->reltarget;
	cost_results(request, &path->base.path);
	add_path(request->output, &path->base.path);
}

static void
add_combining_path(const Request *request, Path *states, bool is_divided, double groups)
{
	AggregatePath *path = new_path(request, list_make1(states));
	AggregatePlan *plan = &path->plan;
	int key_count = list_length(request->keys) + is_divided;

	plan->takes_states = true;
	plan->columns = states->pathtarget->exprs;
	plan->aggregates = request->aggregates;
	for (int column = 1; column <= key_count; column++)
		plan->keys = lappend(plan->keys, column_reference(plan->columns, column));
	cost_combining(request, &path->base.path, states, is_divided, groups);
	give_results(request, path);
}

/*
 * Where the input is dear or expected to be tiny, add_path() would call it a draw and prefer a
 * sorted plan, which is far slower if the rows prove many. Sorting first pays only if the result
 * must be sorted and is nearly as large. A plan that needs no sort returns its first group early,
 * and stays.
 */
static void
drop_sorting_paths(const Request *request, double groups)
{
	double rows = request->input->rows;
	ListCell *cell;

	if (request->keys == NIL ||
		(request->root->sort_pathkeys != NIL && rows > FEW_ROWS && groups > rows / 2))
		return;
	foreach (cell, request->output->pathlist)
		if (((Path *) lfirst(cell))->startup_cost >=
			request->input->cheapest_total_path->total_cost / 2)
			request->output->pathlist = foreach_delete_current(request->output->pathlist, cell);
}

static void
add_paths(const Request *request, bool is_partial, List **examined)
{
	Feed *feed;
	AggregatePath *path = path_over_rows(request, is_partial, examined, &feed);

	if (path == NULL || (is_partial && !path->base.path.parallel_safe))
		return;

	Path *base = &path->base.path;
	double groups = estimate_groups(request, request->sets, request->input->rows);
	bool has_sets = list_length(request->sets) > 1;
	double finest = has_sets
						? estimate_groups(request, set_of_all_keys(request), request->input->rows)
						: groups;
	bool finest_first =
		has_sets && request->can_combine && finest * ROWS_PER_FINEST_GROUP <= feed->rows;
	bool divides = has_sets && !finest_first;

	if (takes_too_many_passes(request, groups))
		return;
	if (!is_partial)
		drop_sorting_paths(request, groups);
	cost_grouping(request, base, feed, divides, divides ? groups : finest);
	if (!is_partial && !finest_first)
	{
		give_results(request, path);
		return;
	}
	give_states(request, path, divides);
	if (is_partial)
	{
		int workers = feed->outer->parallel_workers;
		double rows = base->rows * (workers + parallel_leader_participation);

		/* Only so do the workers get shared memory, in which to report what they used. */
		base->parallel_aware = true;
		base->parallel_workers = workers;
		base = (Path *) create_gather_path(request->root, request->output, base, base->pathtarget,
										   NULL, &rows);
	}
	add_combining_path(request, base, divides, groups);
}

/* The first node must give each of its groups exactly once, so there are no workers. */
static void
add_distinct_counting_path(const Request *request, List **examined)
{
	const Request *finer = request_by_counted_value(request);
	double finest = estimate_groups(finer, finer->sets, request->input->rows);
	Feed *feed;

	if (finest * ROWS_PER_FINEST_GROUP > request->input->rows)
		return;

	AggregatePath *path = path_over_rows(finer, false, examined, &feed);

	if (path == NULL)
		return;

	double groups = estimate_groups(request, request->sets, request->input->rows);

	drop_sorting_paths(request, groups);
	cost_grouping(finer, &path->base.path, feed, false, finest);
	give_states(finer, path, false);
	add_combining_path(request, &path->base.path, false, groups);
}

void
add_aggregate_paths(const Request *request)
{
	List *examined = NIL;

	if (request->counted != NULL)
	{
		add_distinct_counting_path(request, &examined);
		return;
	}
	add_paths(request, false, &examined);
	if (request->can_combine && request->output->consider_parallel &&
		max_parallel_workers_per_gather > 0)
		add_paths(request, true, &examined);
}
