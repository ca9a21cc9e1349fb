/*
 * explain.c
 *		What EXPLAIN shows of an HllAggregate.
 */
#include "postgres.h"

#include "commands/explain.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/ruleutils.h"

#include "pg/compat.h"
#include "scan/node.h"

typedef struct Explaining
{
	ExplainState *es;
	List *context;
	bool shows_tables;
} Explaining;

static char *
text_of(const Explaining *explaining, void *expression)
{
	return deparse_expression(expression, explaining->context, explaining->shows_tables, false);
}

static void
show_conditions(const Explaining *explaining, const char *label, List *conditions)
{
	if (conditions != NIL)
		ExplainPropertyText(label, text_of(explaining, make_ands_explicit(conditions)),
							explaining->es);
}

static List *
texts_of_set(const Explaining *explaining, List *keys, int set)
{
	List *texts = NIL;

	for (int i = 0; i < list_length(keys); i++)
		if (set >> i & 1)
			texts = lappend(texts, text_of(explaining, list_nth(keys, i)));
	return texts;
}

static void
show_keys(const Explaining *explaining, const AggregatePlan *plan)
{
	ExplainState *es = explaining->es;
	ListCell *cell;

	if (list_length(plan->sets) == 1)
	{
		if (plan->keys != NIL)
			ExplainPropertyList("Group Key", texts_of_set(explaining, plan->keys, ~0), es);
		return;
	}
	ExplainOpenGroup("Grouping Sets", "Grouping Sets", false, es);
	foreach (cell, plan->sets)
	{
		List *texts = texts_of_set(explaining, plan->keys, lfirst_int(cell));

		ExplainOpenGroup("Grouping Set", NULL, true, es);
		ExplainPropertyList("Group Key", texts != NIL ? texts : list_make1("()"), es);
		ExplainCloseGroup("Grouping Set", NULL, true, es);
	}
	ExplainCloseGroup("Grouping Sets", "Grouping Sets", false, es);
}

/* Each join's inner side is one of the node's later children, in the same order. */
static void
show_joins(const Explaining *explaining, List *joins)
{
	static const char *const labels[] = {[JOIN_INNER] = "Join Key",
										 [JOIN_LEFT] = "Left Join Key",
										 [JOIN_RIGHT] = "Right Join Key",
										 [JOIN_SEMI] = "Semi Join Key",
										 [JOIN_ANTI] = "Anti Join Key"};
	ListCell *cell;

	ExplainOpenGroup("Joins", "Joins", false, explaining->es);
	foreach (cell, joins)
	{
		const JoinPlan *join = lfirst(cell);

		ExplainOpenGroup("Join", NULL, true, explaining->es);
		ExplainPropertyList(labels[join->type], texts_of_set(explaining, join->keys, ~0),
							explaining->es);
		show_conditions(explaining, "Join Filter", join->conditions);
		show_conditions(explaining, "Filter After Join", join->afterwards);
		ExplainCloseGroup("Join", NULL, true, explaining->es);
	}
	ExplainCloseGroup("Joins", "Joins", false, explaining->es);
}

/* `worker` is -1 for this process. */
static void
show_usage(ExplainState *es, const Usage *usage, int worker)
{
	int64 memory = (usage->memory.peak + 1023) / 1024;
	int64 disk = (usage->disk.peak + 1023) / 1024;

	if (usage->batches == 0)
		return;
	if (es->format == EXPLAIN_FORMAT_TEXT)
	{
		ExplainPropertyText(
			worker < 0 ? "Batches" : psprintf("Worker %d:  Batches", worker),
			psprintf(INT64_FORMAT "  Memory Usage: " INT64_FORMAT "kB%s", usage->batches, memory,
					 disk > 0 ? psprintf("  Disk Usage: " INT64_FORMAT "kB", disk) : ""),
			es);
		return;
	}
	if (worker >= 0)
	{
		ExplainOpenGroup("Worker", NULL, true, es);
		ExplainPropertyInteger("Worker Number", NULL, worker, es);
	}
	ExplainPropertyInteger("Batches", NULL, usage->batches, es);
	ExplainPropertyInteger("Peak Memory Usage", "kB", memory, es);
	ExplainPropertyInteger("Disk Usage", "kB", disk, es);
	if (worker >= 0)
		ExplainCloseGroup("Worker", NULL, true, es);
}

static void
show_all_usage(ExplainState *es, const AggregateNode *node)
{
	show_usage(es, &node->pipeline.usage, -1);
	if (node->workers == NULL || es->hide_workers)
		return;
	ExplainOpenGroup("Worker Usage", "Worker Usage", false, es);
	for (int worker = 0; worker < node->workers->count; worker++)
		show_usage(es, &node->workers->workers[worker], worker);
	ExplainCloseGroup("Worker Usage", "Worker Usage", false, es);
}

/* EXPLAIN names a subplan's arguments from its state, which has the executor's column numbers. */
static bool
restore_subplans(Node *node, void *states)
{
	ListCell *cell;

	foreach (cell, node != NULL && IsA(node, SubPlan) ? (List *) states : NIL)
		if (lfirst_node(SubPlanState, cell)->subplan->plan_id == ((SubPlan *) node)->plan_id)
			lfirst_node(SubPlanState, cell)->subplan = (SubPlan *) node;
	return expression_tree_walker(node, restore_subplans, states);
}

void
explain_aggregate(CustomScanState *node, List *ancestors, ExplainState *es)
{
	const AggregatePlan *plan = plan_read((const CustomScan *) node->ss.ps.plan, true);
	const Instrumentation *counts = node->ss.ps.instrument;
	Explaining explaining = {
		.es = es,
		.context = set_deparse_context_plan(es->deparse_cxt, node->ss.ps.plan, ancestors),
		.shows_tables = es->verbose || EXPLAINED_TABLES(es) > 1};

	if (!plan->takes_states)
		(void) restore_subplans(llast(((CustomScan *) node->ss.ps.plan)->custom_scan_tlist),
								node->ss.ps.subPlan);
	if (plan->takes_states || plan->gives_states)
		ExplainPropertyText("Partial Mode", plan->gives_states ? "Partial" : "Finalize", es);
	show_keys(&explaining, plan);
	show_conditions(&explaining, "Scan Filter", plan->conditions);
	if (es->analyze && counts != NULL && counts->nloops > 0 && plan->conditions != NIL)
		ExplainPropertyFloat("Rows Removed by Scan Filter", NULL,
							 counts->nfiltered2 / counts->nloops, 0, es);
	if (plan->joins != NIL)
		show_joins(&explaining, plan->joins);
	if (es->analyze)
		show_all_usage(es, (const AggregateNode *) node);
}
