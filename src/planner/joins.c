/*
 * joins.c
 *		Takes the topmost join of a relation's best plan into the HllAggregate, so that the larger
 *		side stays in batches. The order of the joins remains PostgreSQL's choice.
 */
#include "postgres.h"

#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"
#include "optimizer/tlist.h"
#include "utils/lsyscache.h"

#include "planner/costs.h"
#include "planner/feed.h"
#include "scan/groups.h"

/* So few rows cost little to hash, and the other side may have far more than it is thought to. */
#define FEW_ROWS 1000

typedef struct Sides
{
	JoinType type;
	Path *outer;
	Path *inner;
	List *restrictions;
} Sides;

/* Takes off the nodes that change no row. */
static Path *
bare(Path *path)
{
	switch (nodeTag(path))
	{
		case T_ProjectionPath:
			return bare(((ProjectionPath *) path)->subpath);
		case T_GatherPath:
			return bare(((GatherPath *) path)->subpath);
		case T_GatherMergePath:
			return bare(((GatherMergePath *) path)->subpath);
		case T_SortPath:
		case T_IncrementalSortPath:
			return bare(((SortPath *) path)->subpath);
		case T_MaterialPath:
			return bare(((MaterialPath *) path)->subpath);
		case T_MemoizePath:
			return bare(((MemoizePath *) path)->subpath);
		default:
			return path;
	}
}

static void
swap_sides(Sides *sides, JoinType type)
{
	*sides = (Sides){type, sides->inner, sides->outer, sides->restrictions};
}

static bool
inner_is_larger(const Sides *sides)
{
	return sides->inner->parent->rows > sides->outer->parent->rows;
}

/* Puts the larger side outside if it can. A worker cannot know that an inner row never matched. */
static bool
orient(Sides *sides, bool is_partial)
{
	JoinType type = sides->type;

	/* PostgreSQL can turn IN into an inner join with the distinct rows of the subquery. */
	if (type == JOIN_INNER && (IsA(sides->outer, UniquePath) ||
							   (!IsA(sides->inner, UniquePath) && inner_is_larger(sides))))
		swap_sides(sides, JOIN_INNER);
	else if (type == JOIN_RIGHT)
		swap_sides(sides, JOIN_LEFT);
#if PG_VERSION_NUM >= 160000
	else if (type == JOIN_RIGHT_ANTI)
		swap_sides(sides, JOIN_ANTI);
#endif
#if PG_VERSION_NUM >= 180000
	else if (type == JOIN_RIGHT_SEMI)
		swap_sides(sides, JOIN_SEMI);
#endif
	if (sides->type == JOIN_LEFT && !is_partial && inner_is_larger(sides) &&
		sides->inner->parent->rows > FEW_ROWS)
		swap_sides(sides, JOIN_RIGHT);
	type = sides->type;
	return (type == JOIN_INNER || type == JOIN_LEFT || type == JOIN_RIGHT || type == JOIN_SEMI ||
			type == JOIN_ANTI) &&
		   !IsA(sides->outer, UniquePath);
}

static bool
has_one_time_filter(List *restrictions)
{
	return extract_actual_clauses(restrictions, true) != NIL;
}

static bool
find_sides(const Demand *demand, RelOptInfo *relation, Sides *sides)
{
	PlannerInfo *root = demand->request->root;
	JoinPath *join = (JoinPath *) bare(relation->cheapest_total_path);

	if (!(IsA(join, NestPath) || IsA(join, MergePath) || IsA(join, HashPath)) ||
		join->path.param_info != NULL || has_one_time_filter(join->joinrestrictinfo))
		return false;
	*sides = (Sides){join->jointype, bare(join->outerjoinpath), bare(join->innerjoinpath),
					 join->joinrestrictinfo};

	/* A nested loop moves its conditions into the inner scan. Only a plain table lists them. */
	const ParamPathInfo *moved = sides->inner->param_info;
	const RelOptInfo *inner = sides->inner->parent;

	if (moved != NULL)
	{
		if (inner->reloptkind != RELOPT_BASEREL || inner->rtekind != RTE_RELATION ||
			root->simple_rte_array[inner->relid]->inh || !bms_is_empty(inner->lateral_relids))
			return false;
		sides->restrictions =
			list_concat_unique_ptr(list_copy(sides->restrictions), moved->ppi_clauses);
	}
	return orient(sides, demand->is_partial);
}

/* All of the inner side, for each process. */
static Path *
whole_inner_path(const Demand *demand, Path *inner)
{
	if (IsA(inner, UniquePath))
		return inner->parallel_safe || !demand->is_partial ? inner : NULL;
	return demand->is_partial ? get_cheapest_parallel_safe_total_inner(inner->parent->pathlist)
							  : inner->parent->cheapest_total_path;
}

/* Returns the inner side of an equality that can be a key, having added the outer one; or NULL. */
static Expr *
take_key(JoinPlan *join, const Sides *sides, const RestrictInfo *restriction)
{
	const OpExpr *equality = (const OpExpr *) restriction->clause;
	Relids outer = sides->outer->parent->relids;
	Relids inner = sides->inner->parent->relids;

	if (!restriction->can_join || !OidIsValid(restriction->hashjoinoperator) ||
		!equality_suits_keys(equality->opno) || list_length(join->keys) == MAX_KEYS)
		return NULL;

	bool is_reversed = bms_is_subset(restriction->left_relids, inner);

	if (!bms_is_subset(is_reversed ? restriction->right_relids : restriction->left_relids, outer) ||
		!bms_is_subset(is_reversed ? restriction->left_relids : restriction->right_relids, inner))
		return NULL;
	join->keys = lappend(join->keys, list_nth(equality->args, is_reversed));
	join->equalities = lappend_oid(join->equalities, equality->opno);
	join->collations = lappend_oid(join->collations, equality->inputcollid);
	return list_nth(equality->args, !is_reversed);
}

/* Divides the join's conditions, and returns the keys of the inner side. */
static List *
sort_conditions(PlannerInfo *root, const RelOptInfo *relation, const Sides *sides, JoinPlan *join)
{
	List *inner_keys = NIL;
	List *matching = NIL;
	List *afterwards = NIL;
	ListCell *cell;

	foreach (cell, sides->restrictions)
	{
		RestrictInfo *restriction = lfirst(cell);
		bool is_afterwards =
			IS_OUTER_JOIN(sides->type) && RINFO_IS_PUSHED_DOWN(restriction, relation->relids);
		Expr *inner_key = is_afterwards ? NULL : take_key(join, sides, restriction);

		if (inner_key != NULL)
			inner_keys = lappend(inner_keys, inner_key);
		else if (is_afterwards || sides->type == JOIN_INNER)
			afterwards = lappend(afterwards, restriction);
		else
			matching = lappend(matching, restriction);
	}
	join->conditions = ordered_conditions(root, matching);
	join->afterwards = ordered_conditions(root, afterwards);
	return inner_keys;
}

Feed *
feed_of_join(const Demand *demand, RelOptInfo *relation)
{
	PlannerInfo *root = demand->request->root;
	JoinPlan *join = palloc0(sizeof(JoinPlan));
	Sides sides;
	ListCell *cell;

	if (!demand->takes_joins || !enable_hashjoin || !find_sides(demand, relation, &sides))
		return NULL;

	Path *inner = whole_inner_path(demand, sides.inner);
	List *inner_keys = sort_conditions(root, relation, &sides, join);
	List *computed = list_concat(list_concat_copy(join->keys, join->conditions), join->afterwards);

	if (inner == NULL || inner->param_info != NULL || inner_keys == NIL ||
		contain_volatile_functions((Node *) computed))
		return NULL;

	Demand below = *demand;
	List *inner_columns = NIL;

	below.expressions = NIL;
	below.joined = list_concat_copy(demand->joined, computed);
	foreach (cell, inputs_of(list_concat_copy(demand->expressions, computed)))
	{
		int column = find_column(inner->pathtarget->exprs, lfirst(cell));

		if (column != 0)
			inner_columns = lappend(inner_columns, list_nth(inner->pathtarget->exprs, column - 1));
		else
			below.expressions = lappend(below.expressions, lfirst(cell));
	}

	Feed *feed = feed_of_relation(&below, sides.outer->parent);
	PathTarget *target = create_empty_pathtarget();

	if (feed == NULL)
		return NULL;
	target->exprs = list_concat_copy(inner_keys, inner_columns);
	inner = (Path *) create_projection_path(root, inner->parent, inner,
											set_pathtarget_cost_width(root, target));
	join->type = sides.type;
	join->column_count = list_length(inner_columns);
	feed->joins = lappend(feed->joins, join);
	feed->inners = lappend(feed->inners, inner);
	feed->columns = list_concat(feed->columns, inner_columns);

	double rows = clamp_row_est(relation->rows * (1 - feed->share_saved) /
								process_count(feed->outer->parallel_workers));

	feed->cost += cost_of_join(root, join, inner, feed->rows, rows);
	feed->rows = rows;
	return feed;
}
