/*
 * pass.h
 *		One pass of the grouping stage, over its input or over a spilled partition. Private to that
 *		stage.
 */
#ifndef HLL_SCAN_PASS_H
#define HLL_SCAN_PASS_H

#include "scan/aggregates/aggregate.h"
#include "scan/grouping.h"
#include "scan/key_operands.h"
#include "scan/spill.h"

typedef struct Grouping
{
	Stage base;
	Pipeline *pipeline;
	const AggregatePlan *plan;
	int key_count; /* with the set's number, if there are several sets */
	int aggregate_count;
	Aggregate **aggregates;
	KeyOperands *operands;
	GroupTable *groups;
	ExprContext *states;
	size_t state_size;

	size_t limit;
	size_t memory_bytes;
	bool can_flush;
	size_t safe_room; /* the groups that fit at their largest */
	int slice_rows;	  /* that cannot add too many groups at once */

	/* A record has the keys, then the aggregates' inputs or their partial states. */
	Record *records[2];
	Vector **vectors; /* for one record */
	Datum *values;
	bool *nulls;
	Vector *absent_key;
	Vector *set_number;
	MemoryContext flush_memory;

	/* This pass */
	int depth; /* how many times its rows have been spilled */
	size_t room;
	uint64 rows_held; /* by the groups in the table */
	bool has_flushed; /* so a group in the table may have more in the spill */
	bool must_flush;
	Spill *spill;
	size_t next_group;

	bool has_had_rows;
	List *unread; /* the spills that have partitions left, the deepest last */
} Grouping;

extern void pass_start(Grouping *grouping, int depth);

/* Leaves in the table only groups that are complete. */
extern void pass_end(Grouping *grouping);

/* Call after each batch. It may close the table, or flush it. */
extern void pass_keep_within_limit(Grouping *grouping);

static inline size_t
pass_ceiling(const Grouping *grouping)
{
	return grouping->limit / 4 * 5;
}

/* Call within a batch. Above the ceiling it spills the states, but leaves the groups in place. */
extern void pass_relieve_memory(void *untyped);

/* Where this pass puts what does not fit. */
extern Spill *pass_spill(Grouping *grouping);

extern void pass_clear_table(Grouping *grouping);

/* A group's partial states, or its results. */
extern void read_states(const Grouping *grouping, char *states, bool partial, Datum *values,
						bool *nulls);

#endif
