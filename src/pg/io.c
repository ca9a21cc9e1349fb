/*
 * io.c
 *		The ways into and out of the types.
 *
 * Every way in validates in full and applies the type modifier. The ways out check nothing, so
 * that a bad value which postgresql-hll let in can be dumped and found.
 */
#include "postgres.h"

#include "utils/fmgrprotos.h"

#include "pg/datum.h"
#include "pg/errors.h"
#include "pg/params.h"

#define IMPORT_HINT "Bytes from another system go through hll_import(bytes, format)."
#define HEX_HINT                                                                                   \
	"In text, a sketch is \\x and hex digits. COPY's text format doubles the backslash."

static HlcStatus
validate_bytes(HlcView *view, const bytea *bytes)
{
	HLC_TRY(open_bytes(view, bytes));
	return hlc_view_validate(view);
}

/*
 * Returns `datum` itself, still toasted, where it has the parameters already: an UPDATE then keeps
 * the stored value. Returns 0 after a soft error.
 */
static Datum
admit(Datum datum, int32 typmod, const char *hint, struct Node *escontext)
{
	HlcView view;
	HlcStatus status = validate_bytes(&view, bytes_in_scan(datum));

	if (status != HLC_OK)
	{
		report_invalid_bytes(status, hint, escontext);
		return (Datum) 0;
	}

	HlcParams target = params_under_typmod(view.params, typmod);

	if (hlc_params_equal(target, view.params))
		return datum;
	if (!hlc_log2m_is_valid(target.format, target.log2m))
	{
		report_log2m(target.format, target.log2m, escontext);
		return (Datum) 0;
	}

	HlcSketch sketch = sketch_of_view(&view);

	status = hlc_sketch_convert(&sketch, target);
	if (status != HLC_OK)
	{
		report_mismatch(status, view.params, target, escontext);
		return (Datum) 0;
	}
	return datum_of_sketch(&sketch);
}

PG_FUNCTION_INFO_V1(hll_in);
Datum
hll_in(PG_FUNCTION_ARGS)
{
	char *text = PG_GETARG_CSTRING(0);
	Datum bytes;

	if (!DirectInputFunctionCallSafe(byteain, text, InvalidOid, -1, fcinfo->context, &bytes))
		return (Datum) 0;
	return admit(bytes, PG_GETARG_INT32(2), strncmp(text, "\\x", 2) == 0 ? IMPORT_HINT : HEX_HINT,
				 fcinfo->context);
}

/* Declared with one argument, as postgresql-hll did, but PostgreSQL always passes all three. */
PG_FUNCTION_INFO_V1(hll_recv);
Datum
hll_recv(PG_FUNCTION_ARGS)
{
	return admit(bytearecv(fcinfo), PG_NARGS() > 2 ? PG_GETARG_INT32(2) : -1, IMPORT_HINT, NULL);
}

/* The cast to a type modifier. */
PG_FUNCTION_INFO_V1(hll);
Datum
hll(PG_FUNCTION_ARGS)
{
	return admit(PG_GETARG_DATUM(0), PG_GETARG_INT32(1), FIND_BAD_ROWS_HINT, NULL);
}

PG_FUNCTION_INFO_V1(hll_from_bytea);
Datum
hll_from_bytea(PG_FUNCTION_ARGS)
{
	return admit(PG_GETARG_DATUM(0), -1, IMPORT_HINT, NULL);
}

PG_FUNCTION_INFO_V1(hll_is_valid);
Datum
hll_is_valid(PG_FUNCTION_ARGS)
{
	HlcView view;

	PG_RETURN_BOOL(validate_bytes(&view, bytes_of_datum(PG_GETARG_DATUM(0))) == HLC_OK);
}

/* Otherwise an hll is a bytea, and an hll_hashval a bigint. Existing catalogs name these symbols.
 */
SQL_FUNCTION(hll_out,
			 DirectFunctionCall1(byteaout, PointerGetDatum(bytes_in_scan(PG_GETARG_DATUM(0)))));
SQL_FUNCTION(hll_send,
			 DirectFunctionCall1(byteasend, PointerGetDatum(bytes_in_scan(PG_GETARG_DATUM(0)))));
SQL_FUNCTION(hll_eq, byteaeq(fcinfo));
SQL_FUNCTION(hll_ne, byteane(fcinfo));
SQL_FUNCTION(hll_hashval_in, int8in(fcinfo));
SQL_FUNCTION(hll_hashval_out, int8out(fcinfo));
SQL_FUNCTION(hll_hashval_eq, int8eq(fcinfo));
SQL_FUNCTION(hll_hashval_ne, int8ne(fcinfo));
SQL_FUNCTION(hll_hashval_int4, int48(fcinfo));
SQL_FUNCTION(hll_hashval, int8up(fcinfo));
