/*
 * matching.c
 *		Compares a node's expressions with an index's. It runs none of them.
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_aggregate.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parse_coerce.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "scan/aggregates/total.h"
#include "scan/expr/inspect.h"
#include "scan/expr/staircase.h"
#include "scan/source/matching.h"

/* The varno of the index's expressions */
#define TABLE 1

/* The Vars that stand for the index's time, and for whatever an entry's rows share. */
#define THE_TIME 1
#define SHARED 2

typedef struct Matcher
{
	const Work *work;
	const IndexColumns *columns;
	Match *match;
	bool has_failed;
} Matcher;

static bool
is_of_table(const Node *node)
{
	return IsA(node, Var) && ((const Var *) node)->varno == TABLE;
}

static Node *
stand_in(Node *like, AttrNumber number)
{
	return (Node *) makeVar(INDEX_VAR, number, exprType(like), exprTypmod(like),
							exprCollation(like), 0);
}

/* Writes a node's expression as the index would. What a join adds is shared by an entry's rows. */
static Node *
in_table_terms(Node *node, void *context)
{
	const Work *work = context;
	ListCell *input, *own;

	if (node == NULL || !IsA(node, Var))
		return expression_tree_mutator(node, in_table_terms, context);
	forboth (input, work->inputs, own, work->leaf_columns)
	{
		Var *column = lfirst(own);

		if (((Var *) node)->varno != lfirst_node(Var, input)->varno ||
			((Var *) node)->varattno != lfirst_node(Var, input)->varattno)
			continue;
		return IsA(column, Var) ? (Node *) makeVar(TABLE, column->varattno, column->vartype,
												   column->vartypmod, column->varcollid, 0)
								: (Node *) column;
	}
	return stand_in(node, SHARED);
}

static Node *
translate(const Matcher *matcher, void *expression)
{
	return in_table_terms(expression, (void *) matcher->work);
}

static bool
is_column(const IndexColumn *column, const Node *expression)
{
	if (is_of_table(expression) && IsA(column->expression, Var))
		return ((const Var *) expression)->varattno == ((const Var *) column->expression)->varattno;
	return equal(column->expression, expression);
}

/* The field with a table's column as one row of the entry has it. Samples are of one same row. */
static int
field_of_var(const IndexColumns *columns, const Node *var)
{
	for (const IndexColumn *column = columns->at + columns->count; column-- > columns->at;)
		if ((is_dimension(column) || column->role == ROLE_SAMPLE) && is_column(column, var))
			return column->first_field + FIELD_VALUE;
	return NO_FIELD;
}

static bool
reads_missing_column(Node *node, void *columns)
{
	if (node != NULL && is_of_table(node))
		return field_of_var(columns, node) == NO_FIELD;
	return expression_tree_walker(node, reads_missing_column, columns);
}

/* A hashed subquery runs once, however many rows there are. Any other may be volatile. */
static bool
reruns_subquery(Node *node, void *context)
{
	return node != NULL && (IsA(node, AlternativeSubPlan) ||
							(IsA(node, SubPlan) && !((SubPlan *) node)->useHashTable) ||
							expression_tree_walker(node, reruns_subquery, context));
}

static bool
can_run_on_entry(const Matcher *matcher, Node *expression)
{
	return !reads_missing_column(expression, (void *) matcher->columns) &&
		   !reruns_subquery(expression, NULL) && !contain_volatile_functions(expression);
}

/* Puts a stand-in for each dimension, and fails at any other column of the table. */
static Node *
hide_dimensions(Node *node, void *context)
{
	Matcher *matcher = context;
	const IndexColumns *columns = matcher->columns;

	if (node == NULL)
		return NULL;
	for (int i = 0; i < columns->count; i++)
		if (columns->at[i].role == ROLE_DIMENSION && is_column(&columns->at[i], node))
		{
			matcher->match->reads_dimensions = true;
			return stand_in(node, SHARED);
		}
	if (columns->time >= 0 && is_column(&columns->at[columns->time], node))
		return stand_in(node, THE_TIME);
	matcher->has_failed |= is_of_table(node);
	return expression_tree_mutator(node, hide_dimensions, matcher);
}

static bool
is_the_time(const Node *node)
{
	return IsA(node, Var) && ((const Var *) node)->varattno == THE_TIME;
}

static bool collect_steps(Node *node, void *match);

/* A hashed subquery's values stand in its comparisons as Params, which look fixed but are not. */
static bool
collect_operands(Node *test, void *match)
{
	return expression_tree_walker(test, IsA(test, OpExpr) ? collect_steps : collect_operands,
								  match);
}

/* Whether a step has a fixed part that is more than constants, parameters and sums of times. */
static bool
may_fail(Node *node, void *context)
{
	Call call;

	if (node == NULL || IsA(node, Const) || IsA(node, SQLValueFunction))
		return false;
	if (IsA(node, Param))
		return ((Param *) node)->paramkind != PARAM_EXTERN;
	if (!IsA(node, List) && is_fixed((Expr *) node) &&
		!(call_recognise((Expr *) node, &call) && call.function < FirstGenbkiObjectId &&
		  TypeCategory(exprType(node)) == TYPCATEGORY_DATETIME))
		return true;
	return expression_tree_walker(node, may_fail, context);
}

/* The steps' fixed parts are computed at the start, even in a branch that no row takes. */
static bool
collect_in_parts(Node *node, Match *match)
{
	int known = list_length(match->steps);

	return expression_tree_walker(node, collect_steps, match) ||
		   ((IsA(node, CaseExpr) || IsA(node, CoalesceExpr) || is_orclause(node)) &&
			may_fail((Node *) list_copy_tail(match->steps, known), NULL));
}

/* Returns true if the time is read other than through a step function. */
static bool
collect_steps(Node *node, void *match)
{
	List *read = columns_of((Expr *) node);

	if (read == NIL || IsA(node, Var))
		return read != NIL && is_the_time(node);
	if (IsA(node, SubPlan))
		return collect_operands(((SubPlan *) node)->testexpr, match);
	if (IsA(node, List) || IsA(node, CaseWhen) || list_length(read) > 1)
		return collect_in_parts(node, match);
	if (!is_the_time(linitial(read)))
		return false;
	if (staircase_create((Expr *) node, NULL) == NULL)
		return collect_in_parts(node, match);
	((Match *) match)->steps = list_append_unique(((Match *) match)->steps, node);
	return false;
}

/* Whether each of some expressions has one value for all rows of a decided entry. */
static bool
is_shared_by_rows(Matcher *matcher, Node *expression)
{
	if (!can_run_on_entry(matcher, expression))
		return false;
	expression = hide_dimensions(expression, matcher);
	return !matcher->has_failed && !collect_steps(expression, matcher->match);
}

/* It is tested ahead of the policies, so it must be PostgreSQL's own, and show nothing of a row. */
static bool
is_bound(Node *condition)
{
	Call call;

	return IsA(condition, OpExpr) && call_recognise((Expr *) condition, &call) &&
		   call.function < FirstGenbkiObjectId && list_length(call.arguments) == 2 &&
		   (is_the_time(linitial(call.arguments)) || is_the_time(lsecond(call.arguments)));
}

static bool
match_conditions(Matcher *matcher, List *conditions)
{
	List *predicate = matcher->columns->predicate;
	ListCell *cell;

	if (!predicate_implied_by(predicate, conditions, false))
		return false;
	foreach (cell, conditions)
	{
		Node *condition = lfirst(cell);

		if (predicate != NIL && !contain_mutable_functions(condition) &&
			can_run_on_entry(matcher, condition) &&
			predicate_implied_by(list_make1(condition), predicate, false))
			continue;
		if (!is_shared_by_rows(matcher, condition))
			return false;
		condition = hide_dimensions(condition, matcher);
		if (is_bound(condition) && list_member(matcher->match->steps, condition))
			matcher->match->bounds = lappend(matcher->match->bounds, condition);
	}
	return true;
}

/* Strips only the casts that change neither a value's hash nor its order. */
static Node *
without_harmless_casts(Node *node)
{
	while (IsA(node, RelabelType))
	{
		Node *inner = (Node *) ((RelabelType *) node)->arg;
		Oid from = getBaseType(exprType(inner));
		Oid to = getBaseType(exprType(node));

		if (from != to && !(from == VARCHAROID && to == TEXTOID))
			break;
		node = inner;
	}
	return node;
}

static bool
is_argument(const Matcher *matcher, const IndexColumn *column, Expr *argument)
{
	Node *expression = translate(matcher, argument);

	return is_column(column, expression) || is_column(column, without_harmless_casts(expression));
}

static bool
has_sketch_of(const Matcher *matcher, const IndexColumn *column, const AggregateCall *call)
{
	const SketchCall *sketch = &call->sketch;
	Expr *argument =
		list_nth_node(TargetEntry, call->aggref->args, sketch->kind->value_argument)->expr;
	bool hashes_as_index = column->role == ROLE_DISTINCT && OidIsValid(sketch->hash.function) &&
						   sketch->hash.seeded == NULL;
	Oid collation = hashes_as_index ? sketch->hash.collation : sketch->collation;

	return (column->role == ROLE_DISTINCT || column->role == ROLE_CLASSIC) &&
		   sketch->kind->takes_summaries != NULL &&
		   sketch->kind->takes_summaries(sketch, &column->params) &&
		   (is_argument(matcher, column, argument) ||
			(hashes_as_index && is_argument(matcher, column, sketch->value))) &&
		   (!OidIsValid(collation) || get_collation_isdeterministic(collation));
}

/* OPERATION_MIN or OPERATION_MAX if it is PostgreSQL's own aggregate for an extreme. */
static Operation
extreme_of(Oid aggregate)
{
	HeapTuple row = SearchSysCache1(AGGFNOID, ObjectIdGetDatum(aggregate));

	if (!HeapTupleIsValid(row))
		elog(ERROR, "cache lookup failed for aggregate %u", aggregate);

	Oid order = ((Form_pg_aggregate) GETSTRUCT(row))->aggsortop;

	ReleaseSysCache(row);
	if (aggregate >= FirstGenbkiObjectId || !OidIsValid(order))
		return OPERATION_NONE;
	return strcmp(get_opname(order), "<") == 0 ? OPERATION_MIN : OPERATION_MAX;
}

/* What a column offers to one of PostgreSQL's own aggregates of it. */
static Supply
supply_of_column(const IndexColumn *column, Oid aggregate)
{
	Operation operation = total_kind(aggregate).operation;
	int first = column->first_field;

	if (column->role == ROLE_SAMPLE)
		return (Supply){SUPPLY_NOTHING};
	if (operation == OPERATION_COUNT)
		return (Supply){is_dimension(column) ? SUPPLY_ROWS : SUPPLY_COUNT, first};
	if (operation == OPERATION_SUM_INTEGER || operation == OPERATION_SUM_NUMERIC)
		return (Supply){column->role == ROLE_MEASURE ? SUPPLY_STATE : SUPPLY_NOTHING,
						first + FIELD_STATE};

	Operation extreme = extreme_of(aggregate);
	SupplyKind kind = operation == extreme ? SUPPLY_TOTAL : SUPPLY_DATUM;

	if (extreme != OPERATION_NONE && column->role == ROLE_MEASURE)
		return (Supply){kind, first + (extreme == OPERATION_MIN ? FIELD_MIN : FIELD_MAX)};
	if (extreme != OPERATION_NONE && is_dimension(column))
		return (Supply){kind, first + (column->role == ROLE_TIME && extreme == OPERATION_MAX
										   ? FIELD_LAST_TIME
										   : FIELD_VALUE)};
	return (Supply){SUPPLY_NOTHING};
}

static bool
counts_every_row(const AggregateCall *call)
{
	const Const *argument = call->arguments == NIL ? NULL : linitial(call->arguments);

	return total_kind(call->aggref->aggfnoid).operation == OPERATION_COUNT &&
		   (argument == NULL || (IsA(argument, Const) && !argument->constisnull));
}

static Supply
find_supply(const Matcher *matcher, const AggregateCall *call)
{
	Supply supply = {SUPPLY_NOTHING};

	if (counts_every_row(call))
		return (Supply){SUPPLY_COUNT, ROWS_FIELD};
	for (int i = 0; i < matcher->columns->count && supply.kind == SUPPLY_NOTHING; i++)
	{
		const IndexColumn *column = &matcher->columns->at[i];

		if (call->sketch.kind != NULL)
		{
			if (has_sketch_of(matcher, column, call))
				supply = (Supply){SUPPLY_STATE, column->first_field + FIELD_STATE};
		}
		else if (list_length(call->arguments) == 1 &&
				 is_argument(matcher, column, linitial(call->arguments)))
			supply = supply_of_column(column, call->aggref->aggfnoid);
		matcher->match->reads_dimensions |=
			supply.kind != SUPPLY_NOTHING && column->role == ROLE_DIMENSION;
	}
	return supply;
}

Match *
match_index(const Work *work, const IndexColumns *columns)
{
	Match *match = palloc0(sizeof(Match));
	Matcher matcher = {work, columns, match};
	List *shared = list_copy(work->others);
	ListCell *cell;

	match->supplies = palloc0(list_length(work->aggregates) * sizeof(Supply));
	foreach (cell, work->aggregates)
	{
		AggregateCall call = aggregate_recognise(lfirst(cell));
		Supply *supply = &match->supplies[foreach_current_index(cell)];

		if (call.aggref == NULL && !IsA(call.expression, Var))
			return NULL;
		shared = lappend(shared, call.aggref == NULL ? call.expression : call.aggref->aggfilter);
		if (call.aggref != NULL && (*supply = find_supply(&matcher, &call)).kind == SUPPLY_NOTHING)
			return NULL;
	}
	if (!match_conditions(&matcher, (List *) translate(&matcher, work->conditions)) ||
		!is_shared_by_rows(&matcher, translate(&matcher, shared)))
		return NULL;

	match->fields = palloc(list_length(work->inputs) * sizeof(int));
	foreach (cell, work->inputs)
	{
		Node *column = translate(&matcher, lfirst(cell));

		match->fields[foreach_current_index(cell)] =
			is_of_table(column) ? field_of_var(columns, column) : NO_FIELD;
	}
	return match;
}
