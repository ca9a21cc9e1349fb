/*
 * generic.c
 *		Any other aggregate, through its own support functions, one row at a time.
 */
#include "postgres.h"

#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "nodes/nodeFuncs.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/expandeddatum.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "pg/compat.h"
#include "pg/garbage.h"
#include "scan/aggregates/support.h"

typedef struct Generic
{
	Aggregate base;
	FunctionCallInfo calls[SUPPORT_ROLES];
	int16 length; /* of the state's type */
	bool by_value;
	int16 result_length;
	NullableDatum initial;
	int operand_count;
	Operand **operands;
	MemoryContext row_memory;
} Generic;

typedef struct GenericState
{
	NullableDatum datum;
	bool is_started;
	bool awaits_value; /* a strict function without an initial state takes its first input as one */
} GenericState;

static NullableDatum
initial_state(const Aggref *aggref)
{
	HeapTuple row = SearchSysCache1(AGGFNOID, ObjectIdGetDatum(aggref->aggfnoid));
	NullableDatum initial;

	if (!HeapTupleIsValid(row))
		elog(ERROR, "cache lookup failed for aggregate %u", aggref->aggfnoid);
	initial.value = SysCacheGetAttr(AGGFNOID, row, Anum_pg_aggregate_agginitval, &initial.isnull);
	if (!initial.isnull)
	{
		Oid input, parameter;

		getTypeInputInfo(aggref->aggtranstype, &input, &parameter);
		initial.value =
			OidInputFunctionCall(input, TextDatumGetCString(initial.value), parameter, -1);
	}
	ReleaseSysCache(row);
	return initial;
}

static void
create(Aggregate *aggregate, bool takes_rows)
{
	Generic *generic = (Generic *) aggregate;
	List *arguments = takes_rows ? aggregate->call.arguments : NIL;

	for (int role = 0; role < SUPPORT_ROLES; role++)
		generic->calls[role] = prepare_support_call(aggregate, role);
	get_typlenbyval(aggregate->call.aggref->aggtranstype, &generic->length, &generic->by_value);
	generic->result_length = get_typlen(aggregate->call.aggref->aggtype);
	generic->initial = initial_state(aggregate->call.aggref);
	generic->row_memory =
		AllocSetContextCreate(CurrentMemoryContext, "hll transition", ALLOCSET_DEFAULT_SIZES);
	generic->operand_count = list_length(arguments);
	generic->operands = palloc(generic->operand_count * sizeof(Operand *));
	for (int i = 0; i < generic->operand_count; i++)
		generic->operands[i] = operand_create(aggregate->evaluator, list_nth(arguments, i));
}

static bool
is_writable_object(const Generic *generic, Datum value)
{
	return DatumIsReadWriteExpandedObject(value, false, generic->length);
}

/* Makes `next` the state. It is copied unless it lives in the states' memory already. */
static inline void
replace_state(const Generic *generic, GenericState *state, NullableDatum next)
{
	NullableDatum last = state->datum;
	MemoryContext memory = aggregate_memory(&generic->base);

	state->datum = next;
	if (generic->by_value || next.value == last.value)
		return;
	if (!next.isnull && !(is_writable_object(generic, next.value) &&
						  MemoryContextGetParent(DatumGetEOHP(next.value)->eoh_context) == memory))
	{
		MemoryContext previous = MemoryContextSwitchTo(memory);

		state->datum.value = datumCopy(next.value, false, generic->length);
		MemoryContextSwitchTo(previous);
	}
	if (!last.isnull && is_writable_object(generic, last.value))
		DeleteExpandedObject(last.value);
	else if (!last.isnull)
		pfree(DatumGetPointer(last.value));
}

static inline GenericState *
started(const Generic *generic, GenericState *state)
{
	if (unlikely(!state->is_started))
	{
		*state = (GenericState){
			.datum.isnull = true, .is_started = true, .awaits_value = generic->initial.isnull};
		replace_state(generic, state,
					  datum_or_null(generic->initial.value, generic->initial.isnull));
	}
	return state;
}

/* Calls a transition or combine function whose inputs are in place, minding if it is strict. */
static inline void
transition(const Generic *generic, FunctionCallInfo call, GenericState *state)
{
	for (int i = 1; call->flinfo->fn_strict && i < call->nargs; i++)
		if (call->args[i].isnull)
			return;
	call->args[0] = state->datum;
	replace_state(generic, state,
				  call->flinfo->fn_strict && state->awaits_value ? call->args[1]
																 : call_support(call));
	state->awaits_value = false;
}

/* The next operand's value would free one that is computed and passed by reference. */
static inline void
load_arguments(const Generic *generic, FunctionCallInfo call, int row)
{
	for (int i = 0; i < generic->operand_count; i++)
	{
		Operand *operand = generic->operands[i];
		NullableDatum *argument = &call->args[1 + i];

		argument->value = operand_value(operand, row, &argument->isnull);
		if (operand->vector == NULL && !argument->isnull && i + 1 < generic->operand_count)
		{
			MemoryContext previous = MemoryContextSwitchTo(generic->row_memory);

			argument->value = datumCopy(argument->value, false, operand->length);
			MemoryContextSwitchTo(previous);
		}
	}
}

static void
advance(Aggregate *aggregate, const Selection *selection, const RowGroups *groups)
{
	const Generic *generic = (const Generic *) aggregate;
	FunctionCallInfo call = generic->calls[SUPPORT_TRANSITION];

	for (int i = 0; i < generic->operand_count; i++)
		operand_load(generic->operands[i], selection);
	for (int i = 0; i < selection->count; i++)
	{
		int row = selection->rows[i];

		load_arguments(generic, call, row);

		MemoryContext previous = MemoryContextSwitchTo(generic->row_memory);

		transition(generic, call,
				   started(generic, aggregate_state(aggregate, groups->states[row])));
		MemoryContextSwitchTo(previous);
		free_garbage(generic->row_memory);
		aggregate_check_memory(aggregate);
		CHECK_FOR_INTERRUPTS();
	}
}

static NullableDatum
read_only(NullableDatum datum, int length)
{
	return datum_or_null(MakeExpandedObjectReadOnly(datum.value, datum.isnull, length),
						 datum.isnull);
}

/*
 * Calls a serial or deserial function. array_agg()'s send and receive text as if for the client,
 * whose encoding may lack a character, and is not the one that workers use.
 */
static NullableDatum
call_in_server_encoding(FunctionCallInfo call)
{
	int client_encoding = pg_get_client_encoding();
	NullableDatum datum;

	if (client_encoding == GetDatabaseEncoding())
		return call_support(call);
	(void) SetClientEncoding(GetDatabaseEncoding());
	PG_TRY();
	{
		datum = call_support(call);
	}
	PG_FINALLY();
	{
		(void) SetClientEncoding(client_encoding);
	}
	PG_END_TRY();
	return datum;
}

NullableDatum
generic_partial(Datum state, bool by_value, int length)
{
	size_t size = VARHDRSZ + datumEstimateSpace(state, false, by_value, length);
	bytea *bytes = palloc(size);
	char *place = VARDATA(bytes);

	SET_VARSIZE(bytes, size);
	datumSerialize(state, false, by_value, length, &place);
	return datum_or_null(PointerGetDatum(bytes), false);
}

static NullableDatum
partial(Aggregate *aggregate, void *untyped)
{
	const Generic *generic = (const Generic *) aggregate;
	const GenericState *state = untyped;
	FunctionCallInfo serial = generic->calls[SUPPORT_SERIAL];

	if (!state->is_started || state->datum.isnull)
		return datum_or_null(0, true);
	if (serial != NULL)
	{
		serial->args[0] = state->datum;
		return call_in_server_encoding(serial);
	}

	return generic_partial(state->datum.value, generic->by_value, generic->length);
}

static void
combine(Aggregate *aggregate, void *state, NullableDatum partial)
{
	const Generic *generic = (const Generic *) aggregate;
	FunctionCallInfo deserial = generic->calls[SUPPORT_DESERIAL];
	FunctionCallInfo call = generic->calls[SUPPORT_COMBINE];

	if (partial.isnull)
		return;
	if (deserial != NULL)
	{
		deserial->args[0] = partial;
		deserial->args[1] = datum_or_null(0, false);
		call->args[1] = call_in_server_encoding(deserial);
	}
	else
	{
		char *place = VARDATA_ANY(DatumGetPointer(partial.value));

		call->args[1].value = datumRestore(&place, &call->args[1].isnull);
	}

	/* The partial state has the initial one in it, which must not count a second time. */
	if (!((GenericState *) state)->is_started && deserial == NULL)
	{
		*(GenericState *) state = (GenericState){.datum.isnull = true, .is_started = true};
		replace_state(generic, state, call->args[1]);
	}
	else
		transition(generic, call, started(generic, state));
}

static NullableDatum
result(Aggregate *aggregate, void *state)
{
	const Generic *generic = (const Generic *) aggregate;
	FunctionCallInfo final = generic->calls[SUPPORT_FINAL];
	NullableDatum datum = read_only(started(generic, state)->datum, generic->length);

	if (final == NULL)
		return datum;
	final->args[0] = datum;
	return read_only(call_support(final), generic->result_length);
}

static const AggregateMethods generic_methods = {.size = sizeof(Generic),
												 .create = create,
												 .advance = advance,
												 .combine = combine,
												 .partial = partial,
												 .result = result};

/* array_agg()'s serial function sends its elements, which not every type can do. */
static bool
can_send(List *arguments)
{
	ListCell *cell;

	foreach (cell, arguments)
	{
		Oid type = exprType(lfirst(cell));

		if (!get_typbyval(type) && (type >= FirstGenbkiObjectId || type == RECORDOID ||
									type == RECORDARRAYOID || type == ACLITEMOID))
			return false;
	}
	return true;
}

void
recognise_generic(AggregateCall *call)
{
	Oid functions[SUPPORT_ROLES];

	find_support_functions(call->aggref->aggfnoid, functions);
	call->methods = &generic_methods;
	call->state_size = sizeof(GenericState);
	call->may_grow =
		call->aggref->aggtranstype == INTERNALOID || get_typlen(call->aggref->aggtranstype) < 0;

	/* An aggregate that is not parallel safe has never had to combine, and may not be able to. */
	call->can_combine = OidIsValid(functions[SUPPORT_COMBINE]) &&
						func_parallel(call->aggref->aggfnoid) == PROPARALLEL_SAFE &&
						(call->aggref->aggtranstype != INTERNALOID ||
						 (OidIsValid(functions[SUPPORT_SERIAL]) && can_send(call->arguments)));
}
