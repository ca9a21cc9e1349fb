/*
 * params.c
 *		Checks parameters, and packs them into the type modifier.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "common/string.h"
#include "fmgr.h"
#include "lib/stringinfo.h"
#include "utils/array.h"
#include "utils/builtins.h"

#include "pg/compat.h"
#include "types/hll/errors.h"
#include "types/hll/params.h"
#include "types/hll/settings.h"

enum
{
	LOG2M,
	REGWIDTH,
	EXPTHRESH,
	SPARSEON,
	PARAMETER_COUNT
};

static const char *const parameter_names[] = {"log2m", "regwidth", "expthresh", "sparseon"};

bool
expthresh_is_valid(int64 expthresh)
{
	return expthresh == -1 ||
		   (expthresh >= 0 && expthresh <= MAX_EXPTHRESH && (expthresh & (expthresh - 1)) == 0);
}

int64
expthresh_of_params(HlcParams params)
{
	return params.cutoff == HLC_CUTOFF_AUTO ? -1 : (INT64CONST(1) << params.cutoff) / 2;
}

static void
refuse_parameter(int parameter, int64 value, const char *allowed)
{
	ereport(ERROR,
			(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			 errmsg("%s %lld is out of range", parameter_names[parameter], (long long) value),
			 errhint("Use %s.", allowed)));
}

static Datum
not_null(NullableDatum argument, int parameter)
{
	if (argument.isnull)
		ereport(ERROR, (errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
						errmsg("%s must not be null", parameter_names[parameter]),
						errhint("Leave the argument out to get its default.")));
	return argument.value;
}

HlcParams
classic_params(const NullableDatum *arguments, int count)
{
	int64 values[] = {default_log2m, default_regwidth, default_expthresh, default_sparseon};

	for (int i = 0; i < count; i++)
		values[i] = i == EXPTHRESH ? DatumGetInt64(not_null(arguments[i], i))
								   : DatumGetInt32(not_null(arguments[i], i));

	check_log2m(HLC_CLASSIC, (int32) values[LOG2M]);
	if (values[REGWIDTH] < 1 || values[REGWIDTH] > MAX_REGWIDTH)
		refuse_parameter(REGWIDTH, values[REGWIDTH], "a regwidth between 1 and 8");
	if (!expthresh_is_valid(values[EXPTHRESH]))
		refuse_parameter(EXPTHRESH, values[EXPTHRESH], EXPTHRESH_CHOICES);
	if (values[SPARSEON] != 0 && values[SPARSEON] != 1)
		refuse_parameter(SPARSEON, values[SPARSEON], "0 or 1");

	return (HlcParams){.format = HLC_CLASSIC,
					   .log2m = (uint8) values[LOG2M],
					   .regwidth = (uint8) values[REGWIDTH],
					   .cutoff = values[EXPTHRESH] < 0
									 ? HLC_CUTOFF_AUTO
									 : (uint8) hlc_bit_length((uint64) values[EXPTHRESH]),
					   .sparseon = values[SPARSEON] != 0};
}

HlcParams
bitmap_params(NullableDatum log2m)
{
	int32 value = DatumGetInt32(not_null(log2m, LOG2M));

	check_log2m(HLC_BITMAP, value);
	return hlc_schema2_params(HLC_BITMAP, value);
}

/* The formats' names, for a hint. */
static char *
list_formats(bool only_imported)
{
	StringInfoData list;

	initStringInfo(&list);
	for (HlcFormatId format = 0; format < HLC_FORMAT_COUNT; format++)
		if (!only_imported || hlc_is_imported((HlcParams){.format = format}))
			appendStringInfo(&list, "%s\"%s\"", list.len == 0 ? "" : ", ",
							 hlc_formats[format].name);
	return list.data;
}

HlcFormatId
find_format(const text *name)
{
	size_t size = VARSIZE_ANY_EXHDR(name);

	for (HlcFormatId format = 0; format < HLC_FORMAT_COUNT; format++)
	{
		const char *candidate = hlc_formats[format].name;

		if (strlen(candidate) == size && pg_strncasecmp(candidate, VARDATA_ANY(name), size) == 0)
			return format;
	}
	return HLC_FORMAT_COUNT;
}

HlcFormatId
format_by_name(const text *name)
{
	HlcFormatId format = find_format(name);

	if (format == HLC_FORMAT_COUNT)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("unknown sketch format \"%s\"", text_to_cstring(name)),
						errhint("The formats are %s.", list_formats(false))));
	return format;
}

HlcParams
foreign_params(HlcFormatId format, NullableDatum log2m)
{
	const HlcSystem *system = hlc_system(format);
	int32 wanted = log2m.isnull ? hlc_formats[format].default_log2m : DatumGetInt32(log2m.value);
	HlcParams params = hlc_schema2_params(format, wanted);

	if (!hlc_is_imported(params))
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("format \"%s\" does not belong to another system",
							   hlc_formats[format].name),
						errhint("The other systems' formats are %s.", list_formats(true))));
	if (!hlc_system_has_log2m(format, wanted))
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("%s has no sketches of log2m %d", system->title, wanted),
						system->min_log2m == hlc_formats[format].max_log2m
							? errhint("Leave it out, or use %d.", system->min_log2m)
							: errhint("Use a log2m between %d and %d.", system->min_log2m,
									  hlc_formats[format].max_log2m)));
	return params;
}

/*
 * This layout is fixed, since users' catalogs store it. regwidth has three bits, so 8 is stored as
 * 0.
 */
static int32
typmod_of_params(HlcParams params)
{
	return params.log2m << 10 | (params.regwidth & 7) << 7 | params.cutoff << 1 | params.sparseon;
}

static HlcParams
params_of_typmod(int32 typmod)
{
	HlcParams params = {.format = HLC_CLASSIC,
						.log2m = typmod >> 10 & 0x1f,
						.regwidth = (((typmod >> 7) - 1) & 7) + 1,
						.cutoff = typmod >> 1 & 0x3f,
						.sparseon = typmod & 1};

	/* The functions that take a type modifier can be called with any integer. */
	if (typmod_of_params(params) != typmod || !hlc_log2m_is_valid(HLC_CLASSIC, params.log2m) ||
		!hlc_cutoff_is_valid(params.cutoff))
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("invalid hll type modifier %d", typmod),
						errhint("Write the cast as sketch::hll(log2m, regwidth).")));
	return params;
}

HlcParams
params_under_typmod(HlcParams params, int32 typmod)
{
	if (typmod < 0)
		return params;
	if (params.format == HLC_CLASSIC)
		return params_of_typmod(typmod);
	params.log2m = params_of_typmod(typmod).log2m;
	return params;
}

/* ArrayGetIntegerTypmods() would do, but for its SQLSTATE, which is not postgresql-hll's. */
static Datum
parse_modifier(const char *text, int parameter)
{
	char *end;
	int value;

	errno = 0;
	value = strtoint(text, &end, 10);
	if (errno != 0 || end == text || *end != '\0')
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				 errmsg("invalid %s \"%s\" in type modifier", parameter_names[parameter], text),
				 errhint("Write integers, as in hll(11, 5, -1, 1).")));
	return parameter == EXPTHRESH ? Int64GetDatum(value) : Int32GetDatum(value);
}

PG_FUNCTION_INFO_V1(hll_typmod_in);
Datum
hll_typmod_in(PG_FUNCTION_ARGS)
{
	NullableDatum arguments[PARAMETER_COUNT];
	Datum *texts;
	int count;

	deconstruct_array(PG_GETARG_ARRAYTYPE_P(0), CSTRINGOID, -2, false, TYPALIGN_CHAR, &texts, NULL,
					  &count);
	if (count > PARAMETER_COUNT)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("type hll takes at most 4 modifiers, not %d", count),
						errhint("Write hll(log2m, regwidth, expthresh, sparseon).")));
	for (int i = 0; i < count; i++)
		arguments[i] = (NullableDatum){parse_modifier(DatumGetCString(texts[i]), i), false};
	PG_RETURN_INT32(typmod_of_params(classic_params(arguments, count)));
}

PG_FUNCTION_INFO_V1(hll_typmod_out);
Datum
hll_typmod_out(PG_FUNCTION_ARGS)
{
	HlcParams params = params_of_typmod(PG_GETARG_INT32(0));

	PG_RETURN_CSTRING(psprintf("(%d,%d,%lld,%d)", params.log2m, params.regwidth,
							   (long long) expthresh_of_params(params), params.sparseon));
}
