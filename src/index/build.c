/*
 * build.c
 *		Builds the index, and tells its owner of whatever would waste it.
 */
#include "postgres.h"

#include "access/tableam.h"
#include "catalog/index.h"
#include "commands/progress.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "postmaster/autovacuum.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "index/columns.h"
#include "index/method.h"
#include "index/summarise.h"

#define PHASE_SUMMARISING (PROGRESS_CREATEIDX_SUBPHASE_INITIALIZE + 1)

/* A smaller table is read in no time, whatever the index covers. */
#define MIN_PAGES_FOR_NOTICE 16

/* About the share of a growing table that waits for autovacuum. */
#define MAX_INSERT_SCALE_FACTOR 0.01
#define INSERT_THRESHOLD 50000

typedef struct Build
{
	Relation heap;
	Relation index;
	IndexInfo *info;
} Build;

char *
sketch_index_phase_name(int64 phase)
{
	return phase == PROGRESS_CREATEIDX_SUBPHASE_INITIALIZE ? "initializing"
		   : phase == PHASE_SUMMARISING					   ? "summarising table"
														   : NULL;
}

static void
ignore_row(Relation index, ItemPointer row, Datum *values, bool *nulls, bool is_alive, void *unused)
{
}

/* An expression that fails must fail now. In a vacuum it would keep the table from being frozen. */
static void
after_range(void *argument, BlockNumber first, BlockNumber count, bool is_evaluated)
{
	Build *build = argument;

	if (!is_evaluated && (build->info->ii_Expressions != NIL || build->info->ii_Predicate != NIL))
		table_index_build_range_scan(build->heap, build->index, build->info, false, false, false,
									 first, count, ignore_row, NULL, NULL);
	pgstat_progress_update_param(PROGRESS_SCAN_BLOCKS_DONE, (int64) first + count);
}

static const char *
qualified_name(Relation relation)
{
	return quote_qualified_identifier(get_namespace_name(RelationGetNamespace(relation)),
									  RelationGetRelationName(relation));
}

static void
advise_on_coverage(const Build *build, const Outcome *outcome)
{
	Obstacle worst = OBSTACLE_NOT_VISIBLE;
	const char *detail = NULL;
	const char *hint = NULL;

	if (outcome->heap_pages < MIN_PAGES_FOR_NOTICE ||
		outcome->coverage.pages >= outcome->heap_pages / 2)
		return;
	for (Obstacle obstacle = worst; obstacle < lengthof(outcome->pages); obstacle++)
		if (outcome->pages[obstacle] > outcome->pages[worst])
			worst = obstacle;
	switch (worst)
	{
		case OBSTACLE_NONE:
		case OBSTACLE_UNFILLED:
			return;
		case OBSTACLE_NOT_VISIBLE:
			detail = build->info->ii_Concurrent
						 ? "A concurrent build leaves the summaries to the next vacuum."
						 : "Only pages that a vacuum has marked all-visible are summarised.";
			hint = psprintf("Run VACUUM %s;", qualified_name(build->heap));
			break;
		case OBSTACLE_VALUE:
			detail = "A page is left out if it has an indexed value that is stored out of line.";
			hint = "Index shorter columns.";
			break;
		case OBSTACLE_FEW_ROWS:
			detail = psprintf("Fewer than %d neighbouring rows share their bucket and dimensions.",
							  MIN_ROWS_PER_ENTRY);
			hint =
				"Use a longer bucket or fewer dimensions, and write hll_distinct after each "
				"column that is counted. If the rows are not in order of time, CLUSTER the table.";
			break;
		case OBSTACLE_SIZE:
			detail = "A summary must fit in 8 MB, and in a quarter of maintenance_work_mem.";
			hint = psprintf("Use fewer dimensions or a lower log2m, or raise maintenance_work_mem "
							"and run REINDEX INDEX %s;",
							qualified_name(build->index));
			break;
	}
	ereport(NOTICE,
			errmsg("index \"%s\" covers only %llu of the table's %u pages",
				   RelationGetRelationName(build->index),
				   (unsigned long long) outcome->coverage.pages, outcome->heap_pages),
			errdetail("%s", detail), errhint("%s", hint));
}

static void
advise_on_vacuum_settings(const Build *build)
{
	const StdRdOptions *own = (const StdRdOptions *) build->heap->rd_options;
	double scale_factor = autovacuum_vac_ins_scale;
	int threshold = autovacuum_vac_ins_thresh;
	StringInfoData changes;

	if (own != NULL && own->autovacuum.vacuum_ins_scale_factor >= 0)
		scale_factor = own->autovacuum.vacuum_ins_scale_factor;
	if (own != NULL && own->autovacuum.vacuum_ins_threshold >= -1)
		threshold = own->autovacuum.vacuum_ins_threshold;

	initStringInfo(&changes);
	if (own != NULL && !own->autovacuum.enabled)
		appendStringInfoString(&changes, ", autovacuum_enabled = on");
	if (own != NULL && own->vacuum_index_cleanup == STDRD_OPTION_VACUUM_INDEX_CLEANUP_OFF)
		appendStringInfoString(&changes, ", vacuum_index_cleanup = auto");
	if (scale_factor > MAX_INSERT_SCALE_FACTOR || threshold < 0)
		appendStringInfo(&changes,
						 ", autovacuum_vacuum_insert_scale_factor = 0"
						 ", autovacuum_vacuum_insert_threshold = %d",
						 INSERT_THRESHOLD);
	if (changes.len > 0)
		ereport(NOTICE,
				errmsg("the vacuum settings of table \"%s\" will leave many new rows out of index "
					   "\"%s\"",
					   RelationGetRelationName(build->heap), RelationGetRelationName(build->index)),
				errdetail("Queries read a row from the table until a vacuum has summarised it."),
				errhint("Run ALTER TABLE %s SET (%s);", qualified_name(build->heap),
						changes.data + strlen(", ")));
}

static void
check_table(Relation heap)
{
	if (heap->rd_tableam != GetHeapamTableAmRoutine())
		ereport(
			ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("cannot build a sketch index on table \"%s\"", RelationGetRelationName(heap)),
			errdetail("The index relies on the visibility map, which only heap tables have."),
			errhint("Store sketches in a rollup table instead."));
}

IndexBuildResult *
sketch_index_build(Relation heap, Relation index, IndexInfo *info)
{
	Build build = {heap, index, info};
	Outcome outcome = {.heap_pages = RelationGetNumberOfBlocks(heap)};
	IndexBuildResult *result = palloc(sizeof(IndexBuildResult));

	check_table(heap);
	columns_check(index);
	meta_create(index, MAIN_FORKNUM, range_pages_option(index));

	/*
	 * Writers do not yet tell a concurrent build of their rows, so it can summarise none. ON COMMIT
	 * DELETE ROWS builds on an empty table with no snapshot, where no user's function may run.
	 */
	if (!info->ii_Concurrent && outcome.heap_pages > 0)
	{
		SummariseOptions options = {.strategy = GetAccessStrategy(BAS_BULKREAD),
									.memory_kb = maintenance_work_mem,
									.after_range = after_range,
									.build = &build};

		pgstat_progress_update_param(PROGRESS_CREATEIDX_SUBPHASE, PHASE_SUMMARISING);
		pgstat_progress_update_param(PROGRESS_SCAN_BLOCKS_TOTAL, outcome.heap_pages);
		outcome = summarise(index, heap, &options);
		FreeAccessStrategy(options.strategy);
	}

	advise_on_coverage(&build, &outcome);
	if (!ReindexIsProcessingIndex(RelationGetRelid(index)) && !RelationUsesLocalBuffers(heap) &&
		heap->rd_rel->relkind == RELKIND_RELATION)
		advise_on_vacuum_settings(&build);

	/* Not every row was read, and -1 leaves the table's statistics as they are. */
	*result =
		(IndexBuildResult){.heap_tuples = -1, .index_tuples = (double) outcome.coverage.entries};
	return result;
}

void
sketch_index_build_empty(Relation index)
{
	meta_create(index, INIT_FORKNUM, range_pages_option(index));
}
