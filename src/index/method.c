/*
 * method.c
 *		The access method. It cannot be scanned for rows, so only the batch scan uses it.
 */
#include "postgres.h"

#include "catalog/pg_opclass.h"
#include "commands/vacuum.h"
#include "nodes/pathnodes.h"
#include "utils/lsyscache.h"

#include "index/method.h"
#include "index/options.h"

bool
is_sketch_index_method(const IndexAmRoutine *method)
{
	return method->ambuild == sketch_index_build;
}

/* Never called: with no operators, and amoptionalkey false, the planner makes no index path. */
void
sketch_index_cost(PlannerInfo *root, IndexPath *path, double loops, Cost *startup, Cost *total,
				  Selectivity *selectivity, double *correlation, double *pages)
{
	*startup = *total = 0;
	*selectivity = 1;
	*correlation = *pages = 0;
}

static bool
validate_class(Oid opclass)
{
	Oid type = get_opclass_input_type(opclass);
	Role role;

	return role_of_function(
		get_opfamily_proc(get_opclass_family(opclass), type, type, OPTIONS_PROC), &role);
}

/*
 * amsummarizing must stay false. With it, an update could take a row out of a partial index, or
 * change an indexed value, and no dead line pointer would tell vacuum so.
 */
PG_FUNCTION_INFO_V1(hll_index_handler);
Datum
hll_index_handler(PG_FUNCTION_ARGS)
{
	IndexAmRoutine *method = makeNode(IndexAmRoutine);

	method->amsupport = OPTIONS_PROC;
	method->amoptsprocnum = OPTIONS_PROC;
	method->amcanmulticol = true;
	method->amusemaintenanceworkmem = true;
	method->amparallelvacuumoptions = VACUUM_OPTION_NO_PARALLEL;

	method->ambuild = sketch_index_build;
	method->ambuildempty = sketch_index_build_empty;
	method->ambuildphasename = sketch_index_phase_name;
	method->aminsert = sketch_index_insert;
	method->ambulkdelete = sketch_index_bulk_delete;
	method->amvacuumcleanup = sketch_index_cleanup;
	method->amcostestimate = sketch_index_cost;
	method->amoptions = parse_index_options;
	method->amvalidate = validate_class;
	PG_RETURN_POINTER(method);
}
