/*
 * compat.h
 *		The differences between PostgreSQL 14 to 18.
 */
#ifndef HLL_COMPAT_H
#define HLL_COMPAT_H

#include <fmgr.h>

#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#endif

#if PG_VERSION_NUM < 150000
#define MarkGUCPrefixReserved(prefix) EmitWarningsOnPlaceholders(prefix)
#endif

#if PG_VERSION_NUM < 160000
#define TUPLES_RETURNED(status) ((status)->t_counts.t_tuples_returned)
#define TUPLES_FETCHED(status) ((status)->t_counts.t_tuples_fetched)
#define GROUP_CLAUSE(root) ((root)->parse->groupClause)
#else
#define TUPLES_RETURNED(status) ((status)->counts.tuples_returned)
#define TUPLES_FETCHED(status) ((status)->counts.tuples_fetched)
#define GROUP_CLAUSE(root) ((root)->processed_groupClause)
#endif

#if PG_VERSION_NUM >= 180000
#include "commands/explain_format.h"
#include "commands/explain_state.h"
#endif

/* From 18, the range table also has an entry for the grouping. */
#if PG_VERSION_NUM < 180000
#define EXPLAINED_TABLES(es) list_length((es)->rtable)
#else
#define EXPLAINED_TABLES(es) ((es)->rtable_size)
#endif

/* Before 15, every CustomScan can project. */
#if PG_VERSION_NUM < 150000
#define CUSTOMPATH_SUPPORT_PROJECTION 0
#endif

#if PG_VERSION_NUM < 160000
#define RELATION_LOCATOR(relation) ((relation)->rd_node)
#else
#define RELATION_LOCATOR(relation) ((relation)->rd_locator)
#endif

/* old_snapshot_threshold went in 17. */
#if PG_VERSION_NUM >= 170000
#define TestForOldSnapshot(snapshot, relation, page) ((void) 0)
#endif

#if PG_VERSION_NUM < 180000
#define TBMPrivateIterator TBMIterator
#define tbm_begin_private_iterate tbm_begin_iterate
#endif

/* Before 16, each catalog has its own function. */
#if PG_VERSION_NUM < 160000
#define object_aclcheck(catalog, object, role, mode)                                               \
	((catalog) == ProcedureRelationId ? pg_proc_aclcheck : pg_namespace_aclcheck)(object, role,    \
																				  mode)
#endif

/* Before 16, every input error is a hard one. */
#if PG_VERSION_NUM < 160000
#define errsave(escontext, ...) ereport(ERROR, __VA_ARGS__)
#define DirectInputFunctionCallSafe(function, string, ioparam, typmod, escontext, result)          \
	(*(result) = DirectFunctionCall1(function, CStringGetDatum(string)), true)
#endif

#if PG_VERSION_NUM < 170000
#define AmAutoVacuumWorkerProcess() IsAutoVacuumWorkerProcess()
#else
#define OldSnapshotThresholdActive() false
#endif

#if PG_VERSION_NUM < 180000
#define VACUUM_DELAY_POINT() vacuum_delay_point()
#else
#define VACUUM_DELAY_POINT() vacuum_delay_point(false)
#endif

/* The snapshot that TOAST tables are read with. Before 18 it is built in `space`. */
#if PG_VERSION_NUM < 180000
#define TOAST_SNAPSHOT(space) (init_toast_snapshot(space), (space))
#else
#define TOAST_SNAPSHOT(space) ((void) (space), get_toast_snapshot())
#endif

/* Gives TZ, DTZ, DYNTZ or UNKNOWN_FIELD in `kind`. It needs utils/datetime.h. */
#if PG_VERSION_NUM < 160000
#define decode_zone_abbreviation(name, kind, offset, zone)                                         \
	((void) (*(kind) = DecodeTimezoneAbbrev(0, name, offset, zone)))
#else
#define decode_zone_abbreviation(name, kind, offset, zone)                                         \
	((void) DecodeTimezoneAbbrev(0, name, kind, offset, zone, &(DateTimeErrorExtra){0}))
#endif

#endif
