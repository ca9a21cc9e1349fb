/*
 * request.c
 *		Finds the keys, the grouping sets and the aggregates of a query.
 */
#include "postgres.h"

#include "catalog/pg_aggregate.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/tlist.h"
#include "rewrite/rewriteManip.h"
#include "utils/fmgroids.h"

#include "pg/compat.h"
#include "planner/request.h"
#include "scan/aggregates/aggregate.h"

/* From PostgreSQL 18, a key that grouping sets can make NULL is marked so above the grouping. */
static List *
as_input(PlannerInfo *root, List *expressions)
{
#if PG_VERSION_NUM >= 180000
	if (root->parse->hasGroupRTE && root->parse->groupingSets != NIL)
		return (List *) remove_nulling_relids((Node *) expressions,
											  bms_make_singleton(root->group_rtindex), NULL);
#endif
	return expressions;
}

static int
key_number(PlannerInfo *root, Index reference)
{
	ListCell *cell;

	foreach (cell, GROUP_CLAUSE(root))
		if (lfirst_node(SortGroupClause, cell)->tleSortGroupRef == reference)
			return foreach_current_index(cell);
	return -1;
}

static bool
find_keys(Request *request)
{
	PlannerInfo *root = request->root;
	ListCell *cell;

	/* A set is a positive integer, and its number is one more key. */
	if (list_length(GROUP_CLAUSE(root)) > MAX_KEYS - 2 || !grouping_is_hashable(GROUP_CLAUSE(root)))
		return false;
	foreach (cell, GROUP_CLAUSE(root))
	{
		SortGroupClause *clause = lfirst(cell);
		Node *key = get_sortgroupclause_expr(clause, root->processed_tlist);

		/* The select list finds a key by its expression, and would miss that a set lacks it. */
		if (root->parse->groupingSets != NIL &&
			(IsA(key, Const) || list_member(request->key_outputs, key)))
			return false;
		request->key_outputs = lappend(request->key_outputs, key);
		request->equalities = lappend_oid(request->equalities, clause->eqop);
	}
	request->keys = as_input(root, request->key_outputs);
	return true;
}

/* By now the planner has expanded the sets into lists of references. */
static void
find_sets(Request *request)
{
	const Query *query = request->root->parse;
	ListCell *set, *member;

	request->totals_no_rows = query->groupingSets != NIL || query->groupClause == NIL;
	if (query->groupingSets == NIL)
		request->sets = set_of_all_keys(request);
	foreach (set, query->groupingSets)
	{
		int keys = 0;

		foreach (member, (List *) lfirst(set))
			keys |= 1 << key_number(request->root, lfirst_int(member));
		request->sets = lappend_int(request->sets, keys);
	}
}

/* GROUPING() has a bit for each argument that the set lacks, the last argument's lowest. */
static List *
values_of_grouping(const Request *request, const GroupingFunc *call)
{
	bool has_sets = request->root->parse->groupingSets != NIL;
	List *values = NIL;
	ListCell *set, *reference;

	foreach (set, request->sets)
	{
		int value = 0;

		foreach (reference, has_sets ? call->refs : NIL)
			value = value << 1 |
					(~lfirst_int(set) >> key_number(request->root, lfirst_int(reference)) & 1);
		values = lappend_int(values, value);
	}
	return values;
}

static bool
collect_outputs(Node *node, void *context)
{
	Request *request = context;

	if (node == NULL || list_member(request->key_outputs, node) ||
		list_member(request->groupings, node))
		return false;
	if (IsA(node, GroupingFunc))
	{
		request->groupings = lappend(request->groupings, node);
		request->grouping_values =
			lappend(request->grouping_values, values_of_grouping(request, (GroupingFunc *) node));
	}
	else if (IsA(node, Aggref))
		request->aggregate_outputs = list_append_unique(request->aggregate_outputs, node);
	else if (!IsA(node, Var) && !IsA(node, PlaceHolderVar))
		return expression_tree_walker(node, collect_outputs, context);
	else if (!list_member(request->aggregate_outputs, node))
		request->aggregate_outputs = lcons(node, request->aggregate_outputs);
	return false;
}

static bool
needs_sorted_input(const AggregateCall *call)
{
	const Aggref *aggref = call->aggref;

	return aggref != NULL && call->sketch.kind == NULL &&
		   (aggref->aggorder != NIL || aggref->aggdistinct != NIL ||
			aggref->aggkind != AGGKIND_NORMAL);
}

/* One expression's exact count(DISTINCT) can stand beside the sketches, as a hidden key. */
static bool
take_distinct_count(Request *request, const Aggref *aggref)
{
	if (aggref->aggfnoid != F_COUNT_ANY || aggref->aggdistinct == NIL ||
		!grouping_is_hashable(aggref->aggdistinct) || list_length(request->sets) > 1)
		return false;

	Expr *counted = linitial_node(TargetEntry, aggref->args)->expr;

	/* A key is computed for the rows that fail a FILTER too, so it must be unable to fail. */
	if ((aggref->aggfilter != NULL && !IsA(counted, Var)) ||
		(request->counted != NULL && !equal(request->counted, counted)))
		return false;
	request->counted = counted;
	request->counted_equality = linitial_node(SortGroupClause, aggref->aggdistinct)->eqop;
	return true;
}

static bool
find_aggregates(Request *request)
{
	bool may_grow = false;
	ListCell *cell;

	(void) collect_outputs((Node *) request->output->reltarget->exprs, request);
	(void) collect_outputs((Node *) request->having, request);
	request->aggregates = as_input(request->root, request->aggregate_outputs);
	request->can_combine = true;
	foreach (cell, request->aggregates)
	{
		AggregateCall *call = palloc(sizeof(AggregateCall));

		*call = aggregate_recognise(lfirst(cell));
		if (needs_sorted_input(call) && !take_distinct_count(request, call->aggref))
			return false;
		may_grow |= call->may_grow;
		request->can_combine &= call->can_combine;
		request->calls = lappend(request->calls, call);
	}

	/*
	 * One state that cannot be combined keeps all from spilling. Only a sorted plan, which holds
	 * one group at a time, then bounds those that grow.
	 */
	if (request->keys != NIL && may_grow && !request->can_combine)
		return false;
	return request->counted == NULL || request->can_combine;
}

/* False if one repeats, since the calls would then share a column. */
static bool
add_volatiles(Request *request, List *expressions)
{
	ListCell *cell;

	foreach (cell, expressions)
	{
		if (!contain_volatile_functions(lfirst(cell)))
			continue;
		if (list_member(request->volatiles, lfirst(cell)))
			return false;
		request->volatiles = lappend(request->volatiles, lfirst(cell));
	}
	return true;
}

static int
compare_aggregate_numbers(const ListCell *a, const ListCell *b)
{
	return lfirst_node(Aggref, a)->aggno - lfirst_node(Aggref, b)->aggno;
}

/* The Aggrefs, in the order in which a stock plan gives them a row. */
static List *
aggrefs_in_order(List *aggregates)
{
	List *aggrefs = NIL;
	ListCell *cell;

	foreach (cell, aggregates)
		if (IsA(lfirst(cell), Aggref))
			aggrefs = lappend(aggrefs, lfirst(cell));
	list_sort(aggrefs, compare_aggregate_numbers);
	return aggrefs;
}

/*
 * A batch changes the order and number of calls, which a volatile function can tell. So the plan
 * below makes those calls, row by row and in a stock plan's order. It cannot skip the rows that
 * fail a FILTER, or let an argument reuse a key's value as a stock plan does.
 */
static bool
find_volatiles(Request *request)
{
	ListCell *cell;

	if (!contain_volatile_functions((Node *) request->aggregates))
		return add_volatiles(request,
							 list_intersection(request->input->reltarget->exprs, request->keys));
	if (request->keys == NIL || contain_volatile_functions((Node *) request->keys))
		return false;
	foreach (cell, aggrefs_in_order(request->aggregates))
	{
		const Aggref *aggref = lfirst(cell);
		List *arguments = get_tlist_exprs(aggref->args, true);

		if (aggref->aggfilter != NULL && contain_volatile_functions((Node *) arguments))
			return false;
		if (!add_volatiles(request, lappend(arguments, aggref->aggfilter)))
			return false;
	}
	return true;
}

Request *
request_of_query(PlannerInfo *root, RelOptInfo *input, RelOptInfo *output, List *having)
{
	Request *request = palloc(sizeof(Request));

	*request = (Request){.root = root, .input = input, .output = output, .having = having};
	if (!find_keys(request))
		return NULL;
	find_sets(request);
	if (!find_aggregates(request) || !find_volatiles(request) ||
		list_length(request->keys) + list_length(request->aggregates) >= MaxTupleAttributeNumber ||
		expression_returns_set((Node *) request->keys))
		return NULL;
	return request;
}

Request *
request_by_counted_value(const Request *request)
{
	Request *finer = palloc(sizeof(Request));

	*finer = *request;
	finer->keys = lappend(list_copy(request->keys), request->counted);
	finer->equalities = lappend_oid(list_copy(request->equalities), request->counted_equality);
	finer->sets = set_of_all_keys(finer);
	return finer;
}

bool
request_has_sketch(const Request *request)
{
	ListCell *cell;

	foreach (cell, request->calls)
	{
		const AggregateCall *call = lfirst(cell);

		if (call->sketch.kind != NULL ||
			(call->aggref != NULL && aggregate_is_ours(call->aggref->aggfnoid)))
			return true;
	}
	return false;
}
