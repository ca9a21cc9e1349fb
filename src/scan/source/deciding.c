/*
 * deciding.c
 *		Asks each step function how far it is flat. Equal results at a span's ends would not do.
 */
#include "postgres.h"

#include "scan/expr/inspect.h"
#include "scan/expr/staircase.h"
#include "scan/source/deciding.h"

typedef struct Step
{
	const Staircase *staircase; /* NULL if its fixed parts turned out not to suit */
	TimeSpan flat;				/* the last such stretch that was found */

	/* For a bound */
	FmgrInfo *comparison;
	const Const *limit;
	bool limit_is_first;
} Step;

struct Decider
{
	int count;
	Step steps[FLEXIBLE_ARRAY_MEMBER];
};

static void
describe_bound(Step *step, Expr *bound, Evaluator *evaluator)
{
	Call call;

	(void) call_recognise(bound, &call);
	step->limit_is_first = is_fixed(linitial(call.arguments));

	/* The evaluator frees its own if the session's zone changes. */
	step->limit =
		copyObject(evaluator_constant(evaluator, list_nth(call.arguments, !step->limit_is_first)));
	step->comparison = palloc(sizeof(FmgrInfo));
	fmgr_info(call.function, step->comparison);
}

Decider *
decider_create(const Match *match, Evaluator *evaluator)
{
	Decider *decider = palloc0(sizeof(Decider) + list_length(match->steps) * sizeof(Step));
	ListCell *cell;

	evaluator_start_batch(evaluator);
	foreach (cell, match->steps)
	{
		Step *step = &decider->steps[decider->count++];

		step->staircase = staircase_create(lfirst(cell), evaluator);
		if (list_member(match->bounds, lfirst(cell)))
			describe_bound(step, lfirst(cell), evaluator);
	}
	return decider;
}

static bool
is_flat(Step *step, TimeSpan span)
{
	if (step->staircase != NULL && (span.first < step->flat.first || span.last > step->flat.last))
		step->flat = (TimeSpan){span.first, staircase_span_end(step->staircase, span.first)};
	return span.first == span.last || (step->staircase != NULL && span.last <= step->flat.last);
}

static bool
meets_bound(const Step *step, Timestamp moment)
{
	Datum arguments[] = {step->limit->constvalue, step->limit->constvalue};

	arguments[step->limit_is_first] = Int64GetDatum(moment);
	return DatumGetBool(FunctionCall2(step->comparison, arguments[0], arguments[1]));
}

bool
span_is_excluded(Decider *decider, TimeSpan span)
{
	for (Step *step = decider->steps; step < decider->steps + decider->count; step++)
		if (step->limit != NULL &&
			(step->limit->constisnull || (is_flat(step, span) && !meets_bound(step, span.first))))
			return true;
	return false;
}

bool
span_is_decided(Decider *decider, TimeSpan span)
{
	for (int i = 0; i < decider->count; i++)
		if (!is_flat(&decider->steps[i], span))
			return false;
	return true;
}
