/*
 * vacuum.c
 *		Ends the summaries that may hold removed rows, and then summarises what has settled.
 */
#include "postgres.h"

#include "access/table.h"
#include "access/xact.h"
#include "catalog/pg_proc.h"
#include "commands/vacuum.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "postmaster/autovacuum.h"
#include "utils/lsyscache.h"

#include "index/columns.h"
#include "index/method.h"
#include "index/summarise.h"
#include "pg/compat.h"

/* The dead rows' pages are not yet all-visible again, so it need not ask which they are. */
IndexBulkDeleteResult *
sketch_index_bulk_delete(IndexVacuumInfo *info, IndexBulkDeleteResult *stats,
						 IndexBulkDeleteCallback is_dead, void *dead_rows)
{
	Relation heap = table_open(info->index->rd_index->indrelid, NoLock);
	BlockNumber heap_pages = RelationGetNumberOfBlocks(heap);
	Meta meta = meta_read(info->index);

	for (uint32 group = 0; group < groups_in_table(&meta, heap_pages); group++)
	{
		GroupPages visible;
		PageEdit edit;
		bool is_changed = false;

		if (directory_block(&meta, group) == META_BLOCK)
			continue;
		VACUUM_DELAY_POINT();
		visibility_copy(heap, heap_pages, &meta, group, &visible);

		Directory *directory = directory_edit(info->index, &meta, group, &edit);

		for (int range = 0; range < GROUP_RANGES; range++)
		{
			Slot *slot = &directory->slots[range];

			if (!page_set_contains(&visible.ranges[range], &slot->covered))
				directory_set(directory, range, (Slot){0});
			else if (slot->tried > page_set_count(&visible.ranges[range]))
				slot->tried = 0; /* what made a page a hole may be going */
			else
				continue;
			is_changed = true;
		}
		if (is_changed)
			edit_save(&edit);
		else
			edit_drop(&edit);
	}
	table_close(heap, NoLock);
	return stats != NULL ? stats : palloc0(sizeof(IndexBulkDeleteResult));
}

static bool
is_unsafe_function(Oid function, void *context)
{
	return func_parallel(function) == PROPARALLEL_UNSAFE;
}

static bool
is_parallel_unsafe(Node *node, void *context)
{
	return node != NULL && (check_functions_in_node(node, is_unsafe_function, context) ||
							expression_tree_walker(node, is_parallel_unsafe, context));
}

/* While workers vacuum the table's other indexes, this process is in parallel mode too. */
static bool
can_evaluate(Relation index)
{
	if (!IsInParallelMode() || !(is_parallel_unsafe((Node *) stored_expressions(index), NULL) ||
								 is_parallel_unsafe(stored_predicate(index), NULL)))
		return true;
	ereport(NOTICE,
			errmsg("a parallel vacuum cannot add summaries to index \"%s\"",
				   RelationGetRelationName(index)),
			errdetail("The index calls a function that is PARALLEL UNSAFE."),
			errhint("Use VACUUM (PARALLEL 0), or wait for autovacuum."));
	return false;
}

IndexBulkDeleteResult *
sketch_index_cleanup(IndexVacuumInfo *info, IndexBulkDeleteResult *stats)
{
	/* A failed build may have failed on a row's expression, and no vacuum must fail on it too. */
	if (info->analyze_only || !info->index->rd_index->indisvalid || !can_evaluate(info->index))
		return stats;

	Relation heap = table_open(info->index->rd_index->indrelid, NoLock);
	bool has_own_limit = AmAutoVacuumWorkerProcess() && autovacuum_work_mem != -1;
	Outcome outcome =
		summarise(info->index, heap,
				  &(SummariseOptions){.strategy = info->strategy,
									  .memory_kb = has_own_limit ? autovacuum_work_mem
																 : maintenance_work_mem});

	table_close(heap, NoLock);
	if (stats == NULL)
		stats = palloc0(sizeof(IndexBulkDeleteResult));
	stats->num_pages = RelationGetNumberOfBlocks(info->index);
	stats->num_index_tuples = (double) outcome.coverage.entries;
	return stats;
}
