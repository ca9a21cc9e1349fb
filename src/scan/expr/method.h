/*
 * method.h
 *		The ways to work out an operand, and what they have in common.
 *
 * An operand uses the first method in operand.c's table that accepts it. A method can give up at
 * any batch, and then the next one that accepts takes over.
 */
#ifndef HLL_SCAN_METHOD_H
#define HLL_SCAN_METHOD_H

#include "core/base/bytes.h"
#include "pg/compat.h"
#include "scan/expr/inspect.h"
#include "scan/expr/operand.h"
#include "scan/expr/selection.h"

typedef struct Method
{
	/* Whether it accepts the expression, and its parts need no call for each row. May be NULL. */
	bool (*is_batched)(Expr *expression);

	/* Returns its state, or NULL to decline. Runs in the scan's memory, when a row is waiting. */
	void *(*prepare)(Operand *operand, Expr *expression);

	/* Fills in `results` for one row or more, or returns false to give up. */
	bool (*load)(Operand *operand, void *state, const Selection *selection);
} Method;

extern const Method calendar_method, jsonb_method, arithmetic_method, decimal_method, shift_method,
	text_cast_method, memo_method, choice_method, condition_method, concatenation_method,
	call_method;

/* An operand for a part of an admitted expression. Call it in the scan's memory. */
extern Operand *operand_create_part(Evaluator *evaluator, Expr *expression);

extern bool operands_are_batched(const List *expressions);

/* Loads several operands, and skips any that is NULL. False if one of them has no vector. */
extern bool operands_load(Operand *const *operands, int count, const Selection *selection);

/* Whether it works from remembered results. */
extern bool operand_is_cached(const Operand *operand);

/* Makes `size` bytes or more spare. False if they do not fit. */
extern bool operand_refill(Operand *operand, size_t size);

/* Stores a row's result, copying it if it is passed by reference. False if it does not fit. */
extern bool operand_store(Operand *operand, int row, Datum value, bool is_null);

/* Stores what PostgreSQL makes of one row. False if it does not fit. */
extern bool operand_compute(Operand *operand, int row);

/* Stores one lasting value for many rows. */
extern void operand_fill(Operand *operand, const Selection *selection, Datum value, bool is_null);

/* Aligned space that lasts for the batch, or NULL if it does not fit. */
static inline void *
operand_allocate(Operand *operand, size_t size)
{
	size = MAXALIGN(size);
	if (unlikely((size_t) (operand->spare_end - operand->spare) < size) &&
		!operand_refill(operand, size))
		return NULL;
	operand->spare += size;
	return operand->spare - size;
}

/* A batch starts with no result marked as NULL, so a method need mark only those that are. */
static inline void
vector_set_null(Vector *vector, int row)
{
	vector->has_nulls = vector->nulls[row] = true;
	vector->values[row] = 0;
}

/*
 * The rows for which the argument of a strict function is not NULL: `selection` itself, or else
 * `space`. The results of the other rows become NULL.
 */
extern const Selection *operand_pass_nulls(Operand *operand, const Vector *argument,
										   const Selection *selection, Selection *space);

/* Finds the content of a varlena, unless it is compressed or out of line. */
static inline bool
read_in_place(Datum value, const uint8 **bytes, size_t *size)
{
	const char *header = DatumGetPointer(value);

	if (likely(VARATT_IS_1B(header)))
	{
		if (unlikely(VARATT_IS_1B_E(header)))
			return false;
		*bytes = (const uint8 *) VARDATA_1B(header);
		*size = VARSIZE_1B(header) - VARHDRSZ_SHORT;
		return true;
	}
	if (unlikely(!VARATT_IS_4B_U(header)))
		return false;
	*bytes = (const uint8 *) VARDATA_4B(header);
	*size = VARSIZE_4B(header) - VARHDRSZ;
	return true;
}

#endif
