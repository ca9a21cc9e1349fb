/*
 * operand.c
 *		Chooses a method for each expression, and bounds the memory of a batch's results.
 *
 * Whatever the method, an expression sees only rows that a stock plan would give it.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "nodes/nodeFuncs.h"
#include "utils/datum.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "scan/expr/method.h"

/* What the results of one batch may take: those of one operand, and those of all. */
#define OPERAND_BYTES ((size_t) 256 * 1024)
#define BATCH_BYTES ((size_t) 2048 * 1024)

/* Each part has a vector. After so many, expressions are no longer taken apart. */
#define MAX_PARTS 1024

#define REFILL_BYTES ((size_t) 4096)

static void *
prepare_constant(Operand *operand, Expr *expression)
{
	return is_fixed(expression) ? evaluator_constant(operand->evaluator, expression) : NULL;
}

static bool
load_constant(Operand *operand, void *state, const Selection *selection)
{
	const Const *constant = state;

	operand_fill(operand, selection, constant->constvalue, constant->constisnull);
	return true;
}

static void *
accept_any(Operand *operand, Expr *expression)
{
	return operand;
}

static bool
load_by_program(Operand *operand, void *state, const Selection *selection)
{
	for (int i = 0; i < selection->count; i++)
		if (!operand_compute(operand, selection->rows[i]))
			return false;
	return true;
}

static const Method constant_method = {is_fixed, prepare_constant, load_constant};
static const Method program_method = {NULL, accept_any, load_by_program};

/* The quickest first. When the last has given up, the operand has no vector. */
static const Method *const methods[] = {
	&constant_method,	   &calendar_method, &shift_method,		&memo_method,	&jsonb_method,
	&arithmetic_method,	   &decimal_method,	 &text_cast_method, &choice_method, &condition_method,
	&concatenation_method, &call_method,	 &program_method};

#define METHOD_COUNT ((int) lengthof(methods))

/* The column, if an expression is one under casts that do not change a value in a Vector. */
static Var *
plain_column(Expr *expression)
{
	Call call;

	expression = without_relabeling(expression);
	if (call_recognise(expression, &call) &&
		(call.function == F_INT8_INT4 || call.function == F_INT8_INT2 ||
		 call.function == F_INT4_INT2))
		return plain_column(linitial(call.arguments));
	return IsA(expression, Var) ? (Var *) expression : NULL;
}

bool
operand_is_batched(Expr *expression)
{
	if (plain_column(expression) != NULL)
		return true;
	if (is_sprawling(expression) || is_opaque(expression))
		return false;
	for (int i = 0; i < METHOD_COUNT; i++)
		if (methods[i]->is_batched != NULL &&
			methods[i]->is_batched(without_relabeling(expression)))
			return true;
	return false;
}

bool
operands_are_batched(const List *expressions)
{
	const ListCell *cell;

	foreach (cell, expressions)
		if (!operand_is_batched(lfirst(cell)))
			return false;
	return true;
}

static Operand *
new_operand(Evaluator *evaluator, Expr *expression)
{
	Operand *operand = palloc0(sizeof(Operand));
	const Var *column = plain_column(expression);

	operand->program = program_of(evaluator, expression);
	operand->evaluator = evaluator;
	get_typlenbyval(exprType((Node *) expression), &operand->length, &operand->by_value);
	if (column != NULL)
		operand->vector = batch_want_column(evaluator->batch, column->varattno);
	else
		operand->vector = operand->results = palloc0(sizeof(Vector));
	return operand;
}

static Operand *
share_operand(Evaluator *evaluator, Expr *expression, bool is_part)
{
	expression = without_relabeling(expression);

	Operand *operand = shareable_find(&evaluator->operands, expression, is_part);

	if (operand == NULL)
	{
		operand = new_operand(evaluator, expression);
		shareable_add(&evaluator->operands, operand, is_part);
		evaluator->part_count += is_part && operand->results != NULL;
	}
	else if (!operand->is_shared)
	{
		/* Its first user may be holding the results of this batch. */
		operand->is_shared = true;
		selection_mark(&operand->last_load, operand->is_loaded);
	}
	return operand;
}

Operand *
operand_create_part(Evaluator *evaluator, Expr *expression)
{
	return share_operand(evaluator, expression, true);
}

Operand *
operand_create(Evaluator *evaluator, Expr *expression)
{
	evaluator_admit(evaluator, expression);
	if (!is_opaque(expression))
		return share_operand(evaluator, expression, false);

	Operand *operand = new_operand(evaluator, expression);

	/* It must run only once for a row, so it cannot start with a vector and then give that up. */
	operand->is_opaque = true;
	operand->program.state = ExecInitExpr(expression, evaluator->node);
	operand->method = METHOD_COUNT - operand->by_value;
	operand->vector = operand->by_value ? operand->results : NULL;
	return operand;
}

bool
operand_is_cached(const Operand *operand)
{
	return operand->method < METHOD_COUNT && (methods[operand->method] == &calendar_method ||
											  methods[operand->method] == &memo_method);
}

/* Forgets what was for an earlier batch, or an earlier scan. */
static void
catch_up(Operand *operand)
{
	const Evaluator *evaluator = operand->evaluator;
	Vector *results = operand->results;

	if (operand->scan_number != evaluator->scan_number && !operand->is_opaque)
	{
		operand->scan_number = evaluator->scan_number;
		operand->method = 0;
		operand->state = NULL;
		operand->vector = results;
	}
	operand->batch_number = evaluator->batch_number;
	operand->batch_bytes = 0;
	operand->last_load.count = 0;
	operand->spare = operand->spare_end = NULL;
	if (results->has_nulls)
		memset(results->nulls, 0, sizeof(results->nulls));
	results->has_nulls = false;
	if (operand->is_shared)
		memset(operand->is_loaded, 0, sizeof(operand->is_loaded));
}

static bool
try_method(Operand *operand, const Method *method, const Selection *selection)
{
	if (operand->state == NULL)
	{
		Expr *expression = operand->program.expression;
		bool has_parts =
			method != &constant_method && method != &program_method && !operand_is_cached(operand);

		if (has_parts && (operand->evaluator->part_count > MAX_PARTS || is_sprawling(expression)))
			return false;

		MemoryContext previous = MemoryContextSwitchTo(operand->evaluator->scan_memory);

		operand->state = method->prepare(operand, expression);
		MemoryContextSwitchTo(previous);
	}
	return operand->state != NULL && method->load(operand, operand->state, selection);
}

void
operand_load(Operand *operand, const Selection *selection)
{
	Selection missing;

	program_load(&operand->program);
	if (operand->results == NULL)
		return;
	check_stack_depth();
	if (operand->batch_number != operand->evaluator->batch_number)
		catch_up(operand);
	if (selections_are_equal(&operand->last_load, selection))
		return;
	selection_copy(&operand->last_load, selection);
	if (operand->is_shared)
	{
		selection_copy(&missing, selection);
		KEEP_ROWS(&missing, !operand->is_loaded[row]);
		selection_mark(&missing, operand->is_loaded);
		selection = &missing;
	}
	while (operand->method < METHOD_COUNT && selection->count > 0 &&
		   !try_method(operand, methods[operand->method], selection))
	{
		/* It may have left results that were not final. */
		operand_fill(operand, selection, 0, false);
		operand->method++;
		operand->state = NULL;
	}
	if (operand->method == METHOD_COUNT)
		operand->vector = NULL;
}

bool
operands_load(Operand *const *operands, int count, const Selection *selection)
{
	for (int i = 0; i < count; i++)
		if (operands[i] != NULL)
			operand_load(operands[i], selection);

	/* One can lose its vector as a part of a later one. */
	for (int i = 0; i < count; i++)
		if (operands[i] != NULL && operands[i]->vector == NULL)
			return false;
	return true;
}

bool
operand_refill(Operand *operand, size_t size)
{
	Evaluator *evaluator = operand->evaluator;

	size = Max(size, REFILL_BYTES);
	if (operand->batch_bytes + size > OPERAND_BYTES || evaluator->batch_bytes + size > BATCH_BYTES)
		return false;
	operand->batch_bytes += size;
	evaluator->batch_bytes += size;
	operand->spare = MemoryContextAlloc(evaluator->batch_memory, size);
	operand->spare_end = operand->spare + size;
	return true;
}

bool
operand_store(Operand *operand, int row, Datum value, bool is_null)
{
	if (is_null)
		vector_set_null(operand->results, row);
	else if (operand->by_value)
		operand->results->values[row] = sign_extend(value, operand->length);
	else
	{
		const char *bytes = DatumGetPointer(value);

		/* An expanded or indirect value points to memory that will not last. */
		if (operand->length == -1 && VARATT_IS_EXTERNAL(bytes) && !VARATT_IS_EXTERNAL_ONDISK(bytes))
			return false;

		size_t size = operand->length == -1 ? VARSIZE_ANY(bytes)
											: datumGetSize(value, false, operand->length);
		void *copy = operand_allocate(operand, size);

		if (copy == NULL)
			return false;
		operand->results->values[row] = PointerGetDatum(memcpy(copy, bytes, size));
	}
	return true;
}

bool
operand_compute(Operand *operand, int row)
{
	bool is_null;
	Datum value = program_run(&operand->program, row, &is_null);

	return operand_store(operand, row, value, is_null);
}

void
operand_fill(Operand *operand, const Selection *selection, Datum value, bool is_null)
{
	Vector *results = operand->results;
	int count = selection->count;

	if (is_null)
		value = 0;
	else if (operand->by_value)
		value = sign_extend(value, operand->length);
	results->has_nulls |= is_null;

	/* When no row has been rejected, an ELSE of NULL or 0 is two calls of memset(). */
	if (value == 0 && count > 0 && selection->rows[count - 1] == count - 1)
	{
		memset(results->values, 0, count * sizeof(Datum));
		memset(results->nulls, is_null, count * sizeof(bool));
		return;
	}
	for (int i = 0; i < count; i++)
		results->values[selection->rows[i]] = value;
	if (results->has_nulls)
		for (int i = 0; i < count; i++)
			results->nulls[selection->rows[i]] = is_null;
}

const Selection *
operand_pass_nulls(Operand *operand, const Vector *argument, const Selection *selection,
				   Selection *space)
{
	Vector *results = operand->results;
	int count = selection->count;
	int kept = 0;

	if (!argument->has_nulls)
		return selection;
	for (int i = 0; i < count; i++)
	{
		uint16 row = selection->rows[i];
		bool is_null = argument->nulls[row];

		results->values[row] = 0;
		results->nulls[row] = is_null;
		space->rows[kept] = row;
		kept += !is_null;
	}
	results->has_nulls |= kept < count;
	space->count = kept;
	return space;
}
