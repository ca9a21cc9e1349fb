/*
 * patch.c
 *		The short cuts for adding one key to stored bytes.
 */
#include "core/patch.h"

#include "core/sketch.h"

/* Whether the view is what its content would be written as. Other writers may choose otherwise. */
static bool
is_settled(const HlcView *view, int max_sparse)
{
	switch (view->representation)
	{
		case HLC_EXPLICIT:
			return view->count <= hlc_exact_limit(view->params);
		case HLC_SPARSE:
		case HLC_FULL:
			return hlc_registers_are_settled(view, max_sparse);
		default:
			return true;
	}
}

/* A copy of the view, with `gap` bytes left open at `offset` of the body. */
static HlcBuffer
copy_with_gap(const HlcView *view, size_t offset, size_t gap)
{
	size_t header_size = hlc_header_size(view->params);
	HlcBuffer copy = hlc_buffer_new(header_size + view->body_size + gap);

	hlc_header_write(copy.data, view->params, view->representation);
	memcpy(copy.data + header_size, view->body, offset);
	memcpy(copy.data + header_size + offset + gap, view->body + offset, view->body_size - offset);
	return copy;
}

static HlcBuffer
raise_register(const HlcView *view, uint64_t key)
{
	HlcBuffer copy = copy_with_gap(view, view->body_size, 0);

	hlc_full_set(copy.data + hlc_header_size(view->params), view->params.regwidth,
				 hlc_cell_of_key(view->params, key));
	return copy;
}

static HlcBuffer
insert_hash(const HlcView *view, uint64_t hash)
{
	size_t position;

	hlc_explicit_find(view, hash, &position);

	size_t offset = position * sizeof(hash);
	HlcBuffer copy = copy_with_gap(view, offset, sizeof(hash));

	hlc_store_be64(copy.data + hlc_header_size(view->params) + offset, hash);
	return copy;
}

static HlcStatus
rewrite(const HlcView *view, uint64_t key, int max_sparse, HlcBuffer *patched)
{
	HlcSketch sketch = hlc_sketch_empty(view->params, HLC_SCRATCH);
	HlcStatus status = hlc_sketch_absorb(&sketch, view, HLC_JOIN_SAME_PRECISION);

	if (status == HLC_OK)
	{
		hlc_sketch_add(&sketch, key);
		*patched = hlc_sketch_write(&sketch, max_sparse);
	}
	hlc_sketch_free(&sketch);
	return status;
}

HlcStatus
hlc_view_patch(const HlcView *view, uint64_t key, int max_sparse, HlcBuffer *patched)
{
	bool covered;

	*patched = (HlcBuffer){0};
	if (!is_settled(view, max_sparse))
		return rewrite(view, key, max_sparse, patched);
	HLC_TRY(hlc_view_covers(view, key, &covered));
	if (covered)
		return HLC_OK;

	if (view->representation == HLC_FULL)
		*patched = raise_register(view, key);
	else if (view->representation == HLC_EXPLICIT && view->params.format == HLC_CLASSIC &&
			 view->count < hlc_exact_limit(view->params))
		*patched = insert_hash(view, key);
	else
		return rewrite(view, key, max_sparse, patched);
	return HLC_OK;
}
