/*
 * exchange.c
 *		hll_import and hll_export.
 */
#include "postgres.h"

#include "hashing/imported.h"
#include "types/hll/datum.h"
#include "types/hll/errors.h"
#include "types/hll/params.h"

#define HEX_CHARACTERS "0123456789abcdefABCDEF\\x \r\n"
#define BASE64_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/= \r\n"

/* Whether the bytes, or the first hundred of them, are text of these characters. */
static bool
starts_as_text(ByteSpan input, const char *characters)
{
	size_t size = Min(input.size, 100);

	return size > 0 && strspn(pnstrdup(input.data, size), characters) == size;
}

static bool
looks_like(HlcFormatId format, ByteSpan input)
{
	HlcParams params = {.format = format};

	return hlc_is_imported(params) &&
		   methods_of(params)->recognizes(format, (const uint8 *) input.data, input.size);
}

/* For bytes that start as the format does. */
static const char *
advice(HlcFormatId format, HlcStatus status)
{
	if (status == HLC_TRUNCATED)
		return "Export the sketch again, through nothing that cuts long values short.";
	if (status == HLC_OTHER_SEED)
		return "Build the sketch again with the library's default seed.";
	if (format == HLC_THETA && (status == HLC_BAD_VERSION || status == HLC_BAD_MAGIC))
		return "Only compact sketches of serial versions 3 and 4 are read. In the library, "
			   "serialize the result of compact().";
	if (status == HLC_BAD_LOG2M)
		return psprintf("Build the sketch again with a log2m between %d and %d.",
						hlc_system(format)->min_log2m, hlc_formats[format].max_log2m);
	return "Export the sketch again, and pass its bytes unchanged.";
}

/* Adds to an error what else the bytes may be. For use within ereport(). */
static int
explain_input(ByteSpan input, HlcFormatId given, HlcStatus status)
{
	const uint8 *bytes = (const uint8 *) input.data;
	HlcView view;

	if (looks_like(given, input))
	{
		errdetail_internal("%s", status_detail(status));
		return errhint("%s", advice(given, status));
	}

	for (HlcFormatId format = 0; format < HLC_FORMAT_COUNT; format++)
		if (looks_like(format, input))
		{
			errdetail("The bytes look like a %s sketch.", hlc_system(format)->title);
			if (format == HLC_DATASKETCHES)
				return errhint(
					"Import them with the format \"datasketches\", or \"datasketches-utf16\" if Hive built them from text, or Druid did without the stringEncoding utf8.");
			return errhint("Import them with the format \"%s\".", hlc_formats[format].name);
		}

	const char *encoding = starts_as_text(input, HEX_CHARACTERS)	  ? "hex"
						   : starts_as_text(input, BASE64_CHARACTERS) ? "base64"
																	  : NULL;

	if (encoding != NULL)
	{
		errdetail("The bytes look like %s text.", encoding);
		return errhint("Turn the text into bytes with decode(text, '%s').", encoding);
	}
	if (in_any_family(hlc_view_open(&view, bytes, input.size)) == HLC_OK)
	{
		errdetail("The bytes look like a stored hll value of the format \"%s\".",
				  hlc_formats[view.params.format].name);
		return errhint("Cast them to hll.");
	}
	errdetail_internal("%s", status_detail(status));
	return errhint("Pass the bytes that %s writes for one sketch, with nothing around them.",
				   hlc_system(given)->title);
}

PG_FUNCTION_INFO_V1(hll_import);
Datum
hll_import(PG_FUNCTION_ARGS)
{
	HlcParams params =
		foreign_params(format_by_name(PG_GETARG_TEXT_PP(1)), (NullableDatum){.isnull = true});
	HlcFormatId format = params.format;
	ByteSpan input = varlena_bytes(PG_GETARG_DATUM(0));
	HlcBuffer stored;
	HlcStatus status =
		methods_of(params)->import(&stored, format, (const uint8 *) input.data, input.size);

	if (status != HLC_OK)
		ereport(ERROR, (errcode(ERRCODE_INVALID_BINARY_REPRESENTATION),
						errmsg("invalid %s sketch", hlc_system(format)->title),
						explain_input(input, format, status)));
	return datum_of_buffer(stored);
}

PG_FUNCTION_INFO_V1(hll_export);
Datum
hll_export(PG_FUNCTION_ARGS)
{
	HlcView view = view_of_datum(PG_GETARG_DATUM(0));
	const HlcSystem *system = hlc_system(view.params.format);
	HlcBuffer bytes;

	if (!hlc_is_imported(view.params))
		ereport(
			ERROR,
			(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			 errmsg("cannot export a %s sketch", hlc_formats[view.params.format].name),
			 errdetail(
				 "Only a sketch that was filled by another system's hash can go to that system."),
			 errhint(
				 "Build the sketch with hll_agg_for(). For its stored bytes, cast it to bytea.")));
	if (!hlc_system_has_log2m(view.params.format, view.params.log2m))
		ereport(
			ERROR,
			(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			 errmsg("cannot export a sketch of log2m %d to %s", view.params.log2m, system->title),
			 errdetail("%s needs log2m %d, and folding cannot be undone.", system->title,
					   system->min_log2m),
			 errhint(
				 "Export the sketch as it was before a cast, a typed column or hll_merge() folded it.")));
	check_sketch(methods_of(view.params)->export(&bytes, &view));
	return datum_of_buffer(bytes);
}
