/*
 * filter.h
 *		WHERE, FILTER and WHEN over a batch.
 */
#ifndef HLL_SCAN_FILTER_H
#define HLL_SCAN_FILTER_H

#include "scan/expr/operand.h"

typedef struct Test Test;

/* A filter that tests the conditions in their order. Call before any batch. */
extern List *filter_create(Evaluator *evaluator, List *conditions);

/*
 * Narrows a selection of live rows to those that pass. No condition sees a row that an earlier one
 * has rejected, which row-level security relies on.
 */
extern void filter_apply(List *filter, Selection *selection);

/* A test of a part of an admitted expression. Call it in the scan's memory. */
extern Test *test_create_part(Evaluator *evaluator, Expr *condition, bool wanted);

/* Keeps the rows for which the condition is `wanted`. It is neither for those where it is NULL. */
extern void test_apply(Test *test, Selection *selection);

#endif
