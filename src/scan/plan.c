/*
 * plan.c
 *		Keeps an AggregatePlan in a CustomScan, which PostgreSQL can copy and send to workers.
 *
 * custom_scan_tlist has the outputs, then the columns, then one row of all the other expressions.
 * There PostgreSQL records the plan's dependencies on them, and leaves alone their Vars, which
 * refer to that same list. The rest goes in custom_private, whose first member is a real Node
 * because Citus reads its tag.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"

#include "scan/plan.h"

enum
{
	PRIVATE_NUMBERS,
	PRIVATE_EQUALITIES,
	PRIVATE_SETS,
	PRIVATE_GROUPINGS,
	PRIVATE_JOINS,
};

enum
{
	ROW_CONDITIONS,
	ROW_KEYS,
	ROW_AGGREGATES,
	ROW_JOINS,
};

Var *
column_reference(List *columns, int number)
{
	Node *column = list_nth(columns, number - 1);
	Var *reference = makeVar(INDEX_VAR, (AttrNumber) number, exprType(column), exprTypmod(column),
							 exprCollation(column), 0);

	reference->varnosyn = 0;
	reference->varattnosyn = 0;
	return reference;
}

static bool
is_column_reference(const Node *node)
{
	return IsA(node, Var) && ((const Var *) node)->varno == INDEX_VAR;
}

static bool
collect_columns(Node *node, void *found)
{
	if (node != NULL && is_column_reference(node))
		*(Bitmapset **) found = bms_add_member(*(Bitmapset **) found, ((Var *) node)->varattno);
	return expression_tree_walker(node, collect_columns, found);
}

Bitmapset *
columns_read(Node *expressions)
{
	Bitmapset *found = NULL;

	(void) collect_columns(expressions, &found);
	return found;
}

static Node *
shift_references(Node *node, void *shift)
{
	if (node == NULL || !is_column_reference(node))
		return expression_tree_mutator(node, shift_references, shift);

	Var *shifted = copyObject((Var *) node);

	shifted->varattno += *(int *) shift;
	return (Node *) shifted;
}

static bool
has_parameters(Node *node, void *context)
{
	return node != NULL && (IsA(node, Param) || IsA(node, SubPlan) ||
							expression_tree_walker(node, has_parameters, context));
}

static Node *
without_references(Node *node, void *context)
{
	if (node == NULL || !IsA(node, Var))
		return expression_tree_mutator(node, without_references, context);
	return (Node *) makeNullConst(exprType(node), exprTypmod(node), exprCollation(node));
}

static List *
add_entries(List *targets, List *expressions)
{
	ListCell *cell;

	foreach (cell, expressions)
		targets =
			lappend(targets, makeTargetEntry(lfirst(cell), (AttrNumber) (list_length(targets) + 1),
											 NULL, false));
	return targets;
}

/*
 * PostgreSQL reads any part of the select list from an equal entry of custom_scan_tlist, but only
 * the outputs have values. A planned expression never has a cast that changes nothing.
 */
static List *
unmatchable(List *columns)
{
	List *entries = list_copy(columns);
	ListCell *cell;

	foreach (cell, entries)
	{
		Node *column = lfirst(cell);

		if (!IsA(column, Var))
			lfirst(cell) = makeRelabelType((Expr *) column, exprType(column), exprTypmod(column),
										   exprCollation(column), COERCE_IMPLICIT_CAST);
	}
	return entries;
}

void
plan_write(const AggregatePlan *plan, CustomScan *node)
{
	int output_count = list_length(plan->outputs);
	RowExpr *row = makeNode(RowExpr);
	List *join_expressions = NIL;
	List *joins = NIL;
	ListCell *cell;

	foreach (cell, plan->joins)
	{
		const JoinPlan *join = lfirst(cell);

		join_expressions =
			lappend(join_expressions, list_make3(join->keys, join->conditions, join->afterwards));
		joins = lappend(joins, list_make3(list_make2_int(join->type, join->column_count),
										  join->equalities, join->collations));
	}
	row->row_typeid = RECORDOID;
	row->args = (List *) shift_references(
		(Node *) list_make4(plan->conditions, plan->keys, plan->aggregates, join_expressions),
		&output_count);
	node->custom_scan_tlist = add_entries(
		add_entries(add_entries(NIL, plan->outputs), unmatchable(plan->columns)), list_make1(row));
	node->custom_private =
		list_make5(list_make5_int(output_count, plan->totals_no_rows, plan->takes_states,
								  plan->gives_states, plan->takes_entries),
				   plan->equalities, plan->sets, plan->groupings, joins);

	/* The planner looks only here for the parameters that call for a rescan. */
	if (!plan->takes_states && has_parameters((Node *) row, NULL))
		node->custom_exprs = list_make1(without_references((Node *) row, NULL));
}

static JoinPlan *
read_join(List *expressions, List *private)
{
	JoinPlan *join = palloc(sizeof(JoinPlan));

	*join = (JoinPlan){.type = linitial_int(linitial(private)),
					   .column_count = lsecond_int(linitial(private)),
					   .equalities = lsecond(private),
					   .collations = lthird(private),
					   .keys = linitial(expressions),
					   .conditions = lsecond(expressions),
					   .afterwards = lthird(expressions)};
	return join;
}

AggregatePlan *
plan_read(const CustomScan *node, bool for_explain)
{
	AggregatePlan *plan = palloc(sizeof(AggregatePlan));
	List *numbers = list_nth(node->custom_private, PRIVATE_NUMBERS);
	int output_count = linitial_int(numbers);
	int shift = for_explain ? 0 : -output_count;
	List *entries = NIL;
	ListCell *cell, *private;

	foreach (cell, node->custom_scan_tlist)
		entries = lappend(entries, lfirst_node(TargetEntry, cell)->expr);

	List *row = (List *) shift_references((Node *) llast_node(RowExpr, entries)->args, &shift);

	entries = list_delete_last(entries);
	*plan = (AggregatePlan){.columns = list_copy_tail(entries, output_count),
							.conditions = list_nth(row, ROW_CONDITIONS),
							.keys = list_nth(row, ROW_KEYS),
							.equalities = list_nth(node->custom_private, PRIVATE_EQUALITIES),
							.aggregates = list_nth(row, ROW_AGGREGATES),
							.sets = list_nth(node->custom_private, PRIVATE_SETS),
							.totals_no_rows = lsecond_int(numbers),
							.takes_states = lthird_int(numbers),
							.takes_entries = llast_int(numbers),
							.gives_states = lfourth_int(numbers),
							.groupings = list_nth(node->custom_private, PRIVATE_GROUPINGS)};
	plan->outputs = list_truncate(entries, output_count);
	forboth (cell, list_nth(row, ROW_JOINS), private, list_nth(node->custom_private, PRIVATE_JOINS))
		plan->joins = lappend(plan->joins, read_join(lfirst(cell), lfirst(private)));
	return plan;
}
