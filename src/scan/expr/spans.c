/*
 * spans.c
 *		Each move adds one constant to all the moments of a span, so it ends the span where that
 *		constant would change: at a zone's next transition of any kind, or at midnight.
 */
#include "postgres.h"

#include "utils/datetime.h"
#include "utils/fmgrprotos.h"
#include "utils/timestamp.h"

#include "scan/expr/spans.h"

#define NEVER (PG_INT64_MAX / 2)

/* The remainder of a division that rounds down. */
static int64
floor_remainder(int64 dividend, int64 divisor)
{
	return (dividend % divisor + divisor) % divisor;
}

static Timestamp
next_border(Timestamp moment, int64 stride, Timestamp origin)
{
	return moment + stride - floor_remainder(moment - origin, stride);
}

static pg_time_t
unix_time(Timestamp moment)
{
	return (moment - floor_remainder(moment, USECS_PER_SEC) - UNIX_EPOCH_MOMENT) / USECS_PER_SEC;
}

static struct pg_tm
fields_of(Timestamp moment)
{
	struct pg_tm fields;
	fsec_t fraction;

	if (timestamp2tm(moment, NULL, &fields, &fraction, NULL, NULL) != 0)
		elog(ERROR, "a moment of the batch scan's calendar is out of range");
	return fields;
}

Timestamp
next_transition(const pg_tz *zone, Timestamp moment, int64 *offset)
{
	pg_time_t start = unix_time(moment);
	pg_time_t transition;
	long before, after;
	int dst_before, dst_after;
	int found = 0;

	/* Asked at the last transition in its table, PostgreSQL overlooks those that follow by rule. */
	for (pg_time_t at = start; found == 0 && at <= start + 1; at++)
		found =
			pg_next_dst_boundary(&at, &before, &dst_before, &transition, &after, &dst_after, zone);
	*offset = found > 0 ? after * USECS_PER_SEC : 0;
	if (found < 0)
		return moment + 1;
	return found == 0 ? NEVER : transition * USECS_PER_SEC + UNIX_EPOCH_MOMENT;
}

static Timestamp
move_to_local(const pg_tz *zone, Timestamp *moment)
{
	pg_time_t time = unix_time(*moment);
	const struct pg_tm *local = pg_localtime(&time, zone);
	int64 later_offset;
	Timestamp end = next_transition(zone, *moment, &later_offset);

	if (local == NULL)
		return *moment + 1;
	*moment += local->tm_gmtoff * USECS_PER_SEC;
	return end;
}

/*
 * PostgreSQL looks at the first transition since a day before. A local time that was skipped or
 * repeated takes the later offset from the time that clocks show just after that transition.
 */
static Timestamp
move_from_local(pg_tz *zone, Timestamp *moment)
{
	struct pg_tm fields = fields_of(*moment);
	int64 later_offset;
	Timestamp transition = next_transition(zone, *moment - USECS_PER_DAY, &later_offset);
	Timestamp end = transition + USECS_PER_DAY;

	if (*moment < transition + later_offset)
		end = Min(end, transition + later_offset);
	*moment += DetermineTimeZoneOffset(&fields, zone) * USECS_PER_SEC;
	return end;
}

static Timestamp
move_by_months(int64 months, Timestamp *moment)
{
	Interval interval = {.month = (int32) months};
	Timestamp end = next_border(*moment, USECS_PER_DAY, 0);

	*moment = DatumGetTimestamp(DirectFunctionCall2(
		timestamp_pl_interval, TimestampGetDatum(*moment), IntervalPGetDatum(&interval)));
	return end;
}

static Timestamp
cut_months(int months, Timestamp moment)
{
	struct pg_tm fields = fields_of(moment);
	int next = ((fields.tm_mon - 1) / months + 1) * months;
	int day = date2j(fields.tm_year + next / MONTHS_PER_YEAR, next % MONTHS_PER_YEAR + 1, 1);

	return (day - POSTGRES_EPOCH_JDATE) * USECS_PER_DAY;
}

/* Near a border, rounding could put a moment on either side. Each such moment is its own span. */
static Timestamp
cut_rounded(const Stage *stage, Timestamp moment)
{
	const Rounding *rounding = &stage->rounding;
	int64 magnitude = Max(moment, -moment) + stage->amount + rounding->drift;
	int64 doubt = magnitude * rounding->count >> 52;
	Timestamp border = next_border(moment, stage->amount, stage->origin);

	if ((moment < 0 && rounding->fails_negative) ||
		(moment <= border - stage->amount + doubt && !rounding->keeps_border))
		return moment + 1;
	return Max(moment + 1, Min(border - doubt, rounding->limit));
}

/* Takes a moment through a stage. Returns the first later one, before any move, that may differ. */
static Timestamp
pass_stage(const Stage *stage, Timestamp start, Timestamp *moment)
{
	Timestamp before = *moment;

	switch (stage->kind)
	{
		case MOVE_TO_START:
			*moment = start;
			return NEVER;
		case MOVE_BY:
			*moment += stage->amount;
			return NEVER;
		case MOVE_BY_MONTHS:
			return move_by_months(stage->amount, moment);
		case MOVE_TO_LOCAL:
			return move_to_local(stage->zone, moment);
		case MOVE_FROM_LOCAL:
			return move_from_local(stage->zone, moment);
		case MOVE_TO_TIME_OF_DAY:
			*moment = floor_remainder(before, USECS_PER_DAY);
			return next_border(before, USECS_PER_DAY, 0);
		case CUT_AT:
			return before < stage->origin ? Min(stage->origin, NEVER) : NEVER;
		case CUT_EVERY:
			return next_border(before, stage->amount, stage->origin);
		case CUT_BINS:
			/* Minor releases disagree about a moment that is on a border and before the origin. */
			if (before < stage->origin && (before - stage->origin) % stage->amount == 0)
				return before + 1;
			return next_border(before, stage->amount, stage->origin);
		case CUT_ROUNDED:
			return cut_rounded(stage, before);
		case CUT_MONTHS:
			return cut_months((int) stage->amount, before);
	}
	pg_unreachable();
}

int64
span_after(const List *stages, Timestamp moment)
{
	Timestamp start = moment;
	int64 span = NEVER;
	const ListCell *cell;

	foreach (cell, stages)
	{
		Timestamp before = moment;
		Timestamp end = pass_stage(lfirst(cell), start, &moment);

		if (moment <= -MAX_MOMENT || moment >= MAX_MOMENT)
			return 0;
		span = Min(span, Min(end - before, MAX_MOMENT - moment) - 1);
	}
	return span;
}
