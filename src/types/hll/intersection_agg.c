/*
 * intersection_agg.c
 *		hll_intersection_agg, whose state is an HlcIntersection.
 *
 * The parts in src/agg skip a NULL, which here is the empty set. So it is handed to them as an
 * empty classic sketch, which means the same. The batch scan would skip it too, so this aggregate
 * is not registered for that.
 */
#include "postgres.h"

#include "agg/aggregate.h"
#include "agg/window.h"
#include "types/hll/datum.h"
#include "types/hll/errors.h"
#include "types/hll/sets.h"

static bool
is_started(const void *state)
{
	const HlcIntersection *intersection = state;

	return intersection->met_sketch || intersection->met_empty;
}

static void
start(const Recipe *recipe, void *state)
{
	if (!is_started(state))
		*(HlcIntersection *) state = hlc_intersection_start(recipe->memory);
}

static void
absorb(const Recipe *recipe, void *const *states, const Datum *stored, int count)
{
	for (int i = 0; i < count; i++)
	{
		start(recipe, states[i]);
		intersect_datum(states[i], (NullableDatum){.value = stored[i]});
	}
}

static void
merge(const Recipe *recipe, void *state, const void *other)
{
	if (!is_started(other))
		return;
	start(recipe, state);
	hlc_intersection_merge(state, (HlcIntersection *) unconstify(void *, other));
}

static size_t
memory(const void *state)
{
	return hlc_theta_memory(&((const HlcIntersection *) state)->sketch);
}

static void
release(void *state)
{
	hlc_theta_free(&((HlcIntersection *) state)->sketch);
	memset(state, 0, sizeof(HlcIntersection));
}

static const Family intersection_family = {
	.state_size = sizeof(HlcIntersection),
	.is_idempotent = true,
	.is_started = is_started,
	.start = start,
	.absorb = absorb,
	.merge = merge,
	.memory = memory,
	.release = release,
};

static const AggregateKind intersection_aggregate = {
	.family = &intersection_family,
	.input = INPUT_SKETCH,
};

/* The argument is put back, since under DISTINCT or ORDER BY PostgreSQL keeps it, and frees it. */
static Datum
null_as_empty(Datum (*step)(FunctionCallInfo, const AggregateKind *), FunctionCallInfo fcinfo)
{
	NullableDatum sketch = fcinfo->args[1];

	if (sketch.isnull)
		fcinfo->args[1] = (NullableDatum){.value = empty_datum(hlc_default_classic_params())};

	Datum state = step(fcinfo, &intersection_aggregate);

	fcinfo->args[1] = sketch;
	return state;
}

static Datum
pop_row(FunctionCallInfo fcinfo, const AggregateKind *kind)
{
	return hll_window_pop(fcinfo);
}

SQL_FUNCTION(hll_intersection_trans, null_as_empty(absorb_row, fcinfo));
SQL_FUNCTION(hll_intersection_combine, combine_states(fcinfo, &intersection_aggregate));
SQL_FUNCTION(hll_intersection_final, return_intersection(fcinfo, state_argument(fcinfo, 0)));
SQL_FUNCTION(hll_intersection_push, null_as_empty(window_push, fcinfo));
SQL_FUNCTION(hll_intersection_pop, null_as_empty(pop_row, fcinfo));
SQL_FUNCTION(hll_intersection_frame, return_intersection(fcinfo, window_frame(fcinfo)));

SQL_FUNCTION(hll_intersection_serialize,
			 datum_of_buffer(hlc_intersection_write(state_argument(fcinfo, 0))));

PG_FUNCTION_INFO_V1(hll_intersection_deserialize);
Datum
hll_intersection_deserialize(PG_FUNCTION_ARGS)
{
	ByteSpan bytes = varlena_bytes(PG_GETARG_DATUM(0));
	HlcIntersection *state = palloc(sizeof(HlcIntersection));

	*state = hlc_intersection_start(CurrentMemoryContext);
	check_state(hlc_intersection_read(state, (const uint8 *) bytes.data, bytes.size));
	PG_RETURN_POINTER(state);
}
