/*
 * evaluator.h
 *		What the expressions of one scan share, and the way to PostgreSQL's own evaluator.
 *
 * An operand or a test decides how to work when its first row arrives. By then a stock plan would
 * have computed its stable parts too, so they can be taken as constants. A rescan undoes all that.
 */
#ifndef HLL_SCAN_EVALUATOR_H
#define HLL_SCAN_EVALUATOR_H

#include "miscadmin.h"
#include "nodes/execnodes.h"
#include "pgtime.h"
#include "utils/memutils.h"

#include "pg/batch.h"
#include "pg/garbage.h"

/* Operands or tests that an equal expression can use again. */
typedef struct Shareable
{
	List *of_query; /* those that the node asked for */
	List *of_scan;	/* their parts */
} Shareable;

typedef struct Evaluator
{
	PlanState *node;
	Batch *batch;
	ExprContext *context; /* its per-tuple memory is for work on one row */
	Oid user;			  /* who started the query */
	List *programs;		  /* each that has run, with its state */
	Shareable operands;
	Shareable tests;

	/* Until the next rescan */
	uint64 scan_number;
	MemoryContext scan_memory;
	pg_tz *zone;
	int part_count; /* of operands */
	int cache_count;
	List *diverse_inputs; /* expressions that had too many values to remember */

	/* Until the next batch */
	uint64 batch_number;
	MemoryContext batch_memory;
	size_t batch_bytes; /* that operands have been granted */
} Evaluator;

/* An expression for PostgreSQL's evaluator, built when it is first run. */
typedef struct Program
{
	Evaluator *evaluator;
	Expr *expression;
	List *columns; /* Vars */
	ExprState *state;
} Program;

extern Evaluator *evaluator_create(PlanState *node, Batch *batch);

/* Call before each batch, and whenever its columns change. It frees the results of the last one. */
extern void evaluator_start_batch(Evaluator *evaluator);

/* Forgets the values of parameters and stable functions, and all that was worked out from them. */
extern void evaluator_rescan(Evaluator *evaluator);

/* Checks EXECUTE on the functions of an expression that is then worked out in another way. */
extern void check_privileges(Expr *expression);

/* Checks privileges, and tells the batch which columns will be read. Call it before any batch. */
extern void evaluator_admit(Evaluator *evaluator, Expr *expression);

/* The value of a fixed expression, not toasted. Ask only if a row needs it, since it can fail. */
extern Const *evaluator_constant(Evaluator *evaluator, Expr *expression);

/* The operand or test whose Program, its first field, is for an equal expression; or NULL. */
extern void *shareable_find(const Shareable *shareable, Expr *expression, bool is_part);
extern void shareable_add(Shareable *shareable, void *added, bool is_part);

extern Program program_of(Evaluator *evaluator, Expr *expression);

/* Extracts the columns that it reads. */
extern void program_load(const Program *program);

/* Runs it on one loaded row. It first frees what the row before left. */
extern Datum program_run(Program *program, int row, bool *is_null);

/* Whether a condition is `wanted`, and so not NULL, for one loaded row. */
static inline bool
program_gives(Program *program, int row, bool wanted)
{
	bool is_null;
	Datum value = program_run(program, row, &is_null);

	return !is_null && DatumGetBool(value) == wanted;
}

static inline void
evaluator_forget_row(Evaluator *evaluator)
{
	free_garbage(evaluator->context->ecxt_per_tuple_memory);
}

#endif
