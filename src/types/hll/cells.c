/*
 * cells.c
 *		The methods of the HyperLogLog formats, which are all but Theta.
 */
#include "postgres.h"

#include "core/hll/estimate/cardinality.h"
#include "core/hll/exchange/exchange.h"
#include "core/hll/state.h"
#include "core/hll/stored/patch.h"
#include "types/hll/methods.h"
#include "types/hll/settings.h"

static HlcStatus
estimate(const HlcView *view, double *result)
{
	return hlc_view_estimate(view, HLC_ESTIMATOR_DEFAULT, result);
}

static HlcInterval
bounds(const HlcView *view, double estimated, double confidence)
{
	if (view->representation == HLC_EXPLICIT)
		return hlc_explicit_bounds(view->params, estimated, confidence);
	return hlc_bounds(view->params, estimated, confidence);
}

static HlcStatus
patch(const HlcView *view, uint64 key, HlcBuffer *patched)
{
	return hlc_view_patch(view, key, max_sparse, patched);
}

static HlcStatus
unite(const HlcView *a, const HlcView *b, HlcBuffer *united)
{
	return hlc_view_unite(a, b, max_sparse, united);
}

static bool
recognizes(HlcFormatId format, const uint8 *bytes, size_t size)
{
	return hlc_system(format)->codec->recognizes(bytes, size);
}

static void
start(Sketch *sketch, HlcParams params, HlcArena arena)
{
	sketch->cells = hlc_sketch_empty(params, arena);
}

static void
add(Sketch *sketch, const uint64 *keys, size_t count)
{
	hlc_sketch_add_many(&sketch->cells, keys, count);
}

static HlcStatus
absorb(Sketch *sketch, const HlcView *view, HlcJoin join)
{
	return hlc_sketch_absorb(&sketch->cells, view, join);
}

static HlcStatus
merge(Sketch *sketch, const Sketch *other, HlcJoin join)
{
	if (!sketch_is_absent(sketch))
		return hlc_sketch_merge(&sketch->cells, &other->cells, join);
	sketch->cells = hlc_sketch_copy(&other->cells, sketch->cells.arena);
	return HLC_OK;
}

static HlcStatus
convert(Sketch *sketch, HlcParams target)
{
	return hlc_sketch_convert(&sketch->cells, target);
}

static double
count_sketch(const Sketch *sketch)
{
	return hlc_sketch_estimate(&sketch->cells, HLC_ESTIMATOR_DEFAULT);
}

static HlcBuffer
write_sketch(const Sketch *sketch)
{
	return hlc_sketch_write(&sketch->cells, max_sparse);
}

static HlcBuffer
serialize(const Sketch *sketch)
{
	return hlc_state_write(&sketch->cells);
}

static size_t
memory(const Sketch *sketch)
{
	return hlc_sketch_memory(&sketch->cells);
}

static void
reserve(Sketch *sketch, double rows)
{
	if (hlc_sketch_is_dense(&sketch->cells))
		return;

	double keys = rows * Max(sketch->cells.set.count, 1);

	if (keys > KEYS_WORTH_RESERVING)
		hlc_sketch_reserve(&sketch->cells, (size_t) Min(keys, PG_INT32_MAX));
}

static void
release(Sketch *sketch)
{
	hlc_sketch_free(&sketch->cells);
}

const Methods cell_methods = {
	.validate = hlc_view_validate,
	.estimate = estimate,
	.bounds = bounds,
	.covers = hlc_view_covers,
	.patch = patch,
	.unite = unite,
	.overlap = hlc_overlap,
	.recognizes = recognizes,
	.import = hlc_import,
	.export = hlc_export,
	.start = start,
	.add = add,
	.absorb = absorb,
	.merge = merge,
	.convert = convert,
	.count = count_sketch,
	.write = write_sketch,
	.serialize = serialize,
	.memory = memory,
	.reserve = reserve,
	.release = release,
};
