/*
 * fuzz_sketch.c
 *		Any bytes as a stored sketch of either schema: every reader must be safe on them, and on
 *		valid ones all readers must agree.
 */
#include "support.h"

#include <assert.h>
#include <math.h>

#include "core/hll/estimate/cardinality.h"
#include "core/hll/stored/patch.h"

/* Three bytes can declare megabytes, which would only slow the search. */
#define MAX_UNPACKED_LOG2M 13

static bool
holds(HlcBuffer buffer, const uint8_t *bytes, size_t size)
{
	return buffer.size == size && memcmp(buffer.data, bytes, size) == 0;
}

static HlcView
valid_view(HlcBuffer buffer)
{
	HlcView view;
	HlcStatus opened = hlc_view_open(&view, buffer.data, buffer.size);

	assert(opened == HLC_OK && hlc_view_validate(&view) == HLC_OK);
	return view;
}

/* Any cell will do for an imported format. */
static uint64_t
key_for(HlcParams params, uint64_t hash)
{
	return hlc_is_imported(params) ? hlc_cell_of_hash(hash | UINT64_C(1) << 63, params.log2m)
								   : hash;
}

/* The short cut for two stored sketches must write what a union in memory does. */
static void
check_union(const HlcView *a, const HlcView *b)
{
	HlcSketch sketch = hlc_sketch_absent(HLC_SCRATCH);
	HlcBuffer united;

	assert(hlc_sketch_absorb(&sketch, a, HLC_JOIN_SAME_PRECISION) == HLC_OK);
	assert(hlc_sketch_absorb(&sketch, b, HLC_JOIN_SAME_PRECISION) == HLC_OK);
	assert(hlc_view_unite(a, b, HLC_SPARSE_AUTO, &united) == HLC_OK);
	assert(holds(hlc_sketch_write(&sketch, HLC_SPARSE_AUTO), united.data, united.size));
}

static void
check_valid(const HlcView *view, HlcSketch *sketch, const uint8_t *bytes, size_t size, uint64_t key)
{
	HlcBuffer written = hlc_sketch_write(sketch, HLC_SPARSE_AUTO);
	HlcView rewritten = valid_view(written);
	HlcBuffer patched;
	bool covers;

	assert(view->params.format == HLC_CLASSIC || holds(written, bytes, size));
	assert(hlc_sketch_absorb(sketch, view, HLC_JOIN_SAME_PRECISION) == HLC_OK);
	assert(holds(hlc_sketch_write(sketch, HLC_SPARSE_AUTO), written.data, written.size));

	if (view->representation != HLC_UNDEFINED)
	{
		double estimate;

		assert(hlc_view_estimate(&rewritten, HLC_ESTIMATOR_DEFAULT, &estimate) == HLC_OK);
		assert(estimate >= 0 && estimate == hlc_sketch_estimate(sketch, HLC_ESTIMATOR_DEFAULT));
	}

	hlc_sketch_add(sketch, key);

	HlcBuffer added = hlc_sketch_write(sketch, HLC_SPARSE_AUTO);

	assert(hlc_view_covers(&rewritten, key, &covers) == HLC_OK);
	assert(covers == holds(added, written.data, written.size));
	assert(hlc_view_patch(&rewritten, key, HLC_SPARSE_AUTO, &patched) == HLC_OK);
	assert(holds(patched.data != NULL ? patched : written, added.data, added.size));

	HlcView grown = valid_view(added);

	check_union(view, &grown);
}

static void
check(const uint8_t *bytes, size_t size, uint64_t hash)
{
	HlcSketch sketch = hlc_sketch_absent(HLC_SCRATCH);
	HlcView view;
	double estimate;
	bool covers;

	if (hlc_view_open(&view, bytes, size) != HLC_OK)
		return;

	uint64_t key = key_for(view.params, hash);
	bool valid = hlc_view_validate(&view) == HLC_OK;

	assert(hlc_view_covers(&view, key, &covers) == HLC_OK || !valid);
	if (view.params.log2m > MAX_UNPACKED_LOG2M)
		return;

	for (int method = 0; method < HLC_ESTIMATOR_COUNT; method++)
	{
		if (view.representation == HLC_UNDEFINED ||
			(method == HLC_ESTIMATOR_FLAJOLET_MARTIN && view.params.format != HLC_BITMAP))
			continue;
		assert(hlc_view_estimate(&view, method, &estimate) == HLC_OK ? !isnan(estimate) : !valid);
	}

	bool absorbed = hlc_sketch_absorb(&sketch, &view, HLC_JOIN_SAME_PRECISION) == HLC_OK;

	assert(absorbed || !valid);
	if (valid)
		check_valid(&view, &sketch, bytes, size, key);
	else if (absorbed)
		hlc_sketch_write(&sketch, HLC_SPARSE_AUTO);
}

/* Few inputs are valid bitmaps as they stand, so also build one from the input, and damage it. */
static void
check_built(const uint8_t *bytes, size_t size, uint64_t hash)
{
	HlcSketch sketch =
		hlc_sketch_empty(hlc_schema2_params(HLC_BITMAP, 4 + bytes[0] % 8), HLC_SCRATCH);

	for (size_t i = 0; i < size; i++)
		hlc_sketch_add(&sketch, hlc_load_up_to_8(bytes + i, size - i));

	HlcBuffer written = hlc_sketch_write(&sketch, HLC_SPARSE_AUTO);
	uint8_t *exact = memcpy(hlc_host_alloc(HLC_SCRATCH, written.size), written.data, written.size);

	valid_view(written);
	check(exact, written.size, hash);
	exact[hash % written.size] ^= bytes[size - 1];
	check(exact, written.size, hash);
}

int
LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	uint64_t seed = hlc_load_up_to_8(bytes, size) + size;
	HlcIsa isa = (HlcIsa) (next_random(&seed) % HLC_ISA_COUNT);

	hlc_isa = hlc_isa_supported(isa) ? isa : hlc_isa_best();
	check(bytes, size, next_random(&seed));
	if (size > 0 && size % 4 == 0)
		check_built(bytes, size, next_random(&seed));
	host_free_all();
	return 0;
}
