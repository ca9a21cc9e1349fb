/*
 * concatenation.c
 *		||, concat() and concat_ws(), with one copy of each part.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/fmgroids.h"

#include "scan/expr/text_cast.h"

#define MAX_PARTS 16

typedef struct Concatenation
{
	List *parts;		/* texts; the separator, if any, is the first */
	bool skips_nulls;	/* but for the separator */
	bool has_separator; /* between the other parts */
	Operand *operands[MAX_PARTS];
} Concatenation;

static List *
add_joined(List *parts, Expr *expression)
{
	Call call;

	if (!call_recognise(expression, &call) || call.function != F_TEXTCAT)
		return lappend(parts, expression);
	return add_joined(add_joined(parts, linitial(call.arguments)), lsecond(call.arguments));
}

/* What concat() makes of an argument, or NULL if it is left to the type's output function. */
static Expr *
as_text(Expr *argument)
{
	Oid type = exprType((Node *) argument);
	const Const *literal = (const Const *) argument;

	if (type == TEXTOID || type == VARCHAROID)
		return argument;
	if (type == UNKNOWNOID && IsA(argument, Const))
		return (Expr *) makeConst(
			TEXTOID, -1, InvalidOid, -1,
			literal->constisnull ? 0 : CStringGetTextDatum(DatumGetCString(literal->constvalue)),
			literal->constisnull, false);

	CoerceViaIO *cast = makeNode(CoerceViaIO);

	cast->arg = argument;
	cast->resulttype = TEXTOID;
	return is_cast_to_text((Expr *) cast) ? (Expr *) cast : NULL;
}

static bool
recognise(Expr *expression, Concatenation *concatenation)
{
	Call call;
	ListCell *cell;

	if (!call_recognise(expression, &call))
		return false;
	*concatenation = (Concatenation){.skips_nulls = call.function != F_TEXTCAT,
									 .has_separator = call.function == F_CONCAT_WS};
	if (call.function == F_TEXTCAT)
		concatenation->parts = add_joined(NIL, expression);
	else if (call.function == F_CONCAT || call.function == F_CONCAT_WS)
		foreach (cell, call.arguments)
			concatenation->parts = lappend(concatenation->parts, as_text(lfirst(cell)));
	return concatenation->parts != NIL && list_length(concatenation->parts) <= MAX_PARTS &&
		   !list_member_ptr(concatenation->parts, NULL);
}

static void *
prepare_concatenation(Operand *operand, Expr *expression)
{
	Concatenation *concatenation = palloc(sizeof(Concatenation));

	if (!recognise(expression, concatenation))
		return NULL;
	for (int i = 0; i < list_length(concatenation->parts); i++)
		concatenation->operands[i] =
			operand_create_part(operand->evaluator, list_nth(concatenation->parts, i));
	return concatenation;
}

static inline bool
concatenate(Operand *operand, const Concatenation *concatenation, int row)
{
	const uint8 *bytes[MAX_PARTS];
	size_t sizes[MAX_PARTS];
	size_t total = VARHDRSZ;
	int count = 0;

	for (int i = 0; i < list_length(concatenation->parts); i++)
	{
		const Vector *part = concatenation->operands[i]->vector;

		if (vector_is_null(part, row))
			continue;
		if (!read_in_place(part->values[row], &bytes[count], &sizes[count]))
			return operand_compute(operand, row);
		total += sizes[count++];
	}

	int first = concatenation->has_separator;
	size_t separator_size = first > 0 && count > 0 ? sizes[0] : 0;
	text *result = operand_allocate(operand, total + separator_size * count);

	if (result == NULL)
		return false;

	uint8 *next = (uint8 *) VARDATA(result);

	for (int i = first; i < count; i++)
	{
		if (separator_size > 0 && i > first)
			next = append_bytes(next, bytes[0], separator_size);
		next = append_bytes(next, bytes[i], sizes[i]);
	}
	SET_VARSIZE(result, next - (uint8 *) result);
	operand->results->values[row] = PointerGetDatum(result);
	return true;
}

static bool
load_concatenation(Operand *operand, void *state, const Selection *selection)
{
	const Concatenation *concatenation = state;
	int count = list_length(concatenation->parts);
	int strict_count = concatenation->skips_nulls ? concatenation->has_separator : count;
	Selection space;

	if (!operands_load(concatenation->operands, count, selection))
		return false;
	for (int i = 0; i < strict_count; i++)
		selection =
			operand_pass_nulls(operand, concatenation->operands[i]->vector, selection, &space);
	for (int i = 0; i < selection->count; i++)
		if (!concatenate(operand, concatenation, selection->rows[i]))
			return false;
	return true;
}

/* It does not count as batched, since to remember its results is quicker where that works. */
const Method concatenation_method = {NULL, prepare_concatenation, load_concatenation};
