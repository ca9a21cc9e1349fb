/*
 * calendar.h
 *		What the planner needs to know about keys that are step functions of time.
 */
#ifndef HLL_SCAN_CALENDAR_H
#define HLL_SCAN_CALENDAR_H

#include "nodes/primnodes.h"

/* An expression that gives one result throughout each hour, day, month or the like. */
typedef struct Truncation
{
	Expr *moment; /* the column: a timestamp, a timestamptz, a date, or Unix seconds */
	int64 period; /* about how far apart the results are, in the column's own units */
	double most;  /* how many results it can have at all, as 24 hours of the day; may be infinite */
} Truncation;

extern bool truncation_recognise(Expr *expression, Truncation *truncation);

#endif
