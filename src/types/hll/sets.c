/*
 * sets.c
 *		Intersections, differences and removal, whose results only a Theta sketch can hold.
 *
 * NULL is the empty set. A function that changes nothing returns its argument itself, still
 * toasted, so that an UPDATE keeps the stored value.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "hashing/array.h"
#include "types/hll/datum.h"
#include "types/hll/errors.h"
#include "types/hll/keys.h"
#include "types/hll/sets.h"
#include "types/hll/theta.h"

static void
refuse_format(const HlcView *view, const char *action, const char *alternative)
{
	ereport(ERROR,
			(errcode(ERRCODE_DATA_EXCEPTION),
			 errmsg("cannot %s a %s sketch", action, hlc_formats[view->params.format].name),
			 errdetail("Only a theta sketch holds a sample of its values."),
			 errhint("Build the sketches with hll_agg_for('theta', value).%s", alternative)));
}

/* As in a union, an empty sketch of any format will do. */
static bool
is_operand(const HlcView *view)
{
	return hlc_is_theta(view->params) || view->representation == HLC_EMPTY;
}

static HlcStatus
intersect_view(HlcIntersection *intersection, const HlcView *view)
{
	HlcThetaView theta;

	if (!is_operand(view))
		refuse_format(view, "intersect",
					  " For a count alone, hll_intersection_count() takes any format.");
	if (!hlc_is_theta(view->params))
	{
		hlc_intersection_add_empty(intersection);
		return HLC_OK;
	}
	HLC_TRY(open_theta(&theta, view));
	return hlc_intersection_add(intersection, &theta);
}

void
intersect_datum(HlcIntersection *intersection, NullableDatum sketch)
{
	if (sketch.isnull)
	{
		hlc_intersection_add_empty(intersection);
		return;
	}

	Fetcher fetcher = {0};
	HlcView view = next_view(&fetcher, &sketch.value, 1, hlc_intersection_limit(intersection));
	HlcStatus status = intersect_view(intersection, &view);

	if (fetch_the_rest(&view, status, &fetcher, sketch.value))
		status = intersect_view(intersection, &view);
	check_sketch(status);
	fetcher_close(&fetcher);
}

Datum
return_intersection(FunctionCallInfo fcinfo, const HlcIntersection *intersection)
{
	if (intersection == NULL || !intersection->met_sketch)
		PG_RETURN_NULL();
	return datum_of_buffer(hlc_theta_write(unconstify(HlcTheta *, &intersection->sketch)));
}

PG_FUNCTION_INFO_V1(hll_intersection);
Datum
hll_intersection(PG_FUNCTION_ARGS)
{
	ArrayIterator sketches = iterate_sketches(PG_GETARG_ARRAYTYPE_P(0));
	HlcIntersection intersection = hlc_intersection_start(CurrentMemoryContext);
	NullableDatum sketch;

	while (array_iterate(sketches, &sketch.value, &sketch.isnull))
	{
		intersect_datum(&intersection, sketch);
		CHECK_FOR_INTERRUPTS();
	}
	return return_intersection(fcinfo, &intersection);
}

/* The same for two, which then need not be copied into an array. */
PG_FUNCTION_INFO_V1(hll_intersection_of_pair);
Datum
hll_intersection_of_pair(PG_FUNCTION_ARGS)
{
	HlcIntersection intersection = hlc_intersection_start(CurrentMemoryContext);

	intersect_datum(&intersection, fcinfo->args[0]);
	intersect_datum(&intersection, fcinfo->args[1]);
	return return_intersection(fcinfo, &intersection);
}

/* `sketch` is what is left of argument 0, which had `before`. */
static Datum
return_remainder(FunctionCallInfo fcinfo, HlcTheta *sketch, HlcSample before)
{
	HlcSample after = hlc_theta_sample(sketch);

	if (after.theta == before.theta && after.count == before.count)
		return PG_GETARG_DATUM(0);
	return datum_of_buffer(hlc_theta_write(sketch));
}

PG_FUNCTION_INFO_V1(hll_difference);
Datum
hll_difference(PG_FUNCTION_ARGS)
{
	HlcView views[] = {view_or_empty(fcinfo->args[0]), view_or_empty(fcinfo->args[1])};
	HlcThetaView operands[lengthof(views)];

	for (size_t i = 0; i < lengthof(views); i++)
	{
		if (!is_operand(&views[i]))
			refuse_format(&views[i], i == 0 ? "subtract from" : "subtract",
						  " For a count alone, hll_difference_count() takes any format.");
		check_sketch(open_theta(&operands[i], &views[i]));
	}
	if (!hlc_is_theta(views[0].params))
	{
		fcinfo->isnull = !hlc_is_theta(views[1].params);
		return empty_datum(views[1].params);
	}

	HlcTheta sketch = sketch_of_view(&views[0]).theta.sample;

	check_sketch(hlc_theta_subtract(&sketch, &operands[1]));
	return return_remainder(fcinfo, &sketch, operands[0].sample);
}

/* The keys whose removal can change a sketch with this theta. */
typedef struct Removal
{
	uint64 theta;
	uint64 *keys;
	size_t count;
} Removal;

static void
note_keys(void *target, const uint64 *keys, int count)
{
	Removal *removal = target;

	for (int i = 0; i < count; i++)
		if (hlc_theta_entry_of_key(keys[i]) <= removal->theta)
			removal->keys[removal->count++] = keys[i];
}

static Removal
removal_of_argument(FunctionCallInfo fcinfo, ValueShape shape, HlcParams params, uint64 theta)
{
	Hasher *hasher = hasher_for_sketch(fcinfo, 1, shape, &params);
	Removal removal = {.theta = theta};

	if (shape == ONE_VALUE)
	{
		uint64 key = hasher_one(hasher, PG_GETARG_DATUM(1));

		removal.keys = palloc(sizeof(key));
		note_keys(&removal, &key, 1);
	}
	else
	{
		ArrayType *array = PG_GETARG_ARRAYTYPE_P(1);

		removal.keys = palloc(ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array)) * sizeof(uint64));
		hash_elements(hasher, array, note_keys, &removal);
	}
	return removal;
}

static Datum
remove_values(FunctionCallInfo fcinfo, ValueShape shape)
{
	if (PG_ARGISNULL(0) || PG_ARGISNULL(1))
		return return_argument(fcinfo, fcinfo->args[0]);

	HlcView view = view_to_count(PG_GETARG_DATUM(0));
	HlcThetaView theta;

	if (!is_operand(&view))
		refuse_format(&view, "remove a value from", "");
	if (!hlc_is_theta(view.params))
		return PG_GETARG_DATUM(0);
	check_sketch(open_theta(&theta, &view));

	Removal removal = removal_of_argument(fcinfo, shape, view.params, theta.sample.theta);

	/* Most values of a large set are not in its sample, and the header tells that. */
	if (removal.count == 0)
		return PG_GETARG_DATUM(0);
	if (view.unfetched > 0)
		view = view_of_datum(PG_GETARG_DATUM(0));

	HlcTheta sketch = sketch_of_view(&view).theta.sample;

	hlc_theta_remove(&sketch, removal.keys, removal.count);
	return return_remainder(fcinfo, &sketch, theta.sample);
}

SQL_FUNCTION(hll_remove, remove_values(fcinfo, ONE_VALUE));
SQL_FUNCTION(hll_remove_all, remove_values(fcinfo, ARRAY_OF_VALUES));
