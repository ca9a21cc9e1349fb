/*
 * count.c
 *		Counts, their bounds, and the private count.
 */
#include "postgres.h"

#include <math.h>

#include "pg/count.h"

int64
count_of_estimate(double estimate)
{
	if (isinf(estimate))
		ereport(ERROR, (errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
						errmsg("hll sketch is saturated: its regwidth is too small for the set"),
						errdetail("Every register is at its maximum, so the estimate is infinite."),
						errhint("Rebuild the sketch with a larger regwidth.")));

	estimate = rint(estimate);
	if (!FLOAT8_FITS_IN_INT64(estimate))
		ereport(ERROR, (errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
						errmsg("count %g is out of range for type bigint", estimate),
						errhint("hll_cardinality() returns the estimate as double precision.")));
	return (int64) estimate;
}
