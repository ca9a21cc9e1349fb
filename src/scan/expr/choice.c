/*
 * choice.c
 *		CASE, COALESCE and NULLIF. Each arm sees only the rows that no earlier arm has taken.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"

#include "scan/expr/filter.h"
#include "scan/expr/method.h"

typedef struct Arm
{
	Expr *condition; /* NULL for ELSE, and for the arms of COALESCE */
	Expr *result;
	Test *test;
	Operand *operand; /* NULL for a Const */
} Arm;

static List *
add_arm(List *arms, Expr *condition, Expr *result)
{
	Arm *arm = palloc(sizeof(Arm));

	*arm = (Arm){condition, result};
	return lappend(arms, arm);
}

static bool
holds_placeholder(Node *node, void *context)
{
	return node != NULL &&
		   (IsA(node, CaseTestExpr) || expression_tree_walker(node, holds_placeholder, context));
}

/* Looks only under calls and casts: other nodes can have placeholders of their own. */
static Node *
fill_placeholder(Node *node, void *subject)
{
	if (node == NULL)
		return NULL;
	if (IsA(node, CaseTestExpr))
		return subject;
	if (IsA(node, List) || IsA(node, OpExpr) || IsA(node, FuncExpr) || IsA(node, RelabelType))
		return expression_tree_mutator(node, fill_placeholder, subject);
	return node;
}

static List *
arms_of_case(const CaseExpr *choice)
{
	List *arms = NIL;
	ListCell *cell;

	foreach (cell, choice->args)
	{
		const CaseWhen *when = lfirst(cell);
		Node *condition = (Node *) when->expr;

		if (choice->arg != NULL)
			condition = fill_placeholder(condition, choice->arg);
		if (choice->arg != NULL && holds_placeholder(condition, NULL))
			return NIL;
		arms = add_arm(arms, (Expr *) condition, when->result);
	}
	return add_arm(arms, NULL, choice->defresult);
}

static List *
arms_of_nullif(const NullIfExpr *choice)
{
	Node *value = linitial(choice->args);
	Expr *equality = make_opclause(choice->opno, BOOLOID, false, (Expr *) value,
								   lsecond(choice->args), InvalidOid, choice->inputcollid);
	Const *null = makeNullConst(exprType(value), exprTypmod(value), exprCollation(value));

	if (!op_strict(choice->opno))
		return NIL;
	set_opfuncid((OpExpr *) equality);
	return add_arm(add_arm(NIL, equality, (Expr *) null), NULL, (Expr *) value);
}

/* The last arm takes every row that is left. NIL if the expression is no choice. */
static List *
arms_of(Expr *expression)
{
	List *arms = NIL;
	ListCell *cell;

	if (IsA(expression, CaseExpr))
		return arms_of_case((CaseExpr *) expression);
	if (IsA(expression, NullIfExpr))
		return arms_of_nullif((NullIfExpr *) expression);
	if (IsA(expression, CoalesceExpr))
		foreach (cell, ((CoalesceExpr *) expression)->args)
			arms = add_arm(arms, NULL, lfirst(cell));
	return arms;
}

static bool
has_batched_arms(Expr *expression)
{
	List *arms = arms_of(expression);
	ListCell *cell;

	/* The value is in both of its arms, and looking twice at each level would take too long. */
	if (arms != NIL && IsA(expression, NullIfExpr))
		return operand_is_batched(((Arm *) linitial(arms))->condition);
	foreach (cell, arms)
	{
		const Arm *arm = lfirst(cell);

		if (!operand_is_batched(arm->result) ||
			(arm->condition != NULL && !operand_is_batched(arm->condition)))
			return false;
	}
	return arms != NIL;
}

static void *
prepare_choice(Operand *operand, Expr *expression)
{
	List *arms = arms_of(expression);
	ListCell *cell;

	foreach (cell, arms)
	{
		Arm *arm = lfirst(cell);

		if (arm->condition != NULL)
			arm->test = test_create_part(operand->evaluator, arm->condition, true);
		if (!IsA(arm->result, Const))
			arm->operand = operand_create_part(operand->evaluator, arm->result);
	}
	return arms;
}

/* Stores an arm's results, over any that the rows have. False if the arm has no vector. */
static bool
take_results(Operand *operand, const Arm *arm, const Selection *selection)
{
	Vector *results = operand->results;
	int count = selection->count;

	if (arm->operand == NULL)
	{
		const Const *constant = (const Const *) arm->result;

		operand_fill(operand, selection, constant->constvalue, constant->constisnull);
		return true;
	}
	operand_load(arm->operand, selection);

	const Vector *source = arm->operand->vector;

	if (source == NULL)
		return false;

	bool has_nulls = source->has_nulls;

	for (int i = 0; i < count; i++)
	{
		int row = selection->rows[i];

		results->values[row] = source->values[row];
		results->nulls[row] = has_nulls && source->nulls[row];
	}
	results->has_nulls |= has_nulls;
	return true;
}

static bool
load_coalesce(Operand *operand, const List *arms, const Selection *selection)
{
	Vector *results = operand->results;
	bool had_nulls = results->has_nulls;
	Selection left;

	selection_copy(&left, selection);
	for (int i = 0; i < list_length(arms) && left.count > 0; i++)
	{
		if (!take_results(operand, list_nth(arms, i), &left))
			return false;
		if (!results->has_nulls)
			return true;
		KEEP_ROWS(&left, results->nulls[row]);
	}
	results->has_nulls = had_nulls || left.count > 0;
	return true;
}

static bool
load_case(Operand *operand, const List *arms, const Selection *selection)
{
	const Arm *otherwise = llast(arms);
	int when_count = list_length(arms) - 1;
	Selection left, taken;

	/* To write a constant ELSE first saves finding the rows that are left for it. */
	bool is_written = otherwise->operand == NULL && take_results(operand, otherwise, selection);

	selection_copy(&left, selection);
	for (int i = 0; i < when_count && left.count > 0; i++)
	{
		const Arm *arm = list_nth(arms, i);

		selection_copy(&taken, &left);
		test_apply(arm->test, &taken);
		if (taken.count > 0 && !take_results(operand, arm, &taken))
			return false;
		if (i + 1 < when_count || !is_written)
			selection_remove(&left, &taken);
	}
	return is_written || left.count == 0 || take_results(operand, otherwise, &left);
}

static bool
load_choice(Operand *operand, void *arms, const Selection *selection)
{
	return IsA(operand->program.expression, CoalesceExpr) ? load_coalesce(operand, arms, selection)
														  : load_case(operand, arms, selection);
}

const Method choice_method = {has_batched_arms, prepare_choice, load_choice};
