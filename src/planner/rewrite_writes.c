/*
 * rewrite_writes.c
 *		Knows when a statement that writes is under way, so that no estimate is stored as a count.
 *
 * The planner cannot tell from the query alone: CREATE TABLE AS, REFRESH MATERIALIZED VIEW, a
 * trigger and a function that an INSERT calls all give it a plain SELECT. The same cached plan can
 * serve a read and then a write, so plans with a count(DISTINCT) are dropped in between.
 */
#include "postgres.h"

#include "access/xact.h"
#include "executor/executor.h"
#include "tcop/pquery.h"
#include "tcop/utility.h"
#include "utils/fmgroids.h"
#include "utils/fmgrprotos.h"
#include "utils/inval.h"
#include "utils/rls.h"
#include "utils/syscache.h"

#include "pg/compat.h"
#include "planner/rewrite.h"

/* Marks a plan among its invalItems, where it is copied with the plan. No cache has this number. */
#define GUARDED_MARK (-1)

static ExecutorStart_hook_type previous_start;
static ExecutorRun_hook_type previous_run;
static ExecutorFinish_hook_type previous_finish;
static ProcessUtility_hook_type previous_utility;

static bool is_writing;

/* The start of the statement that loaded this library, until the next. No hook saw it begin. */
static TimestampTz unseen_statement;

/* Whether plans may have asked planning_for_a_write(), and the catalog row that they depend on. */
static bool plans_have_asked;
static uint32 count_hash;

bool
planning_for_a_write(void)
{
	count_hash = GetSysCacheHashValue1(PROCOID, ObjectIdGetDatum(F_COUNT_ANY));
	plans_have_asked = true;
	if (ActivePortal != NULL && unseen_statement == GetCurrentStatementStartTimestamp())
		return true;

	/* A deferred trigger runs after its statement has ended. */
	return is_writing || DatumGetInt32(OidFunctionCall0(F_PG_TRIGGER_DEPTH)) > 0;
}

static void
drop_plans_that_asked(void)
{
	if (plans_have_asked)
		CallSyscacheCallbacks(PROCOID, count_hash);
	plans_have_asked = false;
}

bool
set_writing(bool writing)
{
	bool was_writing = is_writing;

	is_writing = writing;
	if (writing != was_writing)
		drop_plans_that_asked();
	return was_writing;
}

/* Any command but these few may store something: CALL and DO as well. */
static bool
utility_writes(const Node *command)
{
	switch (nodeTag(command))
	{
		case T_ExplainStmt:
			return query_writes(castNode(Query, ((const ExplainStmt *) command)->query));
		case T_CopyStmt:
			return ((const CopyStmt *) command)->is_from;
		case T_ClosePortalStmt:
		case T_DeallocateStmt:
		case T_DeclareCursorStmt:
		case T_ExecuteStmt:
		case T_FetchStmt:
		case T_PrepareStmt:
		case T_TransactionStmt:
		case T_VariableSetStmt:
		case T_VariableShowStmt:
			return false;
		default:
			return true;
	}
}

bool
query_writes(const Query *query)
{
	if (query->commandType == CMD_UTILITY)
		return utility_writes(query->utilityStmt);
	return query->commandType != CMD_SELECT || query->hasModifyingCTE || query->rowMarks != NIL;
}

static bool
is_guarded(const RangeTblEntry *entry)
{
	return entry->security_barrier ||
		   (entry->rtekind == RTE_RELATION &&
			check_enable_rls(entry->relid, InvalidOid, true) != RLS_NONE);
}

/* A function that a policy calls must not follow the user's setting either. */
void
mark_if_guarded(PlannedStmt *plan)
{
	ListCell *cell;

	foreach (cell, plan->rtable)
		if (is_guarded(lfirst(cell)))
		{
			PlanInvalItem *mark = makeNode(PlanInvalItem);

			mark->cacheId = GUARDED_MARK;
			plan->invalItems = lappend(plan->invalItems, mark);
			return;
		}
}

static bool
plan_writes(const QueryDesc *query)
{
	ListCell *cell;

	foreach (cell, query->plannedstmt->invalItems)
		if (lfirst_node(PlanInvalItem, cell)->cacheId == GUARDED_MARK)
			return true;
	return !CommandIsReadOnly(query->plannedstmt);
}

static void
start_executor(QueryDesc *query, int flags)
{
	if (unseen_statement != 0 && unseen_statement != GetCurrentStatementStartTimestamp())
	{
		unseen_statement = 0;
		drop_plans_that_asked();
	}
	RUN_NOTING_WRITE(plan_writes(query), previous_start(query, flags));
}

#if PG_VERSION_NUM < 180000
static void
run_executor(QueryDesc *query, ScanDirection direction, uint64 count, bool once)
{
	RUN_NOTING_WRITE(plan_writes(query), previous_run(query, direction, count, once));
}
#else
static void
run_executor(QueryDesc *query, ScanDirection direction, uint64 count)
{
	RUN_NOTING_WRITE(plan_writes(query), previous_run(query, direction, count));
}
#endif

static void
finish_executor(QueryDesc *query)
{
	RUN_NOTING_WRITE(plan_writes(query), previous_finish(query));

	/* No hook marks the start of the deferred triggers that an earlier write may have left. */
	if (!is_writing && TransactionIdIsValid(GetTopTransactionIdIfAny()))
		drop_plans_that_asked();
}

static void
process_utility(PlannedStmt *statement, const char *text, bool read_only_tree,
				ProcessUtilityContext context, ParamListInfo params, QueryEnvironment *environment,
				DestReceiver *receiver, QueryCompletion *completion)
{
	RUN_NOTING_WRITE(utility_writes(statement->utilityStmt),
					 previous_utility(statement, text, read_only_tree, context, params, environment,
									  receiver, completion));
}

void
rewrite_writes_init(void)
{
	if (ActivePortal != NULL && ActivePortal->commandTag != CMDTAG_LOAD)
		unseen_statement = GetCurrentStatementStartTimestamp();
	previous_start = ExecutorStart_hook != NULL ? ExecutorStart_hook : standard_ExecutorStart;
	previous_run = ExecutorRun_hook != NULL ? ExecutorRun_hook : standard_ExecutorRun;
	previous_finish = ExecutorFinish_hook != NULL ? ExecutorFinish_hook : standard_ExecutorFinish;
	previous_utility = ProcessUtility_hook != NULL ? ProcessUtility_hook : standard_ProcessUtility;
	ExecutorStart_hook = start_executor;
	ExecutorRun_hook = run_executor;
	ExecutorFinish_hook = finish_executor;
	ProcessUtility_hook = process_utility;
}
