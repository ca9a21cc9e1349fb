/*
 * row_keys.h
 *		Hashes a value such as (user_id, site) a field at a time, without forming the rows.
 */
#ifndef HLL_SCAN_ROW_KEYS_H
#define HLL_SCAN_ROW_KEYS_H

#include "agg/call.h"
#include "scan/expr/operand.h"

typedef struct RowKeys RowKeys;

/* NULL unless the call wants only the hll_hash of such a value. */
extern RowKeys *row_keys_create(Evaluator *evaluator, const SketchCall *call);

/* Gives key i to the selection's row i. */
extern void row_keys_compute(RowKeys *row, const Selection *selection, uint64 *keys);

#endif
