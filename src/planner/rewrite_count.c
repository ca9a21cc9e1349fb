/*
 * rewrite_count.c
 *		hll.count_distinct_error, which plans count(DISTINCT x) as approx_count_distinct(x, log2m).
 */
#include "postgres.h"

#include "access/parallel.h"
#include "commands/defrem.h"
#include "foreign/foreign.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/guc.h"
#include "utils/plancache.h"
#include "utils/varlena.h"

#include "hashing/hasher.h"
#include "planner/catalog.h"
#include "planner/rewrite.h"

/* The finest bitmap's standard error, rounded up. */
#define LOWEST_ERROR 0.00064

double count_distinct_error = 0;

/* The type of (a, b) is an anonymous record, so only the expression tells what is in it. */
static bool
can_be_hashed(Node *value)
{
	ListCell *cell;

	check_stack_depth();
	if (!IsA(value, RowExpr))
		return type_can_be_hashed(exprType(value), exprCollation(value));
	foreach (cell, ((RowExpr *) value)->args)
		if (!can_be_hashed(lfirst(cell)))
			return false;
	return true;
}

/*
 * A worker of either kind cannot tell whether it serves a write; what its leader has rewritten
 * reaches it as approx_count_distinct. Code that runs as its owner must not follow its caller's
 * setting.
 */
static bool
must_stay_exact(void)
{
	return planning_for_a_write() || IsParallelWorker() || is_citus_worker_session() ||
		   InLocalUserIdChange();
}

void
approximate_count(Rewrite *rewrite, Aggref *count)
{
	Oid approximation = catalog_function(FN_APPROX_LOG2M);
	Oid log2m_for_error = catalog_function(FN_LOG2M_FOR_ERROR);

	rewrite->depends_on_role = true;

	/* An ORDER BY in the call can name another equality than the type's own. */
	if (!may_execute(rewrite, F_COUNT_ANY) || must_stay_exact() || count->aggorder != NIL ||
		!may_execute(rewrite, approximation) || !OidIsValid(log2m_for_error) ||
		!can_be_hashed((Node *) linitial_node(TargetEntry, count->args)->expr))
		return;

	Datum log2m = OidFunctionCall2(log2m_for_error, Float8GetDatum(count_distinct_error),
								   CStringGetTextDatum("bitmap"));

	count->aggfnoid = approximation;
	drop_distinct(count);
	append_log2m(count, DatumGetInt32(log2m));
}

/* By the option with which postgres_fdw learns what it may send. */
static bool
server_has_extension(const ForeignServer *server)
{
	ListCell *option, *name;
	List *names;

	foreach (option, server->options)
		if (strcmp(lfirst_node(DefElem, option)->defname, "extensions") == 0 &&
			SplitIdentifierString(pstrdup(defGetString(lfirst(option))), ',', &names))
			foreach (name, names)
				if (strcmp(lfirst(name), "hll") == 0)
					return true;
	return false;
}

bool
servers_can_approximate(List *foreign_tables)
{
	ListCell *cell;

	foreach (cell, foreign_tables)
		if (!server_has_extension(GetForeignServer(GetForeignTable(lfirst_oid(cell))->serverid)))
			return false;
	return true;
}

static bool
check_error(double *error, void **extra, GucSource source)
{
	if (*error == 0 || (*error >= LOWEST_ERROR && *error < 1))
		return true;
	GUC_check_errhint("Use 0 for exact counts, or a standard error of at least %g and below 1, "
					  "such as 0.01 for 1%%.",
					  LOWEST_ERROR);
	return false;
}

static void
assign_error(double error, void *extra)
{
	if (error != count_distinct_error)
		ResetPlanCache();
}

void
rewrite_count_init(void)
{
	DefineCustomRealVariable("hll.count_distinct_error",
							 "The standard error that count(DISTINCT) may have in a query.",
							 "0 keeps it exact.", &count_distinct_error, 0, 0, 1, PGC_USERSET,
							 GUC_EXPLAIN, check_error, assign_error, NULL);
}
