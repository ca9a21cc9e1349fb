/*
 * spans.h
 *		Follows a moment through shifts, time zones and truncations, to find how much later it could
 *		be with no change in the outcome.
 */
#ifndef HLL_SCAN_SPANS_H
#define HLL_SCAN_SPANS_H

#include "datatype/timestamp.h"
#include "nodes/pg_list.h"
#include "pgtime.h"

/* About 2,000 years either side of 2000: far from where a moment is infinite or out of range. */
#define MAX_MOMENT (INT64CONST(1) << 56)

#define UNIX_EPOCH_MOMENT ((UNIX_EPOCH_JDATE - POSTGRES_EPOCH_JDATE) * USECS_PER_DAY)

/* A move changes the moment in hand. A cut ends the span at the moment's next border. */
typedef enum StageKind
{
	MOVE_TO_START, /* takes the column's moment again */
	MOVE_BY,	   /* `amount` microseconds */
	MOVE_BY_MONTHS,
	MOVE_TO_LOCAL, /* in `zone` */
	MOVE_FROM_LOCAL,
	MOVE_TO_TIME_OF_DAY,
	CUT_AT,		 /* `origin` */
	CUT_EVERY,	 /* `amount` microseconds from `origin` */
	CUT_BINS,	 /* the same, by date_bin() */
	CUT_ROUNDED, /* the same, by arithmetic on seconds */
	CUT_MONTHS,	 /* every `amount` months from January */
} StageKind;

/* How far arithmetic on a count of seconds can be trusted. */
typedef struct Rounding
{
	int count;			 /* of operations that round, each by at most 2^-53 of its operands */
	int64 drift;		 /* how much larger than the moment those operands can be */
	bool keeps_border;	 /* a moment on a border is sure to give the result that follows it */
	bool fails_negative; /* below zero, the borders lie elsewhere */
	int64 limit;		 /* past this the arithmetic may overflow */
} Rounding;

typedef struct Stage
{
	StageKind kind;
	int64 amount;
	int64 origin;
	pg_tz *zone;
	Rounding rounding;
	int cycle; /* for estimates: after so many borders the results repeat; 0 if they never do */
} Stage;

/* How many microseconds after a moment are sure to be on the same side of every cut. */
extern int64 span_after(const List *stages, Timestamp moment);

/* A zone's first transition after a moment, and its offset to UTC from then on. */
extern Timestamp next_transition(const pg_tz *zone, Timestamp moment, int64 *offset);

#endif
