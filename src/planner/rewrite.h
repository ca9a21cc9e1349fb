/*
 * rewrite.h
 *		Changes a statement's aggregates before it is planned. Stored definitions never see this.
 *
 * rewrite.c finds the aggregates and drops a needless DISTINCT. rewrite_count.c makes
 * count(DISTINCT) approximate, unless rewrite_writes.c knows that the count could be stored.
 * rewrite_citus.c gives aggregates the names that Citus runs on its workers.
 */
#ifndef HLL_REWRITE_H
#define HLL_REWRITE_H

#include "nodes/params.h"
#include "nodes/parsenodes.h"
#include "nodes/plannodes.h"

extern void rewrite_init(void);

/* The rest is for those files alone. */

/* The rewriting of one statement. */
typedef struct Rewrite
{
	ParamListInfo params; /* NULL for a generic plan */
	List *functions;	  /* OIDs: a change to one of these must replan the statement */
	bool depends_on_role;
} Rewrite;

/*
 * False also for InvalidOid. A call is replaced only if the user may execute both the old function
 * and the new, so that a rewrite neither evades a privilege nor needs one.
 */
extern bool may_execute(Rewrite *rewrite, Oid function);

extern void drop_distinct(Aggref *aggref);
extern void append_log2m(Aggref *aggref, int32 log2m);

/* rewrite_count.c */
extern double count_distinct_error;
extern void approximate_count(Rewrite *rewrite, Aggref *count);
extern bool servers_can_approximate(List *foreign_tables);
extern void rewrite_count_init(void);

/* rewrite_writes.c */
extern bool query_writes(const Query *query);

/*
 * Whether the statement being planned is part of one that writes. A plan that depends on
 * count("any") is made again when the answer changes.
 */
extern bool planning_for_a_write(void);

/* Returns whether a write was under way before. */
extern bool set_writing(bool writing);

/* Has a plan that applies a policy or a security barrier count as a write. */
extern void mark_if_guarded(PlannedStmt *plan);

/* Runs a C statement, as part of a write if `writes`. */
#define RUN_NOTING_WRITE(writes, statement)                                                        \
	do                                                                                             \
	{                                                                                              \
		if (!(writes) || set_writing(true))                                                        \
		{                                                                                          \
			statement;                                                                             \
			break;                                                                                 \
		}                                                                                          \
		PG_TRY();                                                                                  \
		{                                                                                          \
			statement;                                                                             \
		}                                                                                          \
		PG_FINALLY();                                                                              \
		{                                                                                          \
			(void) set_writing(false);                                                             \
		}                                                                                          \
		PG_END_TRY();                                                                              \
	} while (0)

extern void rewrite_writes_init(void);

/* rewrite_citus.c */
extern bool is_citus_worker_session(void);
extern Query *send_aggregates_to_workers(Rewrite *rewrite, Query *query);

#endif
