/*
 * pass.c
 *		Keeps to the memory limit by measuring, never by predicting.
 *
 * A table that is nearly full closes: its groups go on, and the rows of other groups are spilled.
 * Sketches grow, so it can pass the limit all the same. Then it is flushed: every state is spilled
 * in its smallest form, and the table starts again with room for fewer groups. The busiest groups
 * soon come back. Each spilled partition is later a pass of its own, under the same rules.
 *
 * Where rows come in the order of their keys, a closed table would never meet its groups again. So
 * a table whose states are much smaller than their rows stays open, and is flushed when it is full.
 *
 * An aggregate that cannot be combined rules out flushing. The table then takes only as many
 * groups as would fit if every sketch reached its largest size.
 */
#include "postgres.h"

#include "executor/executor.h"

#include "scan/pass.h"

/* About what a spilled row takes. */
#define ROW_BYTES 16

/* Groups whose hashes are equal never divide. From this depth on, each pass must finish some. */
#define MAX_FLUSH_DEPTH 20

static size_t
memory_used(Grouping *grouping)
{
	size_t used = MemoryContextMemAllocated(groups_memory(grouping->groups), false) +
				  MemoryContextMemAllocated(grouping->states->ecxt_per_tuple_memory, true);

	gauge_set(&grouping->pipeline->usage.memory, &grouping->memory_bytes, used);
	return used;
}

Spill *
pass_spill(Grouping *grouping)
{
	if (grouping->spill == NULL)
		grouping->spill = spill_create(grouping->records[false], grouping->records[true],
									   grouping->depth, &grouping->pipeline->usage);
	return grouping->spill;
}

void
read_states(const Grouping *grouping, char *states, bool partial, Datum *values, bool *nulls)
{
	for (int i = 0; i < grouping->aggregate_count; i++)
	{
		Aggregate *aggregate = grouping->aggregates[i];
		const AggregateMethods *methods = aggregate->call.methods;
		NullableDatum datum = (partial ? methods->partial : methods->result)(
			aggregate, aggregate_state(aggregate, states));

		values[i] = datum.value;
		nulls[i] = datum.isnull;
	}
}

/* Spills every state and leaves it zeroed. The groups stay where they are. */
static void
spill_states(Grouping *grouping)
{
	Spill *spill = pass_spill(grouping);
	MemoryContext previous = MemoryContextSwitchTo(grouping->flush_memory);

	for (size_t i = 0; i < groups_count(grouping->groups); i++)
	{
		StoredGroup group = groups_get(grouping->groups, i, grouping->values, grouping->nulls);

		CHECK_FOR_INTERRUPTS();
		read_states(grouping, group.states, true, grouping->values + grouping->key_count,
					grouping->nulls + grouping->key_count);
		spill_write(spill, group.hash, true, grouping->values, grouping->nulls);
		memset(group.states, 0, grouping->state_size);
		MemoryContextReset(grouping->flush_memory);
	}
	MemoryContextSwitchTo(previous);
	ReScanExprContext(grouping->states);
	grouping->has_flushed = true;
}

void
pass_clear_table(Grouping *grouping)
{
	ReScanExprContext(grouping->states);
	groups_clear(grouping->groups);
	grouping->rows_held = 0;
	grouping->next_group = 0;
	grouping->must_flush = false;
	(void) memory_used(grouping);
}

static bool
may_flush(const Grouping *grouping)
{
	return grouping->can_flush && grouping->depth < MAX_FLUSH_DEPTH;
}

/* A lone group needs its memory in any plan. */
static bool
can_free_memory(const Grouping *grouping)
{
	return may_flush(grouping) && groups_count(grouping->groups) > 1;
}

void
pass_relieve_memory(void *untyped)
{
	Grouping *grouping = untyped;

	if (can_free_memory(grouping) && memory_used(grouping) > pass_ceiling(grouping))
	{
		spill_states(grouping);
		grouping->must_flush = true;
	}
}

void
pass_keep_within_limit(Grouping *grouping)
{
	size_t used = memory_used(grouping);
	size_t count = groups_count(grouping->groups);
	bool flushing_pays = grouping->can_flush && grouping->rows_held * ROW_BYTES > 2 * used &&
						 grouping->room == GROUPS_UNLIMITED;

	if (grouping->must_flush || (used > grouping->limit && can_free_memory(grouping)))
	{
		spill_states(grouping);
		pass_clear_table(grouping);
		if (!flushing_pays)
			grouping->room = Max(count / 2, 1);
	}
	else if (used > grouping->limit / 4 * 3 && !flushing_pays)
		grouping->room = Min(grouping->room, Max(count, 1));
}

void
pass_start(Grouping *grouping, int depth)
{
	pass_clear_table(grouping);
	grouping->depth = depth;
	grouping->room = may_flush(grouping) ? GROUPS_UNLIMITED : grouping->safe_room;
	grouping->has_flushed = false;
}

void
pass_end(Grouping *grouping)
{
	grouping->pipeline->usage.batches++;
	if (grouping->has_flushed)
	{
		spill_states(grouping);
		pass_clear_table(grouping);
	}
	if (grouping->spill == NULL)
		return;

	MemoryContext previous = MemoryContextSwitchTo(GetMemoryChunkContext(grouping));

	spill_seal(grouping->spill);
	grouping->unread = lappend(grouping->unread, grouping->spill);
	grouping->spill = NULL;
	MemoryContextSwitchTo(previous);
}
