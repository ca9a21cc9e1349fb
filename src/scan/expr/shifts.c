/*
 * shifts.c
 *		A timestamp plus or minus a fixed interval, as in `at < signed_up + interval '7 days'`.
 *
 * Without months that is one addition, unless the interval has days and the clock changes during
 * them. Such a row goes to PostgreSQL, as does one near either end of time.
 */
#include "postgres.h"

#include "utils/fmgroids.h"
#include "utils/timestamp.h"

#include "scan/expr/method.h"
#include "scan/expr/spans.h"

/* Of an interval's days, and of its time: about a century. */
#define MOST_DAYS 40000
#define EARLIEST (MIN_TIMESTAMP + 3 * MOST_DAYS * USECS_PER_DAY)
#define LATEST (END_TIMESTAMP - 3 * MOST_DAYS * USECS_PER_DAY)

/* To find a local time's offset, PostgreSQL looks this far round it, if offsets are under a day. */
#define MARGIN_DAYS 2

/* The zone is asked about periods of some 19 hours. The answers for nine years are kept. */
#define LOG2_PERIOD 36
#define PERIODS 4096

typedef struct Period
{
	int32 number;
	bool is_known;
	bool is_steady; /* the clock does not change while any of its moments is shifted */
} Period;

typedef struct Shift
{
	Operand *moment;
	int days;
	int64 microseconds; /* the days included */
	Period *periods;	/* NULL if the zone does not matter */
} Shift;

static bool
is_zoned(Oid function)
{
	return function == F_TIMESTAMPTZ_PL_INTERVAL || function == F_TIMESTAMPTZ_MI_INTERVAL;
}

static bool
subtracts(Oid function)
{
	return function == F_TIMESTAMP_MI_INTERVAL || function == F_TIMESTAMPTZ_MI_INTERVAL;
}

static bool
recognise(Expr *expression, Call *call)
{
	return call_recognise(expression, call) &&
		   (call->function == F_TIMESTAMP_PL_INTERVAL || subtracts(call->function) ||
			is_zoned(call->function)) &&
		   is_fixed(lsecond(call->arguments));
}

static bool
is_batched_shift(Expr *expression)
{
	Call call;

	return recognise(expression, &call) && operand_is_batched(linitial(call.arguments));
}

static void *
prepare_shift(Operand *operand, Expr *expression)
{
	Call call;

	if (!recognise(expression, &call))
		return NULL;

	const Const *constant = evaluator_constant(operand->evaluator, lsecond(call.arguments));

	if (constant->constisnull)
		return NULL;

	Interval interval = *DatumGetIntervalP(constant->constvalue);
	bool follows_zone = is_zoned(call.function) && interval.day != 0;
	int sign = subtracts(call.function) ? -1 : 1;

	if (interval.month != 0 || interval.day / MOST_DAYS != 0 ||
		interval.time / (MOST_DAYS * USECS_PER_DAY) != 0)
		return NULL;

	Shift *shift = palloc(sizeof(Shift));

	*shift = (Shift){.moment = operand_create_part(operand->evaluator, linitial(call.arguments)),
					 .days = sign * interval.day,
					 .microseconds = sign * (interval.day * USECS_PER_DAY + interval.time),
					 .periods = follows_zone ? palloc0(PERIODS * sizeof(Period)) : NULL};
	return shift;
}

static pg_noinline bool
clock_is_steady(Timestamp start, int days)
{
	Timestamp first = start + (Min(days, 0) - MARGIN_DAYS) * USECS_PER_DAY;
	Timestamp last = first + (abs(days) + 2 * MARGIN_DAYS + 1) * USECS_PER_DAY;
	pg_time_t time = timestamptz_to_time_t(first);
	const struct pg_tm *local = pg_localtime(&time, session_timezone);
	int64 later_offset;

	return local != NULL && labs(local->tm_gmtoff) < SECS_PER_DAY &&
		   next_transition(session_timezone, first, &later_offset) > last;
}

static inline bool
is_plain_sum(const Shift *shift, Timestamp moment)
{
	if (moment < EARLIEST || moment > LATEST)
		return false;
	if (shift->periods == NULL)
		return true;

	int32 number = (int32) (moment >> LOG2_PERIOD);
	Period *period = &shift->periods[(uint32) number % PERIODS];

	if (unlikely(!period->is_known || period->number != number))
		*period = (Period){number, true,
						   clock_is_steady(number * (INT64_C(1) << LOG2_PERIOD), shift->days)};
	return period->is_steady;
}

static bool
load_shift(Operand *operand, void *state, const Selection *selection)
{
	const Shift *shift = state;
	Selection space;

	operand_load(shift->moment, selection);
	selection = operand_pass_nulls(operand, shift->moment->vector, selection, &space);
	for (int i = 0; i < selection->count; i++)
	{
		int row = selection->rows[i];
		Timestamp moment = DatumGetTimestamp(shift->moment->vector->values[row]);

		if (likely(is_plain_sum(shift, moment)))
			operand->results->values[row] = TimestampGetDatum(moment + shift->microseconds);
		else
			(void) operand_compute(operand, row);
	}
	return true;
}

const Method shift_method = {is_batched_shift, prepare_shift, load_shift};
