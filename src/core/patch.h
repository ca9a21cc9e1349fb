/*
 * patch.h
 *		Adds one key to stored bytes, without unpacking them where it can.
 */
#ifndef HLC_PATCH_H
#define HLC_PATCH_H

#include "core/host.h"
#include "core/view.h"

/*
 * Gives the bytes that absorbing the view, hlc_sketch_add() and hlc_sketch_write() would give, or
 * a buffer with NULL data if they are the view's own.
 */
extern HlcStatus hlc_view_patch(const HlcView *view, uint64_t key, int max_sparse,
								HlcBuffer *patched);

#endif
