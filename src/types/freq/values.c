/*
 * values.c
 *		From a SQL value to the text that a frequency sketch stores, and back to SQL.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "pg/varlena.h"
#include "types/freq/values.h"

/* What ends a text that was too long to keep whole. */
static const uint8 cut_mark[] = {'.', '.', '.'};

#define MAX_WHOLE_TEXT (HLC_FREQ_MAX_VALUE - sizeof(cut_mark))

/* All that PostgreSQL's output functions look at. */
static const struct
{
	const char *name;
	const char *value;
} fixed_settings[] = {
	{"DateStyle", "ISO, MDY"},	   {"IntervalStyle", "postgres"},	 {"TimeZone", "UTC"},
	{"extra_float_digits", "1"},   {"bytea_output", "hex"},			 {"lc_monetary", "C"},
	{"search_path", "pg_catalog"}, {"quote_all_identifiers", "off"},
};

/* Common types that need not wait for the settings to be changed. */
static bool
ignores_settings(Oid type)
{
	switch (type)
	{
		case BOOLOID:
		case NUMERICOID:
		case TEXTOID:
		case VARCHAROID:
		case BPCHAROID:
		case UUIDOID:
		case INETOID:
		case CIDROID:
		case MACADDROID:
		case JSONBOID:
			return true;
		default:
			return false;
	}
}

ValueType
value_type(Oid type)
{
	ValueType described = {.oid = getBaseType(type)};

	get_typlenbyval(described.oid, &described.length, &described.by_value);
	described.is_text =
		GetDatabaseEncoding() == PG_UTF8 &&
		(described.oid == TEXTOID || described.oid == VARCHAROID || described.oid == BPCHAROID);
	return described;
}

/* Copies UTF-8 into HLC_FREQ_MAX_VALUE bytes, cutting it short if need be. */
static HlcFreqValue
copy_text(uint8 *space, const char *text, size_t size)
{
	if (size <= MAX_WHOLE_TEXT)
		return (HlcFreqValue){memcpy(space, text, size), (uint16) size};

	size = pg_encoding_mbcliplen(PG_UTF8, text, (int) size, MAX_WHOLE_TEXT);
	memcpy(space, text, size);
	memcpy(space + size, cut_mark, sizeof(cut_mark));
	return (HlcFreqValue){space, (uint16) (size + sizeof(cut_mark))};
}

/* PostgreSQL can hold invalid text, and a sketch that kept it could not be restored. */
static HlcFreqValue
verified(HlcFreqValue text)
{
	(void) pg_verify_mbstr(PG_UTF8, (const char *) text.bytes, text.size, false);
	return text;
}

/* Calls a type's output function under the fixed settings. All but `type` starts as zeros. */
typedef struct Speller
{
	ValueType type;
	uint8 *space;		   /* for the text */
	MemoryContext lasting; /* NULL until the first value */
	MemoryContext garbage;
	FmgrInfo output;
	int settings_level; /* 0 if none were changed */
} Speller;

/* If an error follows, aborting the transaction or subtransaction restores the settings. */
static int
fix_settings(void)
{
	int level = NewGUCNestLevel();

	for (size_t i = 0; i < lengthof(fixed_settings); i++)
		if (strcmp(GetConfigOption(fixed_settings[i].name, false, false),
				   fixed_settings[i].value) != 0)
			set_config_option(fixed_settings[i].name, fixed_settings[i].value, PGC_USERSET,
							  PGC_S_SESSION, GUC_ACTION_SAVE, true, 0, false);
	return level;
}

/* Returns the caller's memory context, having switched to an empty one for this value. */
static MemoryContext
begin_value(Speller *speller)
{
	if (speller->lasting != NULL)
	{
		CHECK_FOR_INTERRUPTS();
		MemoryContextReset(speller->garbage);
		return MemoryContextSwitchTo(speller->garbage);
	}

	speller->lasting =
		AllocSetContextCreate(CurrentMemoryContext, "hll_freq output", ALLOCSET_DEFAULT_SIZES);
	speller->garbage =
		AllocSetContextCreate(speller->lasting, "hll_freq value", ALLOCSET_DEFAULT_SIZES);

	MemoryContext caller = MemoryContextSwitchTo(speller->garbage);
	Oid function;
	bool is_varlena;

	getTypeOutputInfo(speller->type.oid, &function, &is_varlena);
	fmgr_info_cxt(function, &speller->output, speller->lasting);
	if (!ignores_settings(speller->type.oid))
		speller->settings_level = fix_settings();
	return caller;
}

static HlcFreqValue
finish_value(Speller *speller, Datum value, MemoryContext caller)
{
	const char *text = OutputFunctionCall(&speller->output, value);

	text = pg_server_to_any(text, (int) strlen(text), PG_UTF8);
	MemoryContextSwitchTo(caller);
	return verified(copy_text(speller->space, text, strlen(text)));
}

static void
close_speller(Speller *speller)
{
	if (speller->settings_level != 0)
		AtEOXact_GUC(true, speller->settings_level);
	if (speller->lasting != NULL)
		MemoryContextDelete(speller->lasting);
}

/* Raw bytes are a Datum's own, those that it points to, or a varlena's payload. */
static Datum
datum_of_raw(HlcFreqValue raw, ValueType type)
{
	Datum value;

	if (type.by_value)
		return *(Datum *) memcpy(&value, raw.bytes, sizeof(value));
	if (type.length > 0)
		return PointerGetDatum(memcpy(palloc(raw.size), raw.bytes, raw.size));
	return PointerGetDatum(cstring_to_text_with_len((const char *) raw.bytes, raw.size));
}

/* Setting up an output function takes longer than writing a small sketch. */
static HlcFreqValue
spell_integer(const Speller *speller, Datum value)
{
	int64 integer = speller->type.oid == INT8OID   ? DatumGetInt64(value)
					: speller->type.oid == INT4OID ? DatumGetInt32(value)
												   : DatumGetInt16(value);

	return (HlcFreqValue){speller->space, (uint16) pg_lltoa(integer, (char *) speller->space)};
}

static HlcFreqValue
spell_raw(void *context, HlcFreqValue raw)
{
	Speller *speller = context;

	if (speller->type.is_text)
		return verified((HlcFreqValue){raw.bytes, raw.size});
	if (speller->type.oid == INT8OID || speller->type.oid == INT4OID ||
		speller->type.oid == INT2OID)
		return spell_integer(speller, datum_of_raw(raw, speller->type));

	MemoryContext caller = begin_value(speller);

	return finish_value(speller, datum_of_raw(raw, speller->type), caller);
}

Datum
write_with_texts(const HlcFreq *sketch, ValueType type)
{
	uint8 space[HLC_FREQ_MAX_VALUE];
	Speller speller = {type, space};
	HlcBuffer written = hlc_freq_write(sketch, spell_raw, &speller);

	close_speller(&speller);
	return datum_of_buffer(written);
}

static HlcFreqValue
spell_at_once(DatumRows *rows, Datum value)
{
	Speller speller = {rows->type, rows->text};
	HlcFreqValue text = finish_value(&speller, value, begin_value(&speller));

	close_speller(&speller);
	return text;
}

HlcFreqValue
value_of_datum_row(HlcFreqRows *base, size_t row)
{
	DatumRows *rows = (DatumRows *) base;
	const Datum *value = &rows->values[row];
	const char *pointer = DatumGetPointer(*value);
	ByteSpan bytes = {pointer, (size_t) rows->type.length};

	if (rows->type.by_value)
		return (HlcFreqValue){(const uint8 *) value, sizeof(Datum), true};
	if (rows->type.length == -1 && !VARATT_IS_EXTERNAL(pointer) && !VARATT_IS_COMPRESSED(pointer))
		bytes = varlena_bytes(*value);

	/* A toasted value or a C string has a negative length, which comes out as too long. */
	if (bytes.size > MAX_WHOLE_TEXT)
		return spell_at_once(rows, *value);
	return (HlcFreqValue){(const uint8 *) bytes.data, (uint16) bytes.size, true};
}

bool
is_stored_text(HlcFreqValue value)
{
	return pg_verify_mbstr(PG_UTF8, (const char *) value.bytes, value.size, true);
}

Datum
datum_of_stored_text(HlcFreqValue value)
{
	const char *text = pnstrdup((const char *) value.bytes, value.size);

	return CStringGetTextDatum(pg_any_to_server(text, (int) strlen(text), PG_UTF8));
}
