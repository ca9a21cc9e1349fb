/*
 * rows.c
 *		Deforms a page's tuples as the batch scan does, and evaluates the index's expressions.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "optimizer/optimizer.h"

#include "hashing/functions.h"
#include "index/rows.h"
#include "pg/compat.h"
#include "pg/deform.h"

/* A column of the table, its hash, or any other expression. */
typedef struct Source
{
	const Vector *column;
	Hasher *hasher;
	ExprState *expression;
	int16 length; /* of the expression's type, if that is passed by value */
	Vector *result;
} Source;

struct IndexRows
{
	Batch *batch; /* its columns are the table's */
	Deformer *deformer;
	List *wanted;

	EState *executor;
	ExprContext *context; /* its per-tuple memory lasts for a page */
	ExprState *predicate;
	int source_count;
	Source sources[MAX_COLUMNS];

	int count;
	PageTuples kept; /* by the predicate */
	PageValues values;
};

static const Vector *
want_column(IndexRows *rows, AttrNumber column)
{
	rows->wanted = list_append_unique_int(rows->wanted, column);
	return batch_want_column(rows->batch, column);
}

static void
want_columns_of(IndexRows *rows, Node *expression)
{
	ListCell *cell;

	foreach (cell, pull_var_clause(expression, 0))
		(void) want_column(rows, lfirst_node(Var, cell)->varattno);
}

static Source
source_of(IndexRows *rows, const IndexColumn *column)
{
	Expr *expression = column->expression;

	if (IsA(expression, Var))
		return (Source){.column = want_column(rows, ((Var *) expression)->varattno)};

	Source source = {.length = column->by_value ? column->length : 0,
					 .result = palloc(sizeof(Vector))};
	HashCall hash;

	/* This also checks that the owner may execute the functions. */
	source.expression = ExecPrepareExpr(expression, rows->executor);
	want_columns_of(rows, (Node *) expression);
	if (hash_call_recognise(expression, &hash) && IsA(hash.value, Var))
	{
		source.column = want_column(rows, ((Var *) hash.value)->varattno);
		source.hasher = hash_call_hasher(&hash);
	}
	return source;
}

IndexRows *
rows_create(const IndexColumns *columns, Relation heap)
{
	IndexRows *rows = palloc0(sizeof(IndexRows));
	TupleDesc table = RelationGetDescr(heap);
	AttrNumber *attributes = palloc(table->natts * sizeof(AttrNumber));

	rows->batch = batch_create(table);
	rows->executor = CreateExecutorState();
	rows->context = GetPerTupleExprContext(rows->executor);
	rows->context->ecxt_scantuple = ExecInitExtraTupleSlot(rows->executor, table, &TTSOpsVirtual);
	ExecStoreAllNullTuple(rows->context->ecxt_scantuple);
	rows->predicate = ExecPrepareQual(columns->predicate, rows->executor);
	want_columns_of(rows, (Node *) columns->predicate);

	rows->source_count = columns->count;
	for (int i = 0; i < columns->count; i++)
		rows->sources[i] = source_of(rows, &columns->at[i]);

	for (int i = 0; i < table->natts; i++)
		attributes[i] = (AttrNumber) (i + 1);
	rows->deformer = deformer_create(rows->batch, table, attributes);
	return rows;
}

void
rows_free(IndexRows *rows)
{
	ExecResetTupleTable(rows->executor->es_tupleTable, false);
	FreeExecutorState(rows->executor);
}

static void
deform(IndexRows *rows, const PageTuples *page)
{
	ListCell *cell;

	rows->count = page->count;
	deformer_start(rows->deformer, page->tuples, page->count);
	foreach (cell, rows->wanted)
		batch_extract(rows->batch, (AttrNumber) lfirst_int(cell));
}

static bool
reads_external_value(const IndexRows *rows, const PageTuples *page)
{
	unsigned flags = 0;
	ListCell *cell;

	for (int row = 0; row < page->count; row++)
		flags |= page->tuples[row]->t_infomask;
	foreach (cell, flags & HEAP_HASEXTERNAL ? rows->wanted : NIL)
	{
		const Vector *vector = rows->batch->columns[lfirst_int(cell) - 1];

		if (TupleDescAttr(rows->batch->descriptor, lfirst_int(cell) - 1)->attlen != -1)
			continue;
		for (int row = 0; row < rows->count; row++)
			if (!vector_is_null(vector, row) &&
				VARATT_IS_EXTERNAL(DatumGetPointer(vector->values[row])))
				return true;
	}
	return false;
}

static ExprContext *
load_row(IndexRows *rows, int row)
{
	TupleTableSlot *slot = rows->context->ecxt_scantuple;
	ListCell *cell;

	foreach (cell, rows->wanted)
	{
		int index = lfirst_int(cell) - 1;

		slot->tts_values[index] = rows->batch->columns[index]->values[row];
		slot->tts_isnull[index] = vector_is_null(rows->batch->columns[index], row);
	}
	return rows->context;
}

static void
apply_predicate(IndexRows *rows, const PageTuples *page)
{
	rows->kept.count = 0;
	for (int row = 0; row < rows->count; row++)
	{
		if (ExecQual(rows->predicate, load_row(rows, row)))
			rows->kept.tuples[rows->kept.count++] = page->tuples[row];
		ResetExprContext(rows->context);
	}
	deform(rows, &rows->kept);
}

static const Vector *
evaluate(IndexRows *rows, const Source *source)
{
	Vector *result = source->result;

	if (result == NULL)
		return source->column;
	result->has_nulls = false;
	if (source->hasher != NULL && !source->column->has_nulls)
	{
		hasher_many(source->hasher, source->column->values, rows->count, (uint64 *) result->values);
		return result;
	}
	for (int row = 0; row < rows->count; row++)
	{
		bool is_null;
		Datum value = ExecEvalExprSwitchContext(source->expression, load_row(rows, row), &is_null);

		vector_set(result, row, source->length > 0 ? sign_extend(value, source->length) : value,
				   is_null);
	}
	return result;
}

const PageValues *
rows_evaluate(IndexRows *rows, const PageTuples *page, const PageTuples *next)
{
	ResetExprContext(rows->context);
	deformer_expect(rows->deformer, NULL, 0);
	deform(rows, page);
	if (reads_external_value(rows, page))
		return NULL;
	if (rows->predicate != NULL)
		apply_predicate(rows, page);
	if (next != NULL)
		deformer_expect(rows->deformer, next->tuples, next->count);
	rows->values.batch = rows->batch;
	rows->values.count = rows->count;
	for (int i = 0; i < rows->source_count; i++)
	{
		const Vector *vector = evaluate(rows, &rows->sources[i]);

		rows->values.columns[i] =
			(ColumnValues){vector->values, vector->has_nulls ? vector->nulls : NULL};
	}
	return &rows->values;
}
