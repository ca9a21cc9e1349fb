/*
 * leaves.c
 *		Feeds an HllAggregate from a table, or from each member of a partitioned table, an
 *		inheritance tree or a UNION ALL. Each gets the source that is cheapest for it.
 */
#include "postgres.h"

#include "access/table.h"
#include "access/tableam.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/appendinfo.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"
#include "optimizer/tlist.h"
#include "port/pg_bitutils.h"

#include "planner/costs.h"
#include "planner/feed.h"
#include "planner/summaries.h"
#include "scan/source/leaf.h"

/* What the serial and the parallel plan have in common. */
typedef struct Leaves
{
	PlannerInfo *root;
	RelOptInfo *top;
	List *expressions; /* these two are the Demand's */
	List *joined;
	int needed_count;  /* the later columns are read only by the conditions */
	Cost cost_per_row; /* of a row of a page, with the conditions */
	List *members;
	bool has_pages;
	Work work; /* for any member */

	/* Of the members' serial paths */
	bool has_summaries;
	double rows_saved;
} Leaves;

typedef struct Member
{
	RelOptInfo *table;
	List *columns;
	bool can_read_pages;
	const IndexUse *summaries; /* NULL if no sketch index serves */
	Path *serial;			   /* may be NULL */
} Member;

/* Finds those that the executor sets, but for a subquery's own results. */
static bool
collect_parameters(Node *node, void *context)
{
	List **found = context;
	ListCell *cell;

	if (node == NULL)
		return false;
	if (IsA(node, Param) && ((Param *) node)->paramkind == PARAM_EXEC)
		*found = list_append_unique(*found, node);
	(void) expression_tree_walker(node, collect_parameters, context);
	if (IsA(node, SubPlan))
		foreach (cell, *found)
			if (list_member_int(((SubPlan *) node)->paramIds, lfirst_node(Param, cell)->paramid))
				*found = foreach_delete_current(*found, cell);
	return false;
}

static Plan *
create_leaf_plan(PlannerInfo *root, RelOptInfo *table, CustomPath *path, List *targets,
				 List *restrictions, List *children)
{
	CustomScan *plan = makeNode(CustomScan);
	Plan *child = children != NIL ? linitial(children) : NULL;

	plan->methods = &leaf_methods;
	plan->scan.scanrelid = table->relid;
	plan->custom_private = path->custom_private;
	/* An Append prunes again only for the parameters that its members depend on. */
	(void) collect_parameters((Node *) extract_actual_clauses(restrictions, false),
							  &plan->custom_exprs);

	/* With the same list in both places there is no projection to build, or to compile. */
	plan->scan.plan.targetlist = targets;
	plan->custom_scan_tlist = make_tlist_from_pathtarget(path->path.pathtarget);

	/* Of a bitmap heap scan, perhaps under a one-time filter, only the bitmap is wanted. */
	while (child != NULL && (IsA(child, Result) || IsA(child, BitmapHeapScan)))
		child = outerPlan(child);
	outerPlan(plan) = child;
	return &plan->scan.plan;
}

static const CustomPathMethods path_methods = {.CustomName = LEAF_NAME,
											   .PlanCustomPath = create_leaf_plan};

static PathTarget *
target_of(PlannerInfo *root, List *columns)
{
	PathTarget *target = create_empty_pathtarget();

	target->exprs = columns;
	return set_pathtarget_cost_width(root, target);
}

static CustomPath *
leaf_path(const Leaves *leaves, const Member *member, LeafKind kind)
{
	CustomPath *path = makeNode(CustomPath);

	path->methods = &path_methods;
	path->custom_private = list_make1(makeInteger(kind));
	path->path.pathtype = T_CustomScan;
	path->path.parent = member->table;
	path->path.pathtarget = target_of(leaves->root, member->columns);
	path->path.parallel_safe = member->table->consider_parallel;
	return path;
}

/* For LEAF_HEAP or LEAF_SUMMARIES, which processes can share. */
static Path *
whole_table_path(const Leaves *leaves, const Member *member, LeafKind kind, int workers)
{
	CustomPath *path = leaf_path(leaves, member, kind);

	path->path.parallel_aware = workers > 0;
	path->path.parallel_workers = workers;
	cost_heap_leaf(&path->path, leaves->cost_per_row);
	if (kind == LEAF_SUMMARIES)
	{
		path->custom_private =
			lappend(path->custom_private, list_make1_oid(member->summaries->index));
		cost_summary_leaf(&path->path, member->summaries);
	}
	return &path->path;
}

static bool
is_leaf(const Path *path, LeafKind kind)
{
	const CustomPath *leaf = (const CustomPath *) path;

	return path != NULL && IsA(path, CustomPath) && leaf->methods == &path_methods &&
		   intVal(linitial(leaf->custom_private)) == (int) kind;
}

/* NULL unless `stock` finds its rows through a bitmap, or could. */
static Path *
bitmap_path(const Leaves *leaves, const Member *member, Path *stock)
{
	Path *bitmap = IsA(stock, BitmapHeapPath) ? ((BitmapHeapPath *) stock)->bitmapqual : stock;
	const IndexPath *index = (const IndexPath *) stock;

	if (!enable_bitmapscan || stock->param_info != NULL ||
		!(IsA(stock, BitmapHeapPath) ||
		  (IsA(stock, IndexPath) && index->indexinfo->amhasgetbitmap &&
		   index->indexclauses != NIL && index->indexorderbys == NIL)))
		return NULL;

	CustomPath *path = leaf_path(leaves, member, LEAF_BITMAP);
	Path *heap = (Path *) create_bitmap_heap_path(leaves->root, member->table, bitmap, NULL, 1, 0);

	heap->pathtarget = create_empty_pathtarget();
	path->custom_paths = list_make1(heap);
	cost_bitmap_leaf(leaves->root, &path->path, stock, bitmap, leaves->cost_per_row);
	return &path->path;
}

/* The member's own plan tests its conditions, so the columns that only they read are NULL. */
static Path *
row_path(const Leaves *leaves, const Member *member, Path *stock)
{
	List *columns = list_copy(member->columns);

	/* The top relation's own plan is a feed by itself, and may give keys in place of columns. */
	if (stock == NULL || stock->param_info != NULL || member->table == leaves->top)
		return NULL;
	for (int i = leaves->needed_count; i < list_length(columns); i++)
	{
		Node *column = list_nth(columns, i);

		lfirst(list_nth_cell(columns, i)) =
			makeNullConst(exprType(column), exprTypmod(column), exprCollation(column));
	}

	Path *path = (Path *) create_projection_path(
		leaves->root, member->table, without_projection(stock), target_of(leaves->root, columns));

	path->total_cost += cost_of_gathering(path->rows);
	return path;
}

static Path *
cheaper(Path *a, Path *b)
{
	return a == NULL || (b != NULL && compare_path_costs(b, a, TOTAL_COST) < 0) ? b : a;
}

/* The cheapest way for one process to read all of a member. */
static Path *
serial_path(const Leaves *leaves, const Member *member)
{
	RelOptInfo *table = member->table;
	Path *indexed = NULL;
	ListCell *cell;

	if (!member->can_read_pages)
		return row_path(leaves, member, table->cheapest_total_path);

	/* A Gather would hide how the table is read. */
	Path *stock = get_cheapest_parallel_safe_total_inner(table->pathlist);

	if (stock == NULL)
		stock = table->cheapest_total_path;
	if (!enable_seqscan || without_projection(stock)->pathtype != T_SeqScan)
		indexed = row_path(leaves, member, stock);
	foreach (cell, table->pathlist)
		indexed = cheaper(indexed, bitmap_path(leaves, member, without_projection(lfirst(cell))));

	Path *whole = cheaper(
		member->summaries != NULL ? whole_table_path(leaves, member, LEAF_SUMMARIES, 0) : NULL,
		enable_seqscan ? whole_table_path(leaves, member, LEAF_HEAP, 0) : NULL);

	if (whole == NULL || indexed == NULL || DISABLED_NODES(indexed) > 0)
		return cheaper(whole, indexed);
	if (whole->total_cost >
		indexed->total_cost + cost_of_index_rows(table, without_projection(stock)))
		return indexed;

	/* PostgreSQL's own plans through the index must not seem the cheaper. */
	whole->total_cost = Min(whole->total_cost, indexed->total_cost);
	return whole;
}

/* A way for several processes to share a member, if that reads it as its serial path does. */
static Path *
partial_path(const Leaves *leaves, const Member *member, int workers)
{
	const Path *serial = member->serial;
	List *stock = member->table->partial_pathlist;

	if (serial == NULL || !IsA(serial, CustomPath))
		return stock != NIL ? row_path(leaves, member, linitial(stock)) : NULL;
	if (is_leaf(serial, LEAF_BITMAP))
		return NULL;

	LeafKind kind = is_leaf(serial, LEAF_HEAP) ? LEAF_HEAP : LEAF_SUMMARIES;
	Path *partial = whole_table_path(leaves, member, kind, workers);

	partial->total_cost = Min(partial->total_cost, serial->total_cost);
	return partial;
}

/*
 * Another extension that has put its own scan in may keep rows outside the heap, as TimescaleDB
 * does for compressed chunks.
 */
static bool
is_stock_scan(const Path *path, bool has_members)
{
	switch (nodeTag(path))
	{
		case T_ProjectionPath:
			return is_stock_scan(((const ProjectionPath *) path)->subpath, has_members);
		case T_GatherPath:
			return is_stock_scan(((const GatherPath *) path)->subpath, has_members);
		case T_GatherMergePath:
			return is_stock_scan(((const GatherMergePath *) path)->subpath, has_members);
		case T_SortPath:
			return is_stock_scan(((const SortPath *) path)->subpath, has_members);
		case T_AppendPath:
		case T_MergeAppendPath:
			return has_members;
		default:
			return !IsA(path, CustomPath) && !IsA(path, ForeignPath);
	}
}

static bool
is_plain_heap(const RangeTblEntry *entry)
{
	if (entry->rtekind != RTE_RELATION || entry->tablesample != NULL ||
		(entry->relkind != RELKIND_RELATION && entry->relkind != RELKIND_MATVIEW))
		return false;

	Relation table = table_open(entry->relid, NoLock);
	bool is_heap = table->rd_tableam == GetHeapamTableAmRoutine();

	table_close(table, NoLock);
	return is_heap;
}

/* Whether each is a constant or another of the table's ordinary columns. */
static bool
are_stored_columns(List *columns)
{
	ListCell *cell;

	foreach (cell, columns)
	{
		Node *column = lfirst(cell);

		if (!IsA(column, Const) &&
			!(IsA(column, Var) && ((Var *) column)->varattno > 0 &&
			  find_column(columns, column) == foreach_current_index(cell) + 1))
			return false;
	}
	return true;
}

static void
add_member(Leaves *leaves, RelOptInfo *table, List *columns, bool can_read_pages)
{
	Member *member = palloc(sizeof(Member));

	*member = (Member){table, columns, can_read_pages};
	leaves->work.leaf_columns = columns;
	if (can_read_pages)
		member->summaries = best_sketch_index(leaves->root, table, &leaves->work);
	member->serial = serial_path(leaves, member);
	leaves->members = lappend(leaves->members, member);
	leaves->has_pages |= can_read_pages;
	if (is_leaf(member->serial, LEAF_SUMMARIES))
	{
		leaves->has_summaries = true;
		leaves->rows_saved +=
			table->rows * Max(1 - member->serial->rows / Max(table->tuples, 1), 0);
	}
}

/* Lists the members under `relation` that were not pruned. */
static void
find_members(Leaves *leaves, RelOptInfo *relation, List *columns)
{
	PlannerInfo *root = leaves->root;
	const RangeTblEntry *entry = root->simple_rte_array[relation->relid];
	ListCell *cell;

	check_stack_depth();
	if (IS_DUMMY_REL(relation))
		return;

	/* A member of a UNION ALL can have policies, which are not among the top's conditions. */
	bool is_ordinary = is_stock_scan(relation->cheapest_total_path, entry->inh) &&
					   (relation == leaves->top || entry->securityQuals == NIL);

	if (!entry->inh || !is_ordinary)
	{
		add_member(leaves, relation, columns,
				   is_ordinary && are_stored_columns(columns) && is_plain_heap(entry));
		return;
	}
	foreach (cell, root->append_rel_list)
	{
		AppendRelInfo *link = lfirst(cell);

		if (link->parent_relid == relation->relid)
			find_members(leaves, find_base_rel(root, (int) link->child_relid),
						 (List *) adjust_appendrel_attrs(root, (Node *) columns, 1, &link));
	}
}

/* As many as a stock scan of the same tables would get. */
static int
choose_workers(const Leaves *leaves)
{
	int workers = 0;
	ListCell *cell;

	foreach (cell, leaves->members)
	{
		RelOptInfo *table = ((Member *) lfirst(cell))->table;

		if (!table->consider_parallel)
			return 0;
		workers = Max(workers, compute_parallel_worker(table, table->pages, -1,
													   max_parallel_workers_per_gather));
	}
	if (enable_parallel_append && list_length(leaves->members) > 1)
		workers = Max(workers, pg_leftmost_one_pos32(list_length(leaves->members)) + 1);
	return Min(workers, max_parallel_workers_per_gather);
}

/* Under the partitioned table's own name, the Append gets run-time pruning. */
static Path *
append_members(const Leaves *leaves, int workers)
{
	List *whole = NIL;
	List *shared = NIL;
	ListCell *cell;

	foreach (cell, leaves->members)
	{
		const Member *member = lfirst(cell);
		Path *serial = member->serial;
		Path *partial = workers > 0 ? partial_path(leaves, member, workers) : NULL;

		if (workers > 0 && serial != NULL && !serial->parallel_safe)
			serial = row_path(leaves, member,
							  get_cheapest_parallel_safe_total_inner(member->table->pathlist));
		if (partial != NULL)
			shared = lappend(shared, partial);
		else if (serial != NULL)
			whole = lappend(whole, serial);
		else
			return NULL;
	}
	if (workers > 0 && whole != NIL &&
		(!enable_parallel_append || list_length(leaves->members) == 1))
		return NULL;

	Path *first = linitial(whole != NIL ? whole : shared);

	if (first->parent == leaves->top)
		return first;

	Path *append = (Path *) create_append_path(leaves->root, leaves->top, whole, shared, NIL, NULL,
											   workers, workers > 0 && enable_parallel_append, -1);

	append->pathtarget = target_of(leaves->root, leaves->work.inputs);
	discount_append(append);
	return append;
}

/* One-time filters are not among them: PostgreSQL puts those above each leaf. */
static List *
conditions_of(PlannerInfo *root, const RelOptInfo *relation)
{
	List *restrictions = NIL;
	ListCell *cell;

	foreach (cell, relation->baserestrictinfo)
		if (!lfirst_node(RestrictInfo, cell)->pseudoconstant)
			restrictions = lappend(restrictions, lfirst(cell));
	return ordered_conditions(root, restrictions);
}

/* The relation's own Vars for some that may be marked by the outer joins above it. */
static bool
find_own_columns(const RelOptInfo *relation, List *inputs, List **columns)
{
	ListCell *cell;

	foreach (cell, inputs)
	{
		const Var *input = lfirst(cell);

		if (!IsA(input, Var) || (Index) input->varno != relation->relid)
			return false;
		*columns = lappend(*columns, makeVar(input->varno, input->varattno, input->vartype,
											 input->vartypmod, input->varcollid, 0));
	}
	return true;
}

/* NULL if the relation cannot have leaves. With many partitions this is worth doing only once. */
static const Leaves *
examine(const Demand *demand, RelOptInfo *relation)
{
	ListCell *cell;

	foreach (cell, *demand->examined)
	{
		const Leaves *known = lfirst(cell);

		if (known->top == relation && equal(known->expressions, demand->expressions) &&
			equal(known->joined, demand->joined))
			return known;
	}

	PlannerInfo *root = demand->request->root;
	List *conditions = conditions_of(root, relation);
	List *needed = inputs_of(demand->expressions);
	List *columns = NIL;

	if (relation->reloptkind != RELOPT_BASEREL || !bms_is_empty(relation->lateral_relids) ||
		contain_volatile_functions((Node *) conditions) ||
		!find_own_columns(relation, inputs_of(list_concat_copy(needed, conditions)), &columns) ||
		!are_stored_columns(columns))
		return NULL;

	Leaves *leaves = palloc(sizeof(Leaves));

	*leaves = (Leaves){.root = root,
					   .top = relation,
					   .expressions = demand->expressions,
					   .joined = demand->joined,
					   .needed_count = list_length(needed),
					   .cost_per_row = cost_of_page_row(root, conditions),
					   .work = {.conditions = conditions,
								.aggregates = demand->request->aggregates,
								.others = list_concat_copy(demand->request->keys, demand->joined),
								.inputs = columns}};
	find_members(leaves, relation, columns);
	*demand->examined = lappend(*demand->examined, leaves);
	return leaves;
}

Feed *
feed_of_leaves(const Demand *demand, RelOptInfo *relation)
{
	const Leaves *leaves = examine(demand, relation);

	if (leaves == NULL || !leaves->has_pages)
		return NULL;

	int workers = demand->is_partial ? choose_workers(leaves) : 0;
	Path *path = (workers > 0) == demand->is_partial ? append_members(leaves, workers) : NULL;

	if (path == NULL)
		return NULL;

	Feed *feed = palloc(sizeof(Feed));
	double saved = Min(leaves->rows_saved / Max(relation->rows, 1), 1);

	*feed = (Feed){.outer = path,
				   .columns = list_copy(leaves->work.inputs),
				   .conditions = leaves->work.conditions,
				   .rows = clamp_row_est(relation->rows * (1 - saved) / process_count(workers)),
				   .cost = path->total_cost,
				   .has_summaries = leaves->has_summaries,
				   .share_saved = saved};
	return feed;
}
