/*
 * rewrite.c
 *		The planner hook, which finds a statement's aggregates and has them rewritten.
 *
 * It sees views expanded. Since Citus must be loaded first, it also runs before Citus's planner.
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_class.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/planner.h"
#include "utils/acl.h"
#include "utils/fmgroids.h"
#include "utils/inval.h"
#include "utils/plancache.h"
#include "utils/syscache.h"

#include "agg/call.h"
#include "pg/compat.h"
#include "planner/catalog.h"
#include "planner/rewrite.h"

/* What a walk over a statement has found. */
typedef struct Survey
{
	List *counts;		  /* the count(DISTINCT) calls that may be made approximate */
	List *foreign_tables; /* OIDs */
	bool reads_local_table;
	bool has_extension_aggregate;
	bool locks_rows;
	bool decides_access; /* the walk is inside a policy or a security barrier */
} Survey;

static planner_hook_type previous_planner;
static bool some_plan_depends_on_role;

bool
may_execute(Rewrite *rewrite, Oid function)
{
	if (!OidIsValid(function))
		return false;
	rewrite->functions = list_append_unique_oid(rewrite->functions, function);
	if (object_aclcheck(ProcedureRelationId, function, ACL_ID_PUBLIC, ACL_EXECUTE) == ACLCHECK_OK)
		return true;
	rewrite->depends_on_role = true;
	return object_aclcheck(ProcedureRelationId, function, GetUserId(), ACL_EXECUTE) == ACLCHECK_OK;
}

/* PostgreSQL checks privileges at each run, so it keeps its plans when a role's groups change. */
static void
replan_for_new_roles(Datum argument, int cache, uint32 hash)
{
	if (some_plan_depends_on_role)
		ResetPlanCache();
}

void
drop_distinct(Aggref *aggref)
{
	ListCell *cell;

	aggref->aggdistinct = NIL;
	foreach (cell, aggref->args)
		lfirst_node(TargetEntry, cell)->ressortgroupref = 0;
}

void
append_log2m(Aggref *aggref, int32 log2m)
{
	Const *value =
		makeConst(INT4OID, -1, InvalidOid, sizeof(int32), Int32GetDatum(log2m), false, true);
	AttrNumber number = (AttrNumber) (list_length(aggref->args) + 1);

	aggref->args = lappend(aggref->args, makeTargetEntry((Expr *) value, number, NULL, false));
	aggref->aggargtypes = lappend_oid(aggref->aggargtypes, INT4OID);
}

static void
survey_aggregate(Aggref *aggref, Survey *survey)
{
	if (aggref->aggfnoid >= FirstNormalObjectId)
	{
		survey->has_extension_aggregate = true;
		if (distinct_is_needless(aggref))
			drop_distinct(aggref);
	}
	else if (aggref->aggfnoid == F_COUNT_ANY && aggref->aggdistinct != NIL &&
			 count_distinct_error > 0 && !survey->decides_access)
		survey->counts = lappend(survey->counts, aggref);
}

static bool survey_node(Node *node, void *context);

/* Any user can change the setting, so it must not change which rows a user may see. */
static void
survey_table(RangeTblEntry *entry, Survey *survey)
{
	bool decided_access = survey->decides_access;

	if (entry->rtekind == RTE_RELATION && entry->relkind == RELKIND_FOREIGN_TABLE)
		survey->foreign_tables = lappend_oid(survey->foreign_tables, entry->relid);
	else if (entry->rtekind == RTE_RELATION && entry->relkind != RELKIND_VIEW)
		survey->reads_local_table = true;
	survey->decides_access |= entry->security_barrier || entry->securityQuals != NIL;
	(void) range_table_entry_walker(entry, survey_node, survey, 0);
	survey->decides_access = decided_access;
}

static bool
survey_node(Node *node, void *context)
{
	Survey *survey = context;
	ListCell *cell;

	if (node == NULL)
		return false;
	if (IsA(node, Aggref))
		survey_aggregate((Aggref *) node, survey);
	if (!IsA(node, Query))
		return expression_tree_walker(node, survey_node, survey);

	Query *query = (Query *) node;

	survey->locks_rows |= query->rowMarks != NIL;
	foreach (cell, query->rtable)
		survey_table(lfirst(cell), survey);
	return query_tree_walker(query, survey_node, survey, QTW_IGNORE_RANGE_TABLE);
}

/* Spares most statements the walk. */
static bool
may_have_aggregates(const Query *query)
{
	ListCell *cell;

	if (query->hasAggs || query->hasSubLinks || query->cteList != NIL)
		return true;
	foreach (cell, query->rtable)
		if (lfirst_node(RangeTblEntry, cell)->rtekind == RTE_SUBQUERY)
			return true;
	return false;
}

static Query *
rewrite_aggregates(Rewrite *rewrite, Query *query)
{
	Survey survey = {0};
	ListCell *cell;

	(void) survey_node((Node *) query, &survey);
	if (query_writes(query) || survey.locks_rows)
		survey.counts = NIL;

	/* A foreign server that can only count exactly would send every row instead. */
	if (survey.counts != NIL && !survey.reads_local_table &&
		!servers_can_approximate(survey.foreign_tables))
		survey.counts = NIL;
	foreach (cell, survey.counts)
		approximate_count(rewrite, lfirst(cell));
	if (survey.has_extension_aggregate || survey.counts != NIL)
		return send_aggregates_to_workers(rewrite, query);
	return query;
}

static void
record_dependencies(PlannedStmt *plan, const Rewrite *rewrite)
{
	ListCell *cell;

	plan->dependsOnRole |= rewrite->depends_on_role;
	some_plan_depends_on_role |= rewrite->depends_on_role;
	foreach (cell, rewrite->functions)
	{
		PlanInvalItem *item = makeNode(PlanInvalItem);

		item->cacheId = PROCOID;
		item->hashValue = GetSysCacheHashValue1(PROCOID, ObjectIdGetDatum(lfirst_oid(cell)));
		plan->invalItems = lappend(plan->invalItems, item);
	}
}

static PlannedStmt *
plan_statement(Query *query, const char *text, int options, ParamListInfo params)
{
	Rewrite rewrite = {.params = params};
	Query *rewritten = may_have_aggregates(query) ? rewrite_aggregates(&rewrite, query) : query;
	PlannedStmt *plan;

	/* The planner calls functions to fold constants. */
	RUN_NOTING_WRITE(query_writes(rewritten) || rewritten->hasRowSecurity,
					 plan = previous_planner(rewritten, text, options, params));
	record_dependencies(plan, &rewrite);
	mark_if_guarded(plan);
	return plan;
}

void
rewrite_init(void)
{
	catalog_init();
	rewrite_count_init();
	rewrite_writes_init();
	CacheRegisterSyscacheCallback(AUTHOID, replan_for_new_roles, (Datum) 0);
	CacheRegisterSyscacheCallback(AUTHMEMROLEMEM, replan_for_new_roles, (Datum) 0);
	previous_planner = planner_hook != NULL ? planner_hook : standard_planner;
	planner_hook = plan_statement;
}
