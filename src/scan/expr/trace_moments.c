/*
 * trace_moments.c
 *		What each of PostgreSQL's functions on dates and times does to a moment, as stages.
 *
 * The stages need not tell the result, only what it depends on. A function that looks at local
 * fields and at the offset to UTC is flat while the finest of those fields and the offset stay.
 */
#include "postgres.h"

#include "catalog/dependency.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "commands/extension.h"
#include "nodes/nodeFuncs.h"
#include "parser/scansup.h"
#include "utils/builtins.h"
#include "utils/datetime.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"

#include "pg/compat.h"
#include "scan/expr/comparison.h"
#include "scan/expr/tracer.h"

#define USECS_PER_WEEK (7 * USECS_PER_DAY)
#define FIRST_MONDAY (2 * USECS_PER_DAY)

/* Of an interval's months or days. */
#define MAX_YEARS 1000

typedef struct Field
{
	int code;
	StageKind cut;
	int64 amount;
	int cycle; /* if it is extracted */
} Field;

static const Field fields[] = {
	{DTK_SECOND, CUT_EVERY, USECS_PER_SEC},
	{DTK_MINUTE, CUT_EVERY, USECS_PER_MINUTE, MINS_PER_HOUR},
	{DTK_HOUR, CUT_EVERY, USECS_PER_HOUR, HOURS_PER_DAY},
	{DTK_DAY, CUT_EVERY, USECS_PER_DAY, 31},
	{DTK_DOW, CUT_EVERY, USECS_PER_DAY, 7},
	{DTK_ISODOW, CUT_EVERY, USECS_PER_DAY, 7},
	{DTK_DOY, CUT_EVERY, USECS_PER_DAY, 366},
	{DTK_WEEK, CUT_EVERY, USECS_PER_WEEK, 53},
	{DTK_ISOYEAR, CUT_EVERY, USECS_PER_WEEK},
	{DTK_MONTH, CUT_MONTHS, 1, MONTHS_PER_YEAR},
	{DTK_QUARTER, CUT_MONTHS, 3, 4},
	{DTK_YEAR, CUT_MONTHS, MONTHS_PER_YEAR},
	{DTK_DECADE, CUT_MONTHS, MONTHS_PER_YEAR},
	{DTK_CENTURY, CUT_MONTHS, MONTHS_PER_YEAR},
	{DTK_MILLENNIUM, CUT_MONTHS, MONTHS_PER_YEAR},
};

/* Parts of to_char()'s patterns, the finest first. To find one in quoted text does no harm. */
static const struct
{
	const char *text;
	int code;
} patterns[] = {{"us", DTK_MICROSEC}, {"ms", DTK_MICROSEC}, {"ff", DTK_MICROSEC},
				{"ss", DTK_SECOND},	  {"mi", DTK_MINUTE},	{"hh", DTK_HOUR},
				{"am", DTK_HOUR},	  {"pm", DTK_HOUR},		{".m.", DTK_HOUR},
				{"d", DTK_DAY},		  {"w", DTK_DAY},		{"i", DTK_DAY},
				{"j", DTK_DAY},		  {"", DTK_MONTH}};

static char *
text_argument(const Tracer *tracer, const Link *link, int place)
{
	const Const *constant = tracer_argument(tracer, link, place);

	return constant != NULL ? TextDatumGetCString(constant->constvalue) : NULL;
}

static char *
in_lower_case(const char *name)
{
	return downcase_identifier(name, (int) strlen(name), false, false);
}

/* An interval argument, if it is short enough to reckon with. */
static const Interval *
interval_argument(const Tracer *tracer, const Link *link, int place)
{
	const Const *constant = tracer_argument(tracer, link, place);
	const Interval *interval = constant != NULL ? DatumGetIntervalP(constant->constvalue) : NULL;

	if (interval == NULL || interval->time <= -MAX_MOMENT || interval->time >= MAX_MOMENT ||
		llabs(interval->month) > MAX_YEARS * MONTHS_PER_YEAR ||
		llabs(interval->day) > MAX_YEARS * 365)
		return NULL;
	return interval;
}

/*
 * As in AT TIME ZONE, an abbreviation comes before a name. NULL for an abbreviation whose meaning
 * has varied, and for a zone that counts leap seconds, whose clocks its offsets do not tell.
 */
static pg_tz *
zone_argument(const Tracer *tracer, const Link *link, int place)
{
	char *name = text_argument(tracer, link, place);
	pg_tz *zone;
	int kind = DYNTZ;
	int offset;

	if (tracer_guesses(tracer, link, place))
		return session_timezone;
	if (name == NULL || strlen(name) > TZ_STRLEN_MAX)
		return NULL;
	decode_zone_abbreviation(in_lower_case(name), &kind, &offset, &zone);
	if (kind == TZ || kind == DTZ)
		return pg_tzset_offset(-offset);
	zone = kind == UNKNOWN_FIELD ? pg_tzset(name) : NULL;
	return zone != NULL && pg_tz_acceptable(zone) ? zone : NULL;
}

/* The DTK_ code of the unit that is the first argument, or -1. */
static int
unit_argument(const Tracer *tracer, const Link *link)
{
	char *name = text_argument(tracer, link, 0);
	int code;

	if (name == NULL)
		return -1;
	name = in_lower_case(name);

	int kind = DecodeUnits(0, name, &code);

	if (kind == UNKNOWN_FIELD)
		kind = DecodeSpecial(0, name, &code);
	return kind == UNITS || (kind == RESERV && code == DTK_EPOCH) ? code : -1;
}

static Slope
move_in_zone(Tracer *tracer, StageKind move, pg_tz *zone)
{
	(void) tracer_add(tracer, (Stage){move, .zone = zone});
	return zone != NULL ? SLOPE_MOMENT : SLOPE_UNKNOWN;
}

/* Takes a timestamptz into the session's zone, or out of it. Other types are local already. */
static void
move_if_zoned(Tracer *tracer, const Link *link, StageKind move)
{
	if (link->type == TIMESTAMPTZOID)
		(void) move_in_zone(tracer, move, session_timezone);
}

static Slope
cut_at_field(Tracer *tracer, int code, bool is_extracted)
{
	for (size_t i = 0; i < lengthof(fields); i++)
		if (fields[i].code == code)
		{
			(void) tracer_add(tracer, (Stage){fields[i].cut, fields[i].amount, FIRST_MONDAY,
											  .cycle = is_extracted ? fields[i].cycle : 0});
			return SLOPE_FLAT;
		}
	return SLOPE_UNKNOWN;
}

static Slope
follow_extraction(Tracer *tracer, const Link *link)
{
	int code = unit_argument(tracer, link);

	if (code == DTK_EPOCH && link->type != DATEOID)
		return start_seconds(tracer);
	move_if_zoned(tracer, link, MOVE_TO_LOCAL);

	/* Seconds are extracted with their fraction. */
	return code == DTK_SECOND ? SLOPE_UNKNOWN : cut_at_field(tracer, code, true);
}

static Slope
follow_format(Tracer *tracer, const Link *link)
{
	char *format = text_argument(tracer, link, 1);
	int finest = 0;

	if (format == NULL)
		return SLOPE_UNKNOWN;
	format = in_lower_case(format);
	while (strstr(format, patterns[finest].text) == NULL)
		finest++;
	move_if_zoned(tracer, link, MOVE_TO_LOCAL);
	return cut_at_field(tracer, patterns[finest].code, false);
}

/* Months and then days are added in local time, and the rest is added to the result. */
static Slope
add_interval(Tracer *tracer, const Link *link, int place, int64 sign)
{
	const Interval *interval = interval_argument(tracer, link, place);

	if (interval == NULL)
		return tracer_guesses(tracer, link, place) ? SLOPE_MOMENT : SLOPE_UNKNOWN;

	Stage local_moves[] = {{MOVE_BY_MONTHS, sign * interval->month},
						   {MOVE_BY, sign * interval->day * USECS_PER_DAY}};

	for (size_t i = 0; i < lengthof(local_moves); i++)
		if (local_moves[i].amount != 0)
		{
			move_if_zoned(tracer, link, MOVE_TO_LOCAL);
			(void) tracer_add(tracer, local_moves[i]);
			move_if_zoned(tracer, link, MOVE_FROM_LOCAL);
		}
	(void) tracer_add(tracer, (Stage){MOVE_BY, sign * interval->time});
	return SLOPE_MOMENT;
}

/* AT TIME ZONE INTERVAL, which drops fractions of a second. */
static Slope
add_offset(Tracer *tracer, const Link *link, int64 sign)
{
	const Interval *offset = interval_argument(tracer, link, 0);

	if (offset == NULL || llabs(offset->time) > USECS_PER_DAY)
		return SLOPE_UNKNOWN;
	(void) tracer_add(tracer,
					  (Stage){MOVE_BY, sign * (offset->time - offset->time % USECS_PER_SEC)});
	return SLOPE_MOMENT;
}

static int64
stride_of(const Interval *width)
{
	return width == NULL || width->month != 0 ? 0 : width->day * USECS_PER_DAY + width->time;
}

/* Bins as wide as the first argument, from the third if `has_origin`, or else from a Monday. */
static Slope
cut_bins(Tracer *tracer, const Link *link, StageKind cut, bool has_origin)
{
	int64 stride = stride_of(interval_argument(tracer, link, 0));
	Timestamp origin = FIRST_MONDAY;

	if (has_origin && !tracer_guesses(tracer, link, 2))
	{
		const Const *constant = tracer_argument(tracer, link, 2);

		origin = constant != NULL ? DatumGetTimestamp(constant->constvalue) : DT_NOEND;
	}
	if (stride <= 0 || origin <= -MAX_MOMENT || origin >= MAX_MOMENT)
		return SLOPE_UNKNOWN;
	(void) tracer_add(tracer, (Stage){cut, stride, origin});
	return SLOPE_FLAT;
}

static bool
is_time_bucket(Oid function)
{
	char *name = function >= FirstNormalObjectId ? get_func_name(function) : NULL;

	if (name == NULL || strcmp(name, "time_bucket") != 0)
		return false;

	Oid extension = get_extension_oid("timescaledb", true);

	return OidIsValid(extension) &&
		   getExtensionOfObject(ProcedureRelationId, function) == extension;
}

static Slope
cut_buckets(Tracer *tracer, const Link *link, bool has_origin)
{
	const Interval *width = interval_argument(tracer, link, 0);

	return width != NULL && width->month != 0 ? cut_at_field(tracer, DTK_MONTH, false)
											  : cut_bins(tracer, link, CUT_EVERY, has_origin);
}

/*
 * A bucket can start at a local time that was skipped or repeated. TimescaleDB then compares the
 * moment with that start under the other offset, so those of a day before and after count too.
 */
static Slope
cut_local_buckets(Tracer *tracer, const Link *link)
{
	pg_tz *zone = zone_argument(tracer, link, 2);
	List *stages = tracer->staircase->stages;
	int first = list_length(stages) - 1;

	while (((const Stage *) list_nth(stages, first))->kind != MOVE_TO_START)
		first--;
	stages = list_copy_tail(stages, first);
	for (int place = 3; place < list_length(link->call.arguments); place++)
	{
		const Const *option = list_nth(link->call.arguments, place);

		if (!IsA(option, Const) || !option->constisnull)
			return SLOPE_UNKNOWN;
	}
	for (int64 shift = -USECS_PER_DAY; shift <= USECS_PER_DAY; shift += USECS_PER_DAY)
	{
		if (shift > -USECS_PER_DAY)
			tracer->staircase->stages = list_concat(tracer->staircase->stages, stages);
		(void) tracer_add(tracer, (Stage){MOVE_BY, shift});
		(void) move_in_zone(tracer, MOVE_TO_LOCAL, zone);
		(void) tracer_add(tracer, (Stage){MOVE_BY, -shift});
		if (zone == NULL || cut_buckets(tracer, link, false) == SLOPE_UNKNOWN)
			return SLOPE_UNKNOWN;
	}
	return SLOPE_FLAT;
}

/* TimescaleDB's time_bucket(width, ts [, origin | offset | zone]). With no zone it works in UTC. */
static Slope
follow_time_bucket(Tracer *tracer, const Link *link)
{
	List *arguments = link->call.arguments;
	int count = list_length(arguments);
	Oid third = count > 2 ? exprType(lthird(arguments)) : InvalidOid;

	if (link->place != 1 || (link->type != TIMESTAMPOID && link->type != TIMESTAMPTZOID) ||
		exprType(linitial(arguments)) != INTERVALOID)
		return SLOPE_UNKNOWN;
	if (third == TEXTOID)
		return cut_local_buckets(tracer, link);
	if (count == 2 || (count == 3 && third == link->type))
		return cut_buckets(tracer, link, count == 3);
	if (count == 3 && third == INTERVALOID && add_interval(tracer, link, 2, -1) == SLOPE_MOMENT)
		return cut_buckets(tracer, link, false);
	return SLOPE_UNKNOWN;
}

static Slope
follow_comparison(Tracer *tracer, const Link *link)
{
	int orders = operator_orders(((OpExpr *) link->expression)->opno);

	if (orders == 0)
		return SLOPE_UNKNOWN;
	if (link->place == 1)
		orders = reversed_orders(orders);

	int place = 1 - link->place;
	const Const *bound = tracer_argument(tracer, link, place);
	Oid type = link->type == DATEOID ? TIMESTAMPOID : link->type;

	if (bound == NULL && !tracer_guesses(tracer, link, place))
		return SLOPE_UNKNOWN;
	if (type == TIMESTAMPOID && exprType(list_nth(link->call.arguments, place)) == TIMESTAMPTZOID)
	{
		(void) move_in_zone(tracer, MOVE_FROM_LOCAL, session_timezone);
		type = TIMESTAMPTZOID;
	}

	int64 border = bound != NULL ? bound_as_integer(bound, type) : 0;
	bool passes_equal = (orders & ORDER_EQUAL) != 0;

	if (((orders & ORDER_LESS) != 0) != passes_equal)
		(void) tracer_add(tracer, (Stage){CUT_AT, .origin = border});
	if (((orders & ORDER_GREATER) != 0) != passes_equal && border < PG_INT64_MAX)
		(void) tracer_add(tracer, (Stage){CUT_AT, .origin = border + 1});
	return SLOPE_FLAT;
}

Slope
follow_moment(Tracer *tracer, const Link *link)
{
	switch (link->call.function)
	{
		case F_TIMESTAMP_DATE:
			return SLOPE_MOMENT;
		case F_TIMESTAMP_TIMESTAMPTZ:
			return move_in_zone(tracer, MOVE_TO_LOCAL, session_timezone);
		case F_TIMESTAMPTZ_TIMESTAMP:
		case F_TIMESTAMPTZ_DATE:
			return move_in_zone(tracer, MOVE_FROM_LOCAL, session_timezone);
		case F_TIMEZONE_TEXT_TIMESTAMPTZ:
			return move_in_zone(tracer, MOVE_TO_LOCAL, zone_argument(tracer, link, 0));
		case F_TIMEZONE_TEXT_TIMESTAMP:
			return move_in_zone(tracer, MOVE_FROM_LOCAL, zone_argument(tracer, link, 0));
		case F_TIMEZONE_INTERVAL_TIMESTAMPTZ:
			return add_offset(tracer, link, 1);
		case F_TIMEZONE_INTERVAL_TIMESTAMP:
			return add_offset(tracer, link, -1);
		case F_TIMESTAMP_PL_INTERVAL:
		case F_TIMESTAMPTZ_PL_INTERVAL:
		case F_DATE_PL_INTERVAL:
			return add_interval(tracer, link, 1, 1);
		case F_TIMESTAMP_MI_INTERVAL:
		case F_TIMESTAMPTZ_MI_INTERVAL:
		case F_DATE_MI_INTERVAL:
			return add_interval(tracer, link, 1, -1);
		case F_TIME_TIMESTAMP:
		case F_TIME_TIMESTAMPTZ:
			move_if_zoned(tracer, link, MOVE_TO_LOCAL);
			(void) tracer_add(tracer, (Stage){MOVE_TO_TIME_OF_DAY});
			return SLOPE_MOMENT;
		case F_DATE_TIMESTAMP:
		case F_DATE_TIMESTAMPTZ:
			move_if_zoned(tracer, link, MOVE_TO_LOCAL);
			return cut_at_field(tracer, DTK_DAY, false);
		case F_DATE_TRUNC_TEXT_TIMESTAMP:
		case F_DATE_TRUNC_TEXT_TIMESTAMPTZ:
			move_if_zoned(tracer, link, MOVE_TO_LOCAL);
			return cut_at_field(tracer, unit_argument(tracer, link), false);
		case F_DATE_TRUNC_TEXT_TIMESTAMPTZ_TEXT:
			if (move_in_zone(tracer, MOVE_TO_LOCAL, zone_argument(tracer, link, 2)) != SLOPE_MOMENT)
				return SLOPE_UNKNOWN;
			return cut_at_field(tracer, unit_argument(tracer, link), false);
		case F_EXTRACT_TEXT_DATE:
		case F_EXTRACT_TEXT_TIMESTAMP:
		case F_EXTRACT_TEXT_TIMESTAMPTZ:
		case F_DATE_PART_TEXT_TIMESTAMP:
		case F_DATE_PART_TEXT_TIMESTAMPTZ:
			return follow_extraction(tracer, link);
		case F_TO_CHAR_TIMESTAMP_TEXT:
		case F_TO_CHAR_TIMESTAMPTZ_TEXT:
			return follow_format(tracer, link);
		case F_DATE_BIN_INTERVAL_TIMESTAMP_TIMESTAMP:
		case F_DATE_BIN_INTERVAL_TIMESTAMPTZ_TIMESTAMPTZ:
			return link->place == 1 ? cut_bins(tracer, link, CUT_BINS, true) : SLOPE_UNKNOWN;
		default:
			if (IsA(link->expression, OpExpr))
				return follow_comparison(tracer, link);
			return is_time_bucket(link->call.function) ? follow_time_bucket(tracer, link)
													   : SLOPE_UNKNOWN;
	}
}
