/*
 * feed.c
 *		Chooses between a relation's own plan, our leaves and our joins.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/tlist.h"

#include "planner/costs.h"
#include "planner/feed.h"

Path *
without_projection(Path *path)
{
	return path != NULL && IsA(path, ProjectionPath) ? ((ProjectionPath *) path)->subpath : path;
}

/* It does not matter here which outer joins lie below a Var: a column is filled only once. */
static bool
is_same_value(Node *column, Node *expression)
{
	if (IsA(column, Var) && IsA(expression, Var))
		return ((Var *) column)->varno == ((Var *) expression)->varno &&
			   ((Var *) column)->varattno == ((Var *) expression)->varattno;
	if (IsA(column, PlaceHolderVar) && IsA(expression, PlaceHolderVar))
		return ((PlaceHolderVar *) column)->phid == ((PlaceHolderVar *) expression)->phid;
	return !IsA(column, Const) && equal(column, expression);
}

int
find_column(List *columns, Node *expression)
{
	ListCell *cell;

	foreach (cell, columns)
		if (is_same_value(lfirst(cell), expression))
			return foreach_current_index(cell) + 1;
	return 0;
}

List *
inputs_of(List *expressions)
{
	List *inputs = NIL;
	ListCell *cell;

	foreach (cell, pull_var_clause((Node *) expressions,
								   PVC_RECURSE_AGGREGATES | PVC_INCLUDE_PLACEHOLDERS))
		if (find_column(inputs, lfirst(cell)) == 0)
			inputs = lappend(inputs, lfirst(cell));
	return inputs;
}

static Index
security_level(const Node *condition)
{
	return IsA(condition, RestrictInfo) ? ((const RestrictInfo *) condition)->security_level : 0;
}

static bool
runs_later(PlannerInfo *root, Node *a, Node *b)
{
	QualCost first, second;

	if (security_level(a) != security_level(b))
		return security_level(a) > security_level(b);
	cost_qual_eval_node(&first, a, root);
	cost_qual_eval_node(&second, b, root);
	return first.per_tuple > second.per_tuple;
}

List *
ordered_conditions(PlannerInfo *root, List *conditions)
{
	List *sorted = NIL;
	ListCell *cell;

	/* Equals keep the query's order, which list_sort() would not promise. */
	foreach (cell, conditions)
	{
		int place = list_length(sorted);

		while (place > 0 && runs_later(root, list_nth(sorted, place - 1), lfirst(cell)))
			place--;
		sorted = list_insert_nth(sorted, place, lfirst(cell));
	}
	foreach (cell, sorted)
		if (IsA(lfirst(cell), RestrictInfo))
			lfirst(cell) = ((RestrictInfo *) lfirst(cell))->clause;
	return sorted;
}

typedef struct Binding
{
	const Feed *feed;
	bool has_failed;
} Binding;

/* PostgreSQL would choose later, by the number of the node's results rather than of its rows. */
static Node *
cheapest_alternative(const AlternativeSubPlan *alternatives, double rows)
{
	SubPlan *best = NULL;
	ListCell *cell;

	foreach (cell, alternatives->subplans)
	{
		SubPlan *plan = lfirst(cell);

		if (best == NULL || plan->startup_cost + rows * plan->per_call_cost <=
								best->startup_cost + rows * best->per_call_cost)
			best = plan;
	}
	return (Node *) best;
}

static Node *
bind_node(Node *node, void *context)
{
	Binding *binding = context;

	if (node == NULL)
		return NULL;

	int column = find_column(binding->feed->columns, node);

	if (column != 0)
		return (Node *) column_reference(binding->feed->columns, column);
	if (IsA(node, AlternativeSubPlan))
	{
		/* PostgreSQL drops the plans of alternatives that it has not itself picked somewhere. */
		AlternativeSubPlan *only = makeNode(AlternativeSubPlan);

		only->subplans = list_make1(bind_node(
			cheapest_alternative((AlternativeSubPlan *) node, binding->feed->rows), context));
		return (Node *) only;
	}
	binding->has_failed |= IsA(node, Var) || IsA(node, PlaceHolderVar);
	return expression_tree_mutator(node, bind_node, context);
}

bool
bind_to_columns(const Feed *feed, List **expressions)
{
	Binding binding = {.feed = feed};

	*expressions = (List *) bind_node((Node *) *expressions, &binding);
	return !binding.has_failed;
}

/* The path may compute some already. Their cost is counted with the keys and the aggregates. */
static void
compute_volatiles(const Request *request, Feed *feed)
{
	PathTarget *target = create_empty_pathtarget();

	feed->columns = list_concat_unique(feed->columns, request->volatiles);
	target->exprs = list_copy(feed->columns);
	feed->outer = (Path *) create_projection_path(request->root, request->input, feed->outer,
												  set_pathtarget_cost_width(request->root, target));
}

static Feed *
feed_of_rows(const Demand *demand, RelOptInfo *relation)
{
	Path *path = without_projection(!demand->is_partial ? relation->cheapest_total_path
									: relation->partial_pathlist != NIL
										? linitial(relation->partial_pathlist)
										: NULL);

	if (path == NULL || path->param_info != NULL)
		return NULL;

	Feed *feed = palloc(sizeof(Feed));

	*feed = (Feed){.outer = path,
				   .columns = list_copy(path->pathtarget->exprs),
				   .rows = path->rows,
				   .cost = path->total_cost + cost_of_gathering(path->rows)};
	return feed;
}

static int
count_disabled_nodes(const Feed *feed)
{
	int count = DISABLED_NODES(feed->outer);

	for (int i = 0; i < list_length(feed->inners); i++)
		count += DISABLED_NODES((Path *) list_nth(feed->inners, i));
	return count;
}

Feed *
feed_of_relation(const Demand *demand, RelOptInfo *relation)
{
	check_stack_depth();

	Feed *rows = feed_of_rows(demand, relation);

	if (demand->request->volatiles != NIL)
	{
		if (rows != NULL)
			compute_volatiles(demand->request, rows);
		return rows;
	}

	Feed *batches =
		IS_JOIN_REL(relation) ? feed_of_join(demand, relation) : feed_of_leaves(demand, relation);

	if (rows == NULL || batches == NULL)
		return rows != NULL ? rows : batches;
	if (count_disabled_nodes(rows) != count_disabled_nodes(batches))
		return count_disabled_nodes(rows) < count_disabled_nodes(batches) ? rows : batches;
	return rows->cost < batches->cost ? rows : batches;
}
