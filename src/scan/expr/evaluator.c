/*
 * evaluator.c
 *		Programs have no parent plan unless they need one, so JIT ignores them: most run only once
 *		for a span of time, a distinct value or a scan.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"

#include "scan/expr/evaluator.h"
#include "scan/expr/inspect.h"

/* The results of a usual batch fit in the block that a reset keeps. */
#define BATCH_BLOCK_BYTES ((Size) 64 * 1024)

/* Looking further would take time quadratic in the size of the query. */
#define MAX_SHAREABLE 256

/*
 * A CustomScan's scan slot is virtual, so expressions built for the node expect their columns to be
 * in the slot already. They get a virtual slot of the batch's shape, with just those filled in.
 */
Evaluator *
evaluator_create(PlanState *node, Batch *batch)
{
	Evaluator *evaluator = palloc(sizeof(Evaluator));
	TupleTableSlot *slot = ExecInitExtraTupleSlot(node->state, batch->descriptor, &TTSOpsVirtual);
	MemoryContext memory = node->state->es_query_cxt;

	*evaluator = (Evaluator){
		.node = node,
		.batch = batch,
		.context = CreateExprContext(node->state),
		.user = GetUserId(),
		.scan_number = 1,
		.scan_memory = AllocSetContextCreate(memory, "hll expressions", ALLOCSET_DEFAULT_SIZES),
		.zone = session_timezone,
		.batch_number = 1,
		.batch_memory = AllocSetContextCreate(memory, "hll batch results", BATCH_BLOCK_BYTES,
											  BATCH_BLOCK_BYTES, BATCH_BLOCK_BYTES)};
	evaluator->context->ecxt_scantuple = ExecStoreAllNullTuple(slot);
	return evaluator;
}

void
evaluator_rescan(Evaluator *evaluator)
{
	MemoryContextReset(evaluator->scan_memory);
	evaluator->scan_number++;
	evaluator->zone = session_timezone;
	evaluator->operands.of_scan = evaluator->tests.of_scan = evaluator->diverse_inputs = NIL;
	evaluator->part_count = evaluator->cache_count = 0;
	evaluator->batch_number++;
}

void
evaluator_start_batch(Evaluator *evaluator)
{
	/* A session can move to another time zone between two fetches from a cursor. */
	if (evaluator->zone != session_timezone)
		evaluator_rescan(evaluator);
	MemoryContextReset(evaluator->batch_memory);
	evaluator->batch_number++;
	evaluator->batch_bytes = 0;
}

static Node *
without_subplans(Node *node, void *context)
{
	if (node != NULL && IsA(node, SubPlan))
		return (Node *) makeNullConst(exprType(node), exprTypmod(node), exprCollation(node));
	return expression_tree_mutator(node, without_subplans, context);
}

/* Building an expression makes the checks and calls the hooks. */
void
check_privileges(Expr *expression)
{
	if (!IsA(expression, Var))
		(void) ExecInitExpr((Expr *) without_subplans((Node *) expression, NULL), NULL);
}

void
evaluator_admit(Evaluator *evaluator, Expr *expression)
{
	ListCell *cell;

	check_privileges(expression);
	foreach (cell, columns_of(expression))
		(void) batch_want_column(evaluator->batch, lfirst_node(Var, cell)->varattno);
}

Const *
evaluator_constant(Evaluator *evaluator, Expr *expression)
{
	Node *node = (Node *) expression;

	if (IsA(node, Const) && ((Const *) node)->constlen != -1)
		return (Const *) node;

	Program program = {.evaluator = evaluator, .expression = expression};
	bool is_null = IsA(node, Const) && ((Const *) node)->constisnull;
	Datum value =
		IsA(node, Const) ? ((Const *) node)->constvalue : program_run(&program, 0, &is_null);
	MemoryContext previous = MemoryContextSwitchTo(evaluator->scan_memory);
	int16 length;
	bool by_value;

	get_typlenbyval(exprType(node), &length, &by_value);
	if (!is_null && length == -1 && VARATT_IS_EXTENDED(DatumGetPointer(value)))
		value = PointerGetDatum(PG_DETOAST_DATUM(value));
	else if (!is_null && !IsA(node, Const))
		value = datumCopy(value, by_value, length);

	Const *constant = makeConst(exprType(node), exprTypmod(node), exprCollation(node), length,
								value, is_null, by_value);

	MemoryContextSwitchTo(previous);
	return constant;
}

static void *
find_equal(const List *candidates, Expr *expression)
{
	for (int i = 0; i < list_length(candidates); i++)
		if (equal(((Program *) list_nth(candidates, i))->expression, expression))
			return list_nth(candidates, i);
	return NULL;
}

void *
shareable_find(const Shareable *shareable, Expr *expression, bool is_part)
{
	void *found = find_equal(shareable->of_query, expression);

	return found != NULL || !is_part ? found : find_equal(shareable->of_scan, expression);
}

void
shareable_add(Shareable *shareable, void *added, bool is_part)
{
	List **list = is_part ? &shareable->of_scan : &shareable->of_query;

	if (list_length(*list) < MAX_SHAREABLE)
		*list = lappend(*list, added);
}

Program
program_of(Evaluator *evaluator, Expr *expression)
{
	return (Program){evaluator, expression, columns_of(expression)};
}

void
program_load(const Program *program)
{
	ListCell *cell;

	foreach (cell, program->columns)
		batch_extract(program->evaluator->batch, lfirst_node(Var, cell)->varattno);
}

/*
 * A state is built once for the query, not for each scan, since running it can take memory that
 * lasts as long as the query: the hash table of a long IN list does.
 */
static ExprState *
state_of(Evaluator *evaluator, Expr *expression)
{
	Program *built = find_equal(evaluator->programs, expression);

	if (built != NULL)
		return built->state;

	MemoryContext previous = MemoryContextSwitchTo(evaluator->context->ecxt_per_query_memory);
	Oid user;
	int security;

	built = palloc(sizeof(Program));
	*built = (Program){evaluator, copyObject(expression)};

	/* Privileges are those of whoever started the query, though another may fetch its rows. */
	GetUserIdAndSecContext(&user, &security);
	SetUserIdAndSecContext(evaluator->user, security | SECURITY_LOCAL_USERID_CHANGE);
	built->state = ExecInitExpr(built->expression, NULL);
	SetUserIdAndSecContext(user, security);
	evaluator->programs = lappend(evaluator->programs, built);
	MemoryContextSwitchTo(previous);
	return built->state;
}

Datum
program_run(Program *program, int row, bool *is_null)
{
	Evaluator *evaluator = program->evaluator;
	TupleTableSlot *slot = evaluator->context->ecxt_scantuple;
	ListCell *cell;

	if (unlikely(program->state == NULL))
		program->state = state_of(evaluator, program->expression);
	foreach (cell, program->columns)
	{
		int index = lfirst_node(Var, cell)->varattno - 1;
		const Vector *column = evaluator->batch->columns[index];

		slot->tts_values[index] = column->values[row];
		slot->tts_isnull[index] = vector_is_null(column, row);
	}
	evaluator_forget_row(evaluator);
	CHECK_FOR_INTERRUPTS();
	return ExecEvalExprSwitchContext(program->state, evaluator->context, is_null);
}
