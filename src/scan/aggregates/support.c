/*
 * support.c
 *		Support functions find their memory and their Aggref through an AggState, so each call gets
 *		a stand-in with the fields that AggCheckCallContext() and its siblings read.
 */
#include "postgres.h"

#include "catalog/objectaccess.h"
#include "catalog/pg_proc.h"
#include "executor/nodeAgg.h"
#include "miscadmin.h"
#include "parser/parse_agg.h"
#include "utils/acl.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "pg/compat.h"
#include "scan/aggregates/support.h"

static HeapTuple
catalog_row(int cache, Oid aggregate)
{
	HeapTuple row = SearchSysCache1(cache, ObjectIdGetDatum(aggregate));

	if (!HeapTupleIsValid(row))
		elog(ERROR, "cache lookup failed for aggregate %u", aggregate);
	return row;
}

void
find_support_functions(Oid aggregate, Oid functions[SUPPORT_ROLES])
{
	HeapTuple row = catalog_row(AGGFNOID, aggregate);
	Form_pg_aggregate form = (Form_pg_aggregate) GETSTRUCT(row);

	functions[SUPPORT_TRANSITION] = form->aggtransfn;
	functions[SUPPORT_COMBINE] = form->aggcombinefn;
	functions[SUPPORT_SERIAL] = form->aggserialfn;
	functions[SUPPORT_DESERIAL] = form->aggdeserialfn;
	functions[SUPPORT_FINAL] = form->aggfinalfn;
	ReleaseSysCache(row);
}

static void
check_execute(Oid function, Oid role, ObjectType type)
{
	AclResult result = object_aclcheck(ProcedureRelationId, function, role, ACL_EXECUTE);

	if (result != ACLCHECK_OK)
		aclcheck_error(result, type, get_func_name(function));
	InvokeFunctionExecuteHook(function);
}

void
check_function_privilege(Oid function, Oid role)
{
	check_execute(function, role, OBJECT_FUNCTION);
}

void
check_aggregate_privileges(Oid aggregate)
{
	HeapTuple row = catalog_row(PROCOID, aggregate);
	Oid owner = ((Form_pg_proc) GETSTRUCT(row))->proowner;
	Oid functions[SUPPORT_ROLES];

	ReleaseSysCache(row);
	check_execute(aggregate, GetUserId(), OBJECT_AGGREGATE);
	find_support_functions(aggregate, functions);
	for (int role = 0; role < SUPPORT_ROLES; role++)
		if (OidIsValid(functions[role]))
			check_function_privilege(functions[role], owner);
}

static bool
final_takes_extra_arguments(Oid aggregate)
{
	HeapTuple row = catalog_row(AGGFNOID, aggregate);
	bool takes = ((Form_pg_aggregate) GETSTRUCT(row))->aggfinalextra;

	ReleaseSysCache(row);
	return takes;
}

/* The call as an expression, from which a polymorphic function learns its types. */
static FuncExpr *
describe_call(const Aggref *aggref, SupportRole role, Oid function)
{
	Oid types[FUNC_MAX_ARGS];
	int count = get_aggregate_argtypes((Aggref *) aggref, types);
	Oid state = aggref->aggtranstype;
	Expr *call = NULL;

	switch (role)
	{
		case SUPPORT_TRANSITION:
			build_aggregate_transfn_expr(types, count, 0, aggref->aggvariadic, state,
										 aggref->inputcollid, function, InvalidOid, &call, NULL);
			break;
		case SUPPORT_COMBINE:
			build_aggregate_transfn_expr(&state, 1, 0, false, state, aggref->inputcollid, function,
										 InvalidOid, &call, NULL);
			break;
		case SUPPORT_SERIAL:
			build_aggregate_serialfn_expr(function, &call);
			break;
		case SUPPORT_DESERIAL:
			build_aggregate_deserialfn_expr(function, &call);
			break;
		case SUPPORT_FINAL:
			build_aggregate_finalfn_expr(
				types, final_takes_extra_arguments(aggref->aggfnoid) ? 1 + count : 1, state,
				aggref->aggtype, aggref->inputcollid, function, &call);
			break;
		case SUPPORT_ROLES:
			pg_unreachable();
	}
	return (FuncExpr *) call;
}

static AggState *
stand_in(const Aggregate *aggregate)
{
	AggState *node = makeNode(AggState);

	node->ss.ps.state = aggregate->evaluator->node->state;
	node->curaggcontext = aggregate->states.context;
	node->tmpcontext = aggregate->evaluator->context;
	node->curpertrans = palloc0(sizeof(AggStatePerTransData));
	node->curpertrans->aggref = (Aggref *) aggregate->call.aggref;
	return node;
}

FunctionCallInfo
prepare_support_call(const Aggregate *aggregate, SupportRole role)
{
	const Aggref *aggref = aggregate->call.aggref;
	Oid functions[SUPPORT_ROLES];

	find_support_functions(aggref->aggfnoid, functions);
	if (!OidIsValid(functions[role]))
		return NULL;

	FuncExpr *expression = describe_call(aggref, role, functions[role]);
	int count = list_length(expression->args);
	FmgrInfo *function = palloc(sizeof(FmgrInfo));
	FunctionCallInfo call = palloc0(SizeForFunctionCallInfo(count));

	fmgr_info(functions[role], function);
	fmgr_info_set_expr((Node *) expression, function);
	InitFunctionCallInfoData(*call, function, count, aggref->inputcollid,
							 (Node *) stand_in(aggregate), NULL);
	for (int i = 0; i < count; i++)
		call->args[i].isnull = true;
	return call;
}

NullableDatum
call_support(FunctionCallInfo call)
{
	for (int i = 0; call->flinfo->fn_strict && i < call->nargs; i++)
		if (call->args[i].isnull)
			return datum_or_null(0, true);
	call->isnull = false;

	Datum value = FunctionCallInvoke(call);

	return datum_or_null(value, call->isnull);
}
